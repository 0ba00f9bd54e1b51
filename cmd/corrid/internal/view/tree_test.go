package view_test

import (
	"strings"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

func hopRecords() []record.Record {
	return []record.Record{
		event(10, "gateway", "INFO", "received", "hop_id=a"),
		event(70, "billing", "ERROR", "request failed", "hop_id=b", "causation_id=a",
			"hop_kind=server", "operation=POST /charges", "duration_ms=50", "status=502", "error=no funds"),
		event(80, "gateway", "ERROR", "call failed", "hop_id=a",
			"hop_kind=client", "operation=POST /charges", "duration_ms=65", "status=502", "peer=billing:80"),
		event(100, "gateway", "INFO", "request served", "hop_id=a", "hop_kind=server", "operation=POST /orders", "duration_ms=100", "status=402"),
	}
}

func TestALevelLeavesTheHopsTheirLengths(t *testing.T) {
	options := view.Options{Style: view.Style{Width: 80}, Selection: &view.Selection{Level: record.Error, Max: 1}}
	wantOutput(t, showWith(t, tree, options, hopRecords()...), `
Sun 2026-03-01 12:00:00.000 UTC  in logs/
402 refused after 100ms  billing: no funds
gateway POST /orders 402 (own 35.0ms)             100ms ████████████████████████
└─ billing POST /charges 502 ✗ error             50.0ms ····█████████████·······
   ╵ +70.0ms ERROR request failed  error="no funds"               billing.log:71
`)
	if got := *options.Selection; got.Shown != 1 || got.Omitted != 3 {
		t.Errorf("counted %+v", got)
	}
}

func TestHopsIsTheTreeWithNoRecords(t *testing.T) {
	wantOutput(t, show(t, hops, view.Style{Width: 80}, hopRecords()...), `
Sun 2026-03-01 12:00:00.000 UTC  in logs/
402 refused after 100ms  billing: no funds
gateway POST /orders 402 (own 35.0ms)             100ms ████████████████████████
└─ billing POST /charges 502 ✗ error             50.0ms ····█████████████·······
`)
}

func TestSpansStandInForHops(t *testing.T) {
	wantOutput(t, show(t, hops, view.Style{Width: 60},
		event(0, "web", "", "received", "span_id=a"),
		event(50, "db", "", "queried", "span_id=b", "parent_span_id=a"),
		event(100, "web", "", "answered", "span_id=a"),
	), `
Sun 2026-03-01 12:00:00.000 UTC  in logs/
web a                               100ms ██████████████████
└─ db b                                 0 ·········█········
`)
}

func TestSeveralRequestsAreDrawnApart(t *testing.T) {
	wantOutput(t, show(t, tree, view.Style{Width: 60},
		event(0, "a", "", "one", "correlation_id=first", "hop_id=a"),
		event(5, "a", "", "one", "correlation_id=second", "hop_id=a"),
		event(10, "a", "", "two", "correlation_id=first", "hop_id=a"),
		event(905, "a", "", "two", "correlation_id=second", "hop_id=a"),
	), `
first  Sun 2026-03-01 12:00:00.000 UTC  in logs/
Only the records that mention what was sought are here.
Search for this request's own ID to see all of them.
a a                                10.0ms ██████████████████
│      +0 one                                        a.log:1
╵ +10.0ms two                                       a.log:11

second  Sun 2026-03-01 12:00:00.005 UTC  in logs/
Only the records that mention what was sought are here.
Search for this request's own ID to see all of them.
a a                                 900ms ██████████████████
│      +0 one                                        a.log:6
╵  +900ms two                                      a.log:906
`)
}

func TestAnIDIsNeverWrapped(t *testing.T) {
	const sought, other = "acme/eu:2026/order.1017+a", "0b9a7c1e-51d2-4c3e-9f00-0123456789ab"
	r := event(0, "pay", "INFO", "GET https://shop.example/"+sought+"/items/"+other+"?from="+other, "upstream_request_id="+other)
	for width := 40; width < 120; width++ {
		for _, name := range []string{timeline, tree} {
			out := showWith(t, name, view.Options{Style: view.Style{Width: width}, IDs: []string{sought}}, r)
			if !strings.Contains(out, sought) || strings.Count(out, other) != 3 {
				t.Fatalf("at %d columns:\n%s", width, out)
			}
		}
	}
}
