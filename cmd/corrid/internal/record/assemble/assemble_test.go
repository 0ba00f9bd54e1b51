package assemble_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/record/assemble"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

func decoder(text string, options record.Options) assemble.Decoder {
	return assemble.New(&source.Stream{Name: "app.log", Text: strings.NewReader(text), Size: int64(len(text))}, options)
}

func all(text string, options record.Options) (records []*record.Record) {
	decoder(text, options).Each(math.MaxInt64, func(r *record.Record) { records = append(records, r.Clone()) })
	return records
}

// at returns the record that holds a line, found as grep finds it.
func at(t *testing.T, text string, line int) *record.Record {
	t.Helper()
	offset := len(strings.Join(strings.SplitAfter(text, "\n")[:line-1], ""))
	d, _ := decoder(text, record.Options{}).(assemble.Seeker)
	for r := range d.Records(d.At(assemble.Position{Offset: int64(offset), Line: line})) {
		return r
	}
	t.Fatalf("line %d is in no record", line)
	return nil
}

// In each log, a line that starts a record is marked with "*". The error is that
// of the first record.
var logs = []struct{ name, text, err string }{
	{"Java after JSON", `
*{"level":"error","msg":"failed"}
java.io.IOException: full
	at a.B.c(B.java:1)
*listening`, "java.io.IOException: full"},
	{"a crash is no part of the last record", `
*{"level":"info","msg":"paid","correlation_id":"o-1"}
*panic: nil map

goroutine 9 [running]:
main.f()
	/src/a.go:31 +0x2c`, ""},
	{"a traceback with OpenStack's headers", `
*2026-03-01 12:00:00.120 7 ERROR nova.api [req-1 - -] Unexpected
2026-03-01 12:00:00.120 7 ERROR nova.api Traceback (most recent call last):
2026-03-01 12:00:00.120 7 ERROR nova.api   File "a.py", line 3, in f
2026-03-01 12:00:00.120 7 ERROR nova.api     charge()
2026-03-01 12:00:00.120 7 ERROR nova.api     ^^^^^^^^
2026-03-01 12:00:00.121 7 ERROR nova.api   File "b.py", line 4, in charge
2026-03-01 12:00:00.121 7 ERROR nova.api     raise Declined(a)
2026-03-01 12:00:00.121 7 ERROR nova.api pay.Declined: no funds
2026-03-01 12:00:00.121 7 ERROR nova.api` + " " + `
*2026-03-01 12:00:00.122 7 ERROR nova.api Timeout: next`, "pay.Declined: no funds"},
	{"Java through syslog", `
*Mar  1 12:00:00 node1 pay[7]: ERROR failed
Mar  1 12:00:00 node1 pay[7]: java.io.IOException: full
Mar  1 12:00:00 node1 pay[7]: #011at a.B.c(B.java:1)
Mar  1 12:00:01 node1 pay[7]:         at a.B.d(B.java:2)
Mar  1 12:00:01 node1 pay[7]: Caused by: a.Full: disk
Mar  1 12:00:01 node1 pay[7]: #011... 12 more
*Mar  1 12:00:01 node1 web[8]: #011at a.B.c(B.java:1)`, "java.io.IOException: full"},
	{"Rails with a header on each line", `
*F, [2026-03-01T12:00:02.612000 #42] FATAL -- : [a1]  ` + " " + `
F, [2026-03-01T12:00:02.612100 #42] FATAL -- : [a1] NoMethodError (no total):
F, [2026-03-01T12:00:02.612200 #42] FATAL -- : [a1]  ` + " " + `
F, [2026-03-01T12:00:02.612300 #42] FATAL -- : [a1] app/a.rb:14:in 'create'
[a1] rack (3.0.1) lib/rack.rb:2:in 'call'
*F, [2026-03-01T12:00:02.612300 #42] FATAL -- : [b2] Other`, "NoMethodError (no total)"},
	{"Ruby with no header", `
*[a1] NoMethodError (no total):
[a1] app/a.rb:14:in 'create'
	from /app/b.rb:3:in 'main'
*[b2] Started`, "NoMethodError (no total)"},
	{"records that only look alike", `
*2026-03-01 12:00:00 INFO     started at 12
*2026-03-01 12:00:00 INFO     Status: up
*2026-03-01 12:00:00 ERROR    ValueError: a
*2026-03-01 12:00:00 ERROR    ValueError: b
*2026-03-01 12:00:00 INFO     retry at noon (2)`, ""},
	{"java.util.logging", `
*Mar 01, 2026 12:00:00 PM a.Pay charge
SEVERE: declined
java.io.IOException: full
	at a.B.c(B.java:1)
*Mar 01, 2026 12:00:01 PM a.Pay charge
INFO: paid
*INFO: another logger`, "java.io.IOException: full"},
	{"WebLogic", `
*####<Mar 1, 2026 12:00:00 PM UTC> <Error> <HTTP> <BEA-101020> <failed
java.io.IOException: full
>
*####<Mar 1, 2026 12:00:01 PM UTC> <Info> <HTTP> <BEA-101047> <paid>`, "java.io.IOException: full"},
	{"plain lines of another request", `
*2026-03-01 12:00:00 INFO paid request_id=a1
in full
*shipped request_id=b2`, ""},
}

func TestEveryLineIsInTheSameRecordFromAnywhere(t *testing.T) {
	for _, c := range logs {
		var starts []int
		text := strings.ReplaceAll(c.text, "\n*", "\n")[1:] + "\n"
		for i, line := range strings.Split(c.text[1:], "\n") {
			if strings.HasPrefix(line, "*") {
				starts = append(starts, i+1)
			}
			if got, want := at(t, text, i+1).Line, starts[len(starts)-1]; got != want {
				t.Errorf("%s: line %d is in the record at %d, want %d", c.name, i+1, got, want)
			}
		}
		for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			records := all(text, record.Options{})
			var f record.Facts
			if new(record.Reader).Read(records[0], &f); len(records) != len(starts) || f.Error != c.err {
				t.Errorf("%s: %d records and the error %q, want %d and %q", c.name, len(records), f.Error, len(starts), c.err)
			}
		}
	}
}

func TestFragmentsAreRejoinedAcrossOtherStreams(t *testing.T) {
	const stamp = "2026-03-01T12:00:00.000000001Z "
	records := all(stamp+"stdout P paid ord\n"+stamp+"stderr F slow\n"+stamp+"stdout F er-12\n", record.Options{})
	if len(records) != 2 || records[0].Message != "paid order-12" || records[1].Message != "slow" {
		t.Errorf("got %+v", records)
	}
}

func TestARecordThatIsCutSaysSo(t *testing.T) {
	const head, frame, cri = "2026-03-01 12:00:00 ERROR failed\n", "\tat a.B.c(B.java:1)\n", "2026-03-01T12:00:00.000000001Z "
	long := head + strings.Repeat(frame, 50_010)
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{head + strings.Repeat(frame, 49_999), 1, ""},
		{long, 1, "cut after line 50000: the record has over 50000 lines"},
		{long, 50_005, "the start of this record is cut off"},
		{head + strings.Repeat("more\n", 200), 1, ""},
		{head + strings.Repeat("more\n", 201), 1, "cut after line 201: the record has over 200 lines of plain text"},
		{cri + "stderr F failed\n" + strings.Repeat(cri+"stdout F paid\n", 1100) + cri + "stderr F " + frame, 1102, "the start of this record is cut off"},
	} {
		r := at(t, c.text, c.line)
		if last := r.Detail[len(r.Detail)-1]; r.Cut != (c.want != "") || !strings.Contains(last, c.want) {
			t.Errorf("the record at line %d ends with %q (cut: %v), want %q", c.line, last, r.Cut, c.want)
		}
	}
}

func TestTheUsersPatternStartsARecord(t *testing.T) {
	pattern, err := record.NewPattern(`^job (?P<id>\w+)`)
	if err != nil {
		t.Fatal(err)
	}
	records := all("job a began\nin two lines\njob b began\n", record.Options{Pattern: pattern})
	if len(records) != 2 || len(records[0].Detail) != 1 || records[1].Value("correlationid") != "b" {
		t.Errorf("got %+v", records)
	}
}

func TestRows(t *testing.T) {
	for rows, want := range map[string]string{
		"1772366400,\"a,\"\"b\"\"\nc\"\n1772366401,d":           `a,"b"` + "\nc|d",
		"1772366400, \"a, b\"\n":                                "a, b",
		"1772366400,a 5\" nail\n1772366401,\"b\"\n":             `a 5" nail|b`,
		"1772366400,\"a stray quote\n1772366401,\"b\"\n":        `"a stray quote|b`,
		"1772366400,\"never closed\n1772366401,b\n1772366402,c": `"never closed|b|c`,
	} {
		var got []string
		for _, r := range all("time,message\n"+rows, record.Options{}) {
			got = append(got, r.Message)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q gives %q, want %q", rows, got, want)
		}
	}
}

func ExampleNew() {
	const log = "2026-03-01 12:00:00 ERROR failed\n\tat a.B.c(B.java:1)\n2026-03-01 12:00:01 INFO paid\n"
	stream := &source.Stream{Name: "pay.log", Text: strings.NewReader(log), Size: int64(len(log))}
	assemble.New(stream, record.Options{}).Each(stream.Size, func(r *record.Record) {
		fmt.Println(r.Line, r.Service, r.Message, len(r.Detail))
	})
	// Output:
	// 1 pay failed 1
	// 3 pay paid 0
}
