package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/scan"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// search selects from text with chunks of any size.
func search(text string, before, after, chunkSize int) (records []record.Record, near int) {
	s := newSearch(Query{IDs: []string{id}, Before: before, After: after}, new(zones))
	stream := &source.Stream{Name: "file", Text: strings.NewReader(text), Size: int64(len(text))}
	scanner := scan.New(stream.Text, s.marked, 1, chunkSize)
	var report Report
	selector := s.newSelector(stream, &report, func(r *record.Record) { records = append(records, *r.Clone()) })
	for err := error(nil); err == nil; {
		var hits []scan.Hit
		hits, err = scanner.Next(stream.Size)
		for _, hit := range hits {
			selector.hit(hit)
		}
		selector.catchUp(scanner.Offset())
	}
	return records, report.Near + scanner.Near
}

// shape gives each record's first line and, after "+", how many more it has.
// Context is in brackets.
func shape(records []record.Record) string {
	var words []string
	for _, r := range records {
		word := strings.TrimSuffix(fmt.Sprintf("%d+%d", r.Line, strings.Count(r.Raw, "\n")), "+0")
		if r.Context {
			word = "(" + word + ")"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// expand writes out the ID for @, a header for #, and a CRI time for %.
var expand = strings.NewReplacer("@", id, "#", "2026-03-01 12:00:00,120 INFO", "%", "2026-03-01T12:00:00.120000000Z").Replace

func docker(stream, text string) string {
	return fmt.Sprintf(`{"log":%q,"stream":%q,"time":"2026-03-01T12:00:00Z"}`+"\n", text, stream)
}

func journal(members string) string {
	return `{"__REALTIME_TIMESTAMP":"1772366400120000",` + members + "}\n"
}

var groupings = []struct{ name, text, want string }{
	{"Java, ID in the header", "# a\n# @\nj.l.IllegalStateException: a\n\tat a.B(B.java:1)\nCaused by: a\n\t... 2 more\n# b\n\tat c.D", "2+4"},
	{"Python, ID in the last line", "# a\n# b\nTraceback (most recent call last):\n  File \"a\"\nDeclined: @\n# c", "2+3"},
	{"Go panic after JSON", "{\"id\":\"@\"}\npanic: a\n\ngoroutine 1 [running]:\nmain.f()\n\t/a.go:1\n\n{\"id\":1}", "1"}, // it may be any request's
	{"ID twice in one record", "# @\n  @\n# @", "1+1 3"},
	{"message of many lines", "# query\nSELECT 1\nWHERE id = '@'\n# b", "1+2"},
	{"another request's trace", "# @\n# order-13\n\tat a.B(B.java:1)", "1"},
	{"another request's plain line", "# id=@\nretry id=order-13\n  more", "1"},
	{"another request's exception", "{\"correlation_id\":\"@\"}\nj.l.Error: correlation_id=order-13\n\tat a.B(B.java:1)", "1"},
	{"panic after another request", "# request_id=order-13\npanic: requestId=@\n\ngoroutine 1 [running]:\n# b", "2+2"},
	{"exception that names the same request", "# trace_id=@\nj.l.Error: trace_id=@\n\tat a.B(B.java:1)", "1+2"},
	{"exception that names something else", "# id=@\nj.l.Error: no user with id=7\n\tat a.B(B.java:1)", "1+2"},
	{"plain line after another request", "# id=order-13\nretry id=@\n  more", "2+1"},
	{"plain line after JSON", "{\"id\":\"@\"}\nsaw @\nsaw more", "1 2"},
	{"plain lines", "a\n@\nb\n@ again", "2 4"},
	{"plain lines far from a header", "# started\n" + strings.Repeat("a b\n", 300) + "saw @\na b", "302"},
	{"identical lines", "# @\n# @\n", "1 2"},
	{"indented from the start", "\n  a\n  @\n# b", "2+1"},
	{"title and blank lines", "Export\r\n\r\n# @\r\n\r\n\r\n# b\r\n", "3"},
	{"own times make own records", "Mar  1 12:00:00 n pay[7]: @\nMar  1 12:00:00 n pay[7]:   File \"a\"", "1"},

	{"pretty JSON", "# a\n{\n  \"id\": \"@\",\n  \"a\": [\n    {\n      \"time\": 1\n    }\n  ],\n  \"time\": 1\n}\n{\n  \"time\": 2\n}", "2+8"},
	{"pretty JSON in a message", "# reply:\n{\n  \"id\": \"@\"\n}\n# b", "1+3"},
	{"array of pretty JSON", "[\n  {\n    \"time\": 1\n  },\n  {\n    \"time\": 2,\n    \"id\": \"@\"\n  },\n  {\n    \"time\": 3\n  }\n]", "5+3"},
	{"array of JSON lines", "[\n  {\"time\":1},\n  {\"time\":2,\"id\":\"@\"},\n  {\"time\":3}\n]", "3"},
	{"array on one line", `[{"id":"@"},{"id":1},{"id":"@"}]`, "1 1"},
	{"trace after an array", "[{\"id\":\"@\"},{\"id\":1}]\nj.l.Error: @\n\tat a.B(B.java:1)", "1 1+2"},
	{"text after an array", `[{"id":"@"},{"id":1}] saw @`, "1 1"},
	{"two arrays on one line", `[{"id":"@"}][{"id":1},{"id":"@"},{"id":"@"}]`, "1 1 1"},
	{"OTLP with the ID in one record", `{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"traceId":"a"},{"traceId":"@"}]}]}]}`, "1"},
	{"OTLP with the ID in the resource", `{"resourceLogs":[{"resource":{"attributes":[{"key":"a","value":{"stringValue":"@"}}]},"scopeLogs":[{"logRecords":[{},{}]}]}]}`, "1 1"},
	{"OTLP with the ID elsewhere", `{"resourceLogs":[{"scopeLogs":[{"scope":{"name":"@"},"logRecords":[{},{}]}]}]}`, "1"},

	{"joined objects", `{"id":"@"}{"id":1} {"id":"@"},{"id":"@"}`, "1 1 1"},
	{"joined exports", `{"events":[{"time":1,"msg":"@"}]}{"events":[{"time":1,"msg":"a"},{"time":1,"msg":"@"}]}`, "1 1"},
	{"pretty export", "{\n  \"a\": 1,\n  \"events\": [\n    {\n      \"time\": 1,\n      \"msg\": \"a\"\n    },\n    {\n      \"time\": 2,\n      \"msg\": \"@\"\n    }\n  ],\n  \"next\": 1\n}", "8+3"},
	{"pretty record with a list", "{\n  \"level\": \"info\",\n  \"msg\": \"a\",\n  \"events\": [\n    {\n      \"time\": 1,\n      \"msg\": \"@\"\n    }\n  ]\n}", "1+9"},
	{"PostgreSQL", "% [7] ERROR:  a\n% [7] DETAIL:  b\n\tc\n% [8] LOG:  d\n% [7] STATEMENT:  e\n\t@\n% [7] LOG:  f", "1+4"},
	{"PostgreSQL, another backend", "% [7] ERROR:  a\n% [8] ERROR:  b\n% [7] HINT:  c\n% [8] STATEMENT:  @", "2+1"},
	{"PostgreSQL under Docker", docker("stderr", "[7] ERROR:  a\n") + docker("stderr", "[7] STATEMENT:  @\n") + docker("stderr", "[7] LOG:  b\n"), "1+1"},
	{"MariaDB's general log", "260301 12:00:00\t     7 Query\ta\n\t\t     8 Query\tb\nFROM @\n\t\t     7 Quit\t", "2+1"},
	{"stern, interleaved", "a-6d5f7c9b84-x2k4p a ERROR x\nb-6d5f7c9b84-x2k4p b INFO y\na-6d5f7c9b84-x2k4p a \tat @", "1+1"},
	{"prefixed records after a header", "# a\ndb-0 db {\"level\":\"info\",\"msg\":\"@\"}\ndb-0 db {\"level\":\"info\",\"msg\":\"b\"}", "2"},
	{"journal cut by journald", journal(`"_LINE_BREAK":"line-max","MESSAGE":"a ord"`) + journal(`"MESSAGE":"er-12"`), "1"},
	{"journal cut inside a character", journal(`"CONTAINER_PARTIAL_MESSAGE":"true","MESSAGE":"ord"`) + journal(`"MESSAGE":[101,114,45,49,50,32,195]`), "1"},
	{"journal's bytes, by jq", "{\n  \"__REALTIME_TIMESTAMP\": \"1772366400120000\",\n  \"MESSAGE\": [\n    111,114,100,101,114,45,49,50\n  ]\n}", "1+5"},
	{"table with line breaks", "time,message\n1,\"a\n# b\"\n\n2,\"c\n\n@\"\n3,d", "5+2"},
	{"table with a stray quote", "time,message\n1,\"a\n2,@\n3,\"b\"\n4,@", "3 5"},

	{"compose, interleaved", "pay-1 | # @\nweb-1 | # b\npay-1 | \tat a\nweb-1 | \tat b\npay-1 | \tat c\npay-1 | # c", "1+2"},
	{"kubectl, ID in the trace", "[pod/a/a] % # a\n[pod/b/b] % # b\n[pod/a/a] % \tat @\n[pod/a/a] % paid", "1+1"},
	{"timestamps alone", "% # a\n%   File @\n% paid\n", "1+1"},
	{"bare trace after a prefix", "main | # a\n\tat @\nmain | # b", "1+1"},
	{"Docker trace", docker("stderr", "ERROR a\n") + docker("stdout", "b\n") + docker("stderr", "\tat @\n") + docker("stderr", "paid\n"), "1+1"},
	{"Python under CRI", "% stderr F ERROR @\n% stderr F     pay()\n% stderr F Declined: a\n% stderr F paid", "1+2"},
	{"prose after a trace under CRI", "% stderr F ERROR @\n% stderr F     at pay()\n% stderr F TraceID: a", "1+1"},
	{"crash long after", "% stderr F @\n2026-03-01T13:00:00Z stderr F panic: a\n", "1"},
	{"journal trace", `{"__REALTIME_TIMESTAMP":"1772366400120000","MESSAGE":"@"}` + "\n" + `{"__REALTIME_TIMESTAMP":"1772366400120001","MESSAGE":"  at a"}`, "1+1"},

	{"CRI split in the ID", "% stdout F a\n% stdout P or\n% stderr F der-12\n% stdout P der\n% stdout F -12 b\n% stdout F c", "2"},
	{"CRI with the ID in the last fragment", "% stdout P a\n% stdout F  @\n", "1"},
	{"CRI streams do not mix", "% stdout P order\n% stderr F -12\n% stdout F a", ""},
	{"CRI without its last fragment", "% stdout P @ a", "1"},
	{"Docker split in the ID", docker("stdout", "a ord") + docker("stderr", "b\n") + docker("stdout", "er-12\n") + docker("stdout", "c\n"), "1"},
	{"Docker split after a backslash and an n", docker("stdout", `a\n`) + docker("stdout", "@\n"), "1"},
	{"Docker whole lines do not join", docker("stdout", "order\n") + docker("stdout", "-12\n"), ""},
}

func TestGrouping(t *testing.T) {
	for _, c := range groupings {
		if records, _ := search(expand(c.text), 0, 0, 64); shape(records) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, shape(records), c.want)
		}
	}
}

func TestFragmentsAreRejoinedWhereverTheyAreCut(t *testing.T) {
	const line = `{"level":"warn","msg":"a \"b\" c","id":"` + id + `"}`
	for cut := range len(line) {
		for _, text := range []string{
			docker("stdout", line[:cut]) + docker("stdout", line[cut:]+"\n"),
			expand("% stdout P " + line[:cut] + "\n% stdout F " + line[cut:]),
		} {
			records, _ := search(text, 0, 0, 32)
			if len(records) != 1 || records[0].Message != `a "b" c` || records[0].Line != 1 || !strings.Contains(records[0].Raw, id) {
				t.Fatalf("%s\ngave %+v", text, records)
			}
		}
	}
}

func TestAnIDThatTheNextFragmentExtendsIsNear(t *testing.T) {
	if records, near := search(expand("% stdout P @\n% stdout F 3\n"), 0, 0, 64); len(records) != 0 || near != 1 {
		t.Errorf("%d records and %d near, want 0 and 1", len(records), near)
	}
}

func TestContextCountsRecords(t *testing.T) {
	for _, c := range []struct {
		text          string
		before, after int
		want          string
	}{
		{"# a\n# b\n  more\n\n# @\n  more\n# c\n  more\n# d", 1, 1, "(2+1) 5+1 (7+1)"},
		{"[{\"a\":1},{\"a\":\"@\"}]\n# b", math.MaxInt, math.MaxInt, "(1) 1 (2)"},
		{"# a\n# @\n# b", 9, 9, "(1) 2 (3)"},
		{"time,message\n1,a\n2,\"b\nc\"\n3,@\n4,d\n5,e", 1, 1, "(3+1) 5 (6)"},
		{"a-1 | # a\nb-1 | # b\nb-1 | # c\nb-1 | # @\na-1 |   @", 1, 0, "(3) 4 1+1"},
		{"a-1 | # @\nb-1 | # b\na-1 |   more\nb-1 | # c", 0, 1, "1+1 (2)"},
		{"# a\n[{\"a\":1},{\"a\":2},{\"a\":\"@\"}]\n# b", 1, 1, "(2) 2 (3)"},
	} {
		if records, _ := search(expand(c.text), c.before, c.after, 64); shape(records) != c.want {
			t.Errorf("%q: got %q, want %q", c.text, shape(records), c.want)
		}
	}
}

// checkNothingIsLost holds that each line in which a plain search finds the ID
// between spaces is in a record that starts at or before it.
func checkNothingIsLost(t *testing.T, text string, chunkSize int) {
	t.Helper()
	records, _ := search(text, 1, 1, chunkSize)
	if again, _ := search(text, 1, 1, scan.ChunkSize); shape(again) != shape(records) {
		t.Fatalf("%q gives %q in chunks of %d, but %q whole", text, shape(records), chunkSize, shape(again))
	}
	for i, raw := range strings.Split(text, "\n") {
		line := record.Unwrap(strings.TrimRight(raw, "\r"))
		if !strings.Contains(raw, " "+id+" ") || line.Splittable() && !strings.Contains(line.Text, " "+id+" ") {
			continue
		}
		if !slices.ContainsFunc(records, func(r record.Record) bool {
			mayBeRewritten := line.Splittable() || !strings.Contains(text, r.Raw) || strings.Contains(text, "[") || strings.Contains(raw, "}")
			return !r.Context && r.Line <= i+1 && (mayBeRewritten || strings.Contains(r.Raw, line.Raw))
		}) {
			t.Fatalf("line %d of %q is in none of %q", i+1, text, shape(records))
		}
	}
}

func TestNoHitIsLostInAnyMixOfFormats(t *testing.T) {
	var lines []string
	for _, c := range groupings {
		lines = slices.AppendSeq(lines, strings.SplitSeq(expand(strings.ReplaceAll(c.text, "@", " @ ")), "\n"))
	}
	lines = slices.Compact(lines)
	random := rand.New(rand.NewPCG(5, 6))
	for range 150 {
		var text strings.Builder
		for range 12 {
			text.WriteString(lines[random.IntN(len(lines))] + "\n")
		}
		checkNothingIsLost(t, text.String(), 1+random.IntN(200))
	}
}

func FuzzAssemble(f *testing.F) {
	for _, c := range groupings {
		f.Add(expand(strings.ReplaceAll(c.text, "@", " @ ")), uint8(16))
	}
	f.Fuzz(func(t *testing.T, text string, chunkSize uint8) { checkNothingIsLost(t, text, 1+int(chunkSize)) })
}

func TestAnEndlessRecordIsCutIntoRecordsThatDoNotOverlap(t *testing.T) {
	text := strings.Repeat("  a\n", 50_010) + strings.Repeat(expand("  @\n"), 3)
	if records, _ := search(text, 0, 0, scan.ChunkSize); shape(records) != "50011+2" {
		t.Errorf("got %q", shape(records))
	}
}

func TestABatchThatHoldsTheIDOutsideItsRecordsIsAHitAsContextToo(t *testing.T) {
	text := expand("# @\n" + `{"resourceLogs":[{"scopeLogs":[{"scope":{"name":"@"},"logRecords":[{},{}]}]}]}`)
	if records, _ := search(text, 0, 1, 64); shape(records) != "1 (2) 2" {
		t.Errorf("got %q", shape(records))
	}
}

func TestAnIDThatTheFragmentBeforeExtendsIsNear(t *testing.T) {
	if records, near := search(expand("% stdout P re\n% stdout F @\n"), 0, 0, 64); len(records) != 0 || near != 1 {
		t.Errorf("%d records and %d near, want 0 and 1", len(records), near)
	}
}
