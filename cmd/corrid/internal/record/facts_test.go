package record_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// factsOf writes what is set of r's facts, as testdata/facts.txt does.
func factsOf(r *record.Record, options record.Options) string {
	var f record.Facts
	(&record.Reader{Options: options}).Read(r, &f)
	var all []string
	add := func(set bool, text string) {
		if set {
			all = append(all, text)
		}
	}
	add(f.ID != "", "id="+f.ID)
	add(f.Process != "", "counter")
	add(f.TraceID != "", "trace="+f.TraceID)
	add(f.Placeholder != "", "placeholder="+f.Placeholder)
	add(f.Kind != "", "kind="+f.Kind)
	add(f.HasWork(), "work="+strconv.Quote(f.Work()))
	add(f.Status != "", "status="+f.Status)
	add(f.Timed, "took="+f.Duration.String())
	add(f.Unitless != "", "unitless="+f.Unitless)
	add(f.Stream, "stream")
	add(f.Running, "running")
	add(f.Access, "access")
	add(f.Outbound, "outbound")
	add(f.Failed, "failed")
	add(r.AtStart, "start")
	add(f.Panic, "panic")
	add(f.Crash, "crash")
	add(f.Error != "", "error="+strconv.Quote(f.Error))
	f.Explain(r) // which must not panic
	return strings.Join(all, " ")
}

// factCases returns the name, the facts and the record of each case.
func factCases(tb testing.TB) (cases [][3]string) {
	tb.Helper()
	file, err := os.ReadFile("testdata/facts.txt")
	if err != nil {
		tb.Fatal(err)
	}
	text := strings.NewReplacer("\r", "", "$U", "3f2a1386-6d84-429d-98bd-c5aee93b5c01", "$T", "4bf92f3577b34da6a3ce929d0e0e4736", "$S", "00f067aa0ba902b7").Replace(string(file))
	for block := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		if head, logged, _ := strings.Cut(block, "\n"); head[0] != '#' {
			name, want, _ := strings.Cut(head, ":")
			cases = append(cases, [3]string{name, strings.TrimSpace(want), logged})
		}
	}
	return cases
}

func TestFacts(t *testing.T) {
	for _, c := range factCases(t) {
		if got := factsOf(&parse(c[2])[0], record.Options{}); got != c[1] {
			t.Errorf("%s:\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestFactsWhereTheUserSays(t *testing.T) {
	pattern, err := record.NewPattern(`^(?P<id>\w+);(?P<time>[^;]+);(?P<level>\w);(?P<method>\w+);(?P<path>[^;]+);(?P<status>\d+);(?P<duration>\d+)`)
	if err != nil {
		t.Fatal(err)
	}
	const line = `{"msg":"job 77 done","request_id":"o-1","ref":"o-2","status":200,"rc":14,"duration_ms":1,"spent":2500,"spent_us":7}`
	for _, c := range []struct {
		options    record.Options
		line, want string
	}{
		{record.Options{Keys: record.Keys{ID: "ref"}}, line, "id=o-2 status=200 took=1ms access"},
		{record.Options{IDPattern: regexp.MustCompile(`job (\d+)`)}, line, "id=77 status=200 took=1ms access"},
		{record.Options{Keys: record.Keys{Status: "rc"}}, line, "id=o-1 status=Unavailable took=1ms access failed"},
		{record.Options{Keys: record.Keys{Duration: "spent"}}, line, "id=o-1 status=200 unitless=spent access"},
		{record.Options{Keys: record.Keys{Duration: "spent_us"}}, line, "id=o-1 status=200 took=7µs access"},
		{record.Options{Keys: record.Keys{Duration: "spent"}, DurationUnit: time.Millisecond}, line, "id=o-1 status=200 took=2.5s access"},
		{record.Options{DurationUnit: time.Second}, line, "id=o-1 status=200 took=1ms access"},
		{record.Options{Pattern: pattern}, "7;1772366400;I;GET;/a;502;30", `id=7 work="GET /a" status=502 unitless=duration access failed`},
		{record.Options{Pattern: pattern, DurationUnit: time.Microsecond}, "7;1772366400;I;GET;/a;200;30", `id=7 work="GET /a" status=200 took=30µs access`},
	} {
		parser := record.Parser{Keys: c.options.Keys, Pattern: c.options.Pattern}
		for r := range parser.Records([]record.Line{record.Unwrap(c.line)}, 1) {
			if got := factsOf(r, c.options); got != c.want || c.options.Pattern != nil && (r.Level != record.Info || r.Time.Unix() != 1772366400) {
				t.Errorf("%+v:\n got %s in %s\nwant %s", c.options, got, describe(*r), c.want)
			}
		}
	}
}

const hopRecord = `{"time":"2026-03-01T12:00:00.120456Z","level":"INFO","msg":"request served","service":"orders","hop_kind":"server",` +
	`"operation":"POST /orders","duration_ms":12.345,"status":200,"correlation_id":"01KJMMA2G0E8X7ZQ4T9V3B5N6R","hop_id":"00f067aa0ba902b7"}`

func readHop(tb testing.TB) func() {
	tb.Helper()
	parser, reader, r, f := new(record.Parser), new(record.Reader), new(record.Record), new(record.Facts)
	return func() {
		if !parser.Simple(r, hopRecord, 1) {
			tb.Fatal("the line is not simple")
		}
		reader.Read(r, f)
	}
}

func TestAJSONRecordMakesNoGarbage(t *testing.T) {
	if n := testing.AllocsPerRun(10, readHop(t)); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkFacts(b *testing.B) {
	for read := readHop(b); b.Loop(); {
		read()
	}
}

func FuzzFacts(f *testing.F) {
	for _, c := range factCases(f) {
		f.Add(c[2])
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, r := range parse(text) {
			if facts := factsOf(&r, record.Options{}); strings.HasPrefix(facts, "took=-") {
				t.Errorf("a negative duration: %s", facts)
			}
		}
	})
}

func ExampleReader() {
	line := record.Unwrap(`2026/03/01 12:00:00 "GET /cart HTTP/1.1" 502 in 1.5s request_id=order-12`)
	for r := range new(record.Parser).Records([]record.Line{line}, 1) {
		var f record.Facts
		new(record.Reader).Read(r, &f)
		fmt.Println(f.ID, f.Work(), f.Status, f.Duration, f.Failed)
	}
	// Output: order-12 GET /cart 502 1.5s true
}
