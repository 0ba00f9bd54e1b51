package view_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

const id = "order-12"

// event makes a record, logged ms after noon, with fields given as key=value.
func event(ms int, service, level, message string, fields ...string) record.Record {
	r := record.Record{
		Source: "logs/" + service + ".log", Line: ms + 1, Service: service, Level: level, Message: message,
		Time: time.Date(2026, 3, 1, 12, 0, 0, ms*1e6, time.UTC),
	}
	for _, field := range fields {
		key, value, _ := strings.Cut(field, "=")
		r.Fields = append(r.Fields, record.Field{Key: key, Value: value})
	}
	if r.Fields.Get("correlation_id") == "" {
		r.Fields = append(r.Fields, record.Field{Key: "correlation_id", Value: id})
	}
	return r
}

// The views, by name.
const (
	timeline = "timeline"
	tree     = "tree"
	hops     = "hops"
	html     = "HTML"
	markdown = "Markdown"
	asJSON   = "JSON"
	raw      = "raw"
)

func show(t *testing.T, name string, style view.Style, records ...record.Record) string {
	t.Helper()
	return showWith(t, name, view.Options{Style: style}, records...)
}

func showWith(t *testing.T, name string, options view.Options, records ...record.Record) string {
	t.Helper()
	var out strings.Builder
	if options.IDs == nil {
		options.IDs = []string{id}
	}
	options.Matcher = match.New(match.Options{}, options.IDs...)
	output := map[string]view.View{
		timeline: view.NewTimeline(&out, options), tree: view.NewTree(&out, options), hops: view.NewHops(&out, options),
		html: view.NewHTML(&out, options), markdown: view.NewMarkdown(&out, options),
		asJSON: view.NewJSON(&out, options), raw: view.NewRaw(&out, options),
	}[name]
	if err := output.Show(func(yield func(*record.Record) bool) {
		for i := 0; i < len(records) && yield(&records[i]); i++ {
		}
	}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantOutput(t *testing.T, got, want string) {
	t.Helper()
	if got != strings.TrimPrefix(want, "\n") {
		t.Errorf("got:\n%s\nwant:%s", got, want)
	}
}

func story() []record.Record {
	records := []record.Record{
		event(0, "gateway", "INFO", "received", "hop_id=a", "path=/orders"),
		event(10, "billing", "INFO", "charging", "hop_id=b", "causation_id=a"),
		event(30, "billing", "ERROR", "declined", "hop_id=b", "causation_id=a", "error=the card has no funds", "stack=main.f\n\tf.go:1"),
		event(40, "gateway", "WARN", "failed", "hop_id=a"),
		event(41, "proxy", "", "saw "+id),
	}
	records[4].Time, records[4].NeighbourTime, records[4].Detail = time.Time{}, records[3].Time, []string{"more"}
	return records
}

func TestTimelineInAPipe(t *testing.T) {
	wantOutput(t, show(t, timeline, view.Style{}, story()...), `
2026-03-01T12:00:00.000Z         gateway INFO  received  path=/orders hop_id=a correlation_id=order-12  logs/gateway.log:1
2026-03-01T12:00:00.010Z +10.0ms billing INFO  charging  hop_id=b causation_id=a correlation_id=order-12  logs/billing.log:11
2026-03-01T12:00:00.030Z +20.0ms billing ERROR declined  error="the card has no funds" hop_id=b causation_id=a correlation_id=order-12  logs/billing.log:31
    │ stack:
    │   main.f
    │       f.go:1
2026-03-01T12:00:00.040Z +10.0ms gateway WARN  failed  hop_id=a correlation_id=order-12  logs/gateway.log:41
no time                          proxy         saw order-12  correlation_id=order-12  logs/proxy.log:42
    │ more
`)
}

func TestTimelineOnATerminal(t *testing.T) {
	wantOutput(t, show(t, timeline, view.Style{Width: 80, Zone: time.FixedZone("CET", 3600)}, story()...), `
Sun 2026-03-01 CET  in logs/
13:00:00.000         gateway INFO  received  path=/orders hop_id=a
                                                                   gateway.log:1
13:00:00.010 +10.0ms billing INFO  charging  hop_id=b causation_id=a
                                                                  billing.log:11
13:00:00.030 +20.0ms billing ERROR declined  error="the card has no funds"
             hop_id=b causation_id=a                              billing.log:31
             │ stack:
             │   main.f
             │       f.go:1
13:00:00.040 +10.0ms gateway WARN  failed  hop_id=a               gateway.log:41
no time              proxy         saw order-12                     proxy.log:42
             │ more
`)
}

func TestTree(t *testing.T) {
	wantOutput(t, show(t, tree, view.Style{Width: 80}, story()...), `
Sun 2026-03-01 12:00:00.000 UTC  in logs/
failed after 40.0ms  billing: the card has no funds
gateway a                                        40.0ms ████████████████████████
│      +0 INFO  received  path=/orders                             gateway.log:1
├─ billing b ✗ error                             20.0ms ······████████████······
│  │ +10.0ms INFO  charging                                       billing.log:11
│  ╵ +30.0ms ERROR declined  error="the card has no funds"        billing.log:31
│                  │ stack:
│                  │   main.f
│                  │       f.go:1
╵ +40.0ms WARN  failed                                            gateway.log:41
records that name no hop
╵         proxy       saw order-12                                  proxy.log:42
                │ more
`)
}

func TestTreeWithAMissingHopAndACycle(t *testing.T) {
	wantOutput(t, show(t, tree, view.Style{Width: 60},
		event(0, "a", "", "one", "hop_id=a", "causation_id=b"),
		event(1, "b", "", "two", "hop_id=b", "causation_id=a"),
		event(2, "c", "", "three", "hop_id=c", "causation_id=gone"),
	), `
Sun 2026-03-01 12:00:00.000 UTC  in logs/
a a (cycle: caused by b)                0 █·················
│      +0 one                                        a.log:1
└─ b b                                  0 ·········█········
   ╵  +1.0ms two                                     b.log:2
? gone (no records found)
└─ c c                                  0 ·················█
   ╵  +2.0ms three                                   c.log:3
`)
}

func TestNoShapeOfTreeHidesARecord(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	hops := []string{"", "a", "b", "c", "d", "e"}
	for range 500 {
		var records []record.Record
		for i := range 1 + random.IntN(10) {
			records = append(records, event(i, "pay", "", fmt.Sprintf("<%d>", i),
				"hop_id="+hops[random.IntN(len(hops))], "causation_id="+hops[random.IntN(len(hops))]))
		}
		out := show(t, tree, view.Style{}, records...)
		for _, r := range records {
			if strings.Count(out, r.Message) != 1 {
				t.Fatalf("%s is not there once in\n%s\nfor %v", r.Message, out, records)
			}
		}
	}
}

func TestColourMarksErrorsAndTheID(t *testing.T) {
	out := show(t, timeline, view.Style{Width: 80, Colour: true}, story()...)
	if !strings.Contains(out, "\x1b[1;31mERROR") || !strings.Contains(out, "\x1b[1;4m"+id) {
		t.Errorf("got %q", out)
	}
}

func TestALongMessageIsAbridgedAroundTheIDOnATerminalOnly(t *testing.T) {
	r := event(0, "pay", "", strings.Repeat("a ", 50_000)+id+strings.Repeat(" z", 50_000))
	if out := show(t, timeline, view.Style{Width: 160}, r); len(out) > 3000 || !strings.Contains(out, id) || !strings.Contains(out, "--raw") {
		t.Errorf("on a terminal:\n%s", out)
	}
	if out := show(t, timeline, view.Style{}, r); !strings.Contains(out, r.Message) {
		t.Error("the message is not whole in a pipe")
	}
}

func TestJSONAndRaw(t *testing.T) {
	records := story()[3:]
	records[0].Raw, records[1].Raw, records[1].Context = "a <b>\n\x1b[1m", "c", true
	wantOutput(t, show(t, asJSON, view.Style{Zone: time.FixedZone("", 3600)}, records...), `
{"time":"2026-03-01T12:00:00.04Z","source":"logs/gateway.log","line":41,"service":"gateway","level":"WARN","message":"failed","raw":"a <b>\n\u001b[1m","fields":{"hop_id":"a","correlation_id":"order-12"}}
{"time":null,"source":"logs/proxy.log","line":42,"service":"proxy","level":"","message":"saw order-12","raw":"c","context":true,"fields":{"correlation_id":"order-12"}}
`)
	wantOutput(t, show(t, raw, view.Style{}, records...), "a <b>\n\x1b[1m\nc\n")
}

// FuzzViews holds that no text in a log can act on a terminal or overrun its width.
func FuzzViews(f *testing.F) {
	f.Add("\x1b]0;title\x07\x1b[2J\r\b\x7f\u009b\x9b\u202e\n\t", uint8(40))
	f.Add(strings.Repeat("注文 "+id+"é", 40), uint8(0))
	f.Fuzz(func(t *testing.T, text string, extraWidth uint8) {
		r := event(0, text, text, text, text+"="+text, "hop_id="+text, "causation_id=x"+text)
		r.Raw, r.Detail = text, []string{text}
		style := view.Style{Width: 40 + int(extraWidth)}
		for _, name := range []string{timeline, tree, asJSON, raw} {
			out := show(t, name, style, r, event(5, "pay", "INFO", "paid"))
			for line := range strings.SplitSeq(strings.TrimSuffix(out, "\n"), "\n") {
				switch {
				case !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }):
					t.Fatalf("view %s lets through %q", name, line)
				case name == asJSON && !json.Valid([]byte(line)):
					t.Fatalf("not JSON: %q", line)
				case (name == timeline || name == tree) && runewidth.StringWidth(line) > style.Width:
					t.Fatalf("view %s is wider than %d: %q", name, style.Width, line)
				}
			}
		}
	})
}
