package search

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func TestOrder(t *testing.T) {
	const untimed = `{"id":"` + id + `"}` + "\n"
	other := strings.ReplaceAll(entry(6, ""), id, "another")
	dir := logs(t,
		"0.log", untimed+untimed,
		"a.log", entry(5, "")+entry(1, "")+untimed+other+untimed,
		"b.log", untimed+entry(3, "")+entry(5, "")+entry(5, "")+entry(7, ""),
		"c.log", entry(4, "")+strings.Repeat("{\"n\":1}\n", 100)+untimed,
	)
	records, report := run(t, Query{}, dir)
	wantPlaces(t, records, "a.log:2 a.log:3 b.log:1 b.log:2 c.log:1 c.log:102 a.log:1 b.log:3 b.log:4 a.log:5 b.log:5 0.log:1 0.log:2")
	wantSummary(t, report, "6 records with no time")
}

func TestRecordsFromBeforeTheIDWasMintedAreFound(t *testing.T) {
	const ulid = "01KJMMA2G0E8X7ZQ4T9V3B5N6R"
	records, _ := run(t, Query{IDs: []string{ulid}}, logs(t, "a.log", "2001-01-01 00:00:00 "+ulid))
	wantPlaces(t, records, "a.log:1")
}

func TestOverlappingContextIsShownOnce(t *testing.T) {
	const other = "2026-03-01T12:00:01Z INFO other\n"
	records, report := run(t, Query{Before: 1, After: 2}, logs(t, "a.log", other+other+entry(1, "")+entry(1, "")+other+other+other))
	if wantPlaces(t, records, "a.log:2 a.log:3 a.log:4 a.log:5 a.log:6"); report.Hits != 2 {
		t.Errorf("%d hits, want 2", report.Hits)
	}
}

func TestSinceAndUntilKeepTheirBoundsAndUntimedRecords(t *testing.T) {
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	dir := logs(t, "a.log", entry(1, "")+entry(2, "")+entry(3, "")+entry(4, "")+id)
	records, report := run(t, Query{Since: noon.Add(2 * time.Second), Until: noon.Add(3 * time.Second)}, dir)
	wantPlaces(t, records, "a.log:2 a.log:3 a.log:5")
	wantSummary(t, report, "2 records left out (--since")
}

func TestSummarySaysWhatWasLeftOutOrNotRead(t *testing.T) {
	_, report := run(t, Query{}, logs(t, "a.log", id+"3\n"+id+"4\n01/03/2026 12:00:00 "+id))
	wantSummary(t, report, "1 record in 1 file (48 B)", "2 near matches left out (--substring)", "1 date not read", "--date-order")
	_, report = run(t, Query{}, logs(t, "a.log", "first\r"+id+"\rlast\r"))
	wantSummary(t, report, "1 record not split at CR")
}

func TestLinkedIDsAreNamedAndFollowedOneStep(t *testing.T) {
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	for _, link := range []string{
		`"trace_id":"` + trace + `"`, `"trace":{"id":"` + trace + `"}`, `"trace":"projects/p/traces/` + trace + `"`,
		`"traceparent":"00-` + trace + `-00f067aa0ba902b7-01"`, `"msg":"TraceID: ` + trace + ` paid"`,
		`"msg":"SELECT 1 /*trace_id='%34` + trace[1:] + `'*/"`,
	} {
		text := `{"id":"` + id + `",` + link + "}\n" +
			`{"id":"` + id + `","trace_id":"00000000000000000000000000000000","correlation_id":null}` + "\n" +
			`{"traceId":"` + trace + `","correlation_id":"order-99"}` + "\n" +
			`{"correlation_id":"order-99"}` + "\n"
		records, report := runOn(t, Query{}, piped(strings.NewReader(text)))
		wantPlaces(t, records, "-:1 -:2")
		wantSummary(t, report, "linked to trace_id "+trace+", not searched (--linked)")

		temp := t.TempDir()
		t.Setenv("TMPDIR", temp)
		records, report = runOn(t, Query{Linked: true}, piped(strings.NewReader(text)))
		wantPlaces(t, records, "-:1 -:2 -:3")
		wantSummary(t, report, "also searched for trace_id "+trace)
		if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
			t.Errorf("the copy of standard input is still there: %v, %v", left, err)
		}
	}
}

func TestAWordUnderTheKeyTraceIsNoLink(t *testing.T) {
	for _, value := range []string{"off", "verbose", "main.go:12"} {
		if _, report := run(t, Query{}, logs(t, "a.log", `{"id":"`+id+`","trace":"`+value+`"}`)); len(report.Links) > 0 {
			t.Errorf("links: %v", report.Links)
		}
	}
}

func TestAnotherSpellingOfTheIDIsNoLink(t *testing.T) {
	text := `{"correlation_id":"01ARZ3NDEKTSV4RRFFQ69G5FAV","trace_id":"01563e3ab5d3d6764c61efb99302bd5b"}`
	if _, report := run(t, Query{IDs: []string{"01ARZ3NDEKTSV4RRFFQ69G5FAV"}}, logs(t, "a.log", text)); len(report.Links) > 0 {
		t.Errorf("links: %v", report.Links)
	}
}

func TestASearchOfASilentPipeCanBeInterrupted(t *testing.T) {
	reader, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(writer, entry(1, "")) // returns once the search is reading
		cancel()
	}()
	if _, _, err := prepare(t, Query{}).Run(ctx, piped(reader)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSummarySaysWhenLinesEndInCRAfterATitle(t *testing.T) {
	_, report := run(t, Query{}, logs(t, "a.log", "Export\n"+expand("# @\r# @\r")))
	wantSummary(t, report, "1 record not split at CR")
	if _, report = run(t, Query{}, logs(t, "a.log", "Export\n"+id+" 10%\r20%\n")); report.BareCR > 0 {
		t.Errorf("a progress meter gives %q", Summary(&report))
	}
}
