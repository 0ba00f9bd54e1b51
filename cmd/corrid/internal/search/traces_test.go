package search_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/request"
	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/testlogs"
)

func ExampleSearch_Run() {
	logs := files.New([]string{source.Stdin}, strings.NewReader("paid order-123\npaid order-12\n"))
	defer logs.Close()
	s, _ := search.New(search.Query{IDs: []string{"order-12"}})
	records, _, _ := s.Run(context.Background(), logs)
	defer records.Close()
	for r := range records.All {
		fmt.Println(r.Line, r.Raw)
	}
	// Output: 2 paid order-12
}

// counted counts the passes over its logs.
type counted struct {
	source.Source
	passes int
}

func (c *counted) Read(ctx context.Context, want source.Want, use func(*source.Stream) error) source.Report {
	c.passes++
	return c.Source.Read(ctx, want, use)
}

func TestRecordsWithOnlyTheRequestsTraceID(t *testing.T) {
	const trace, uuid = "4bf92f3577b34da6a3ce929d0e0e4736", "4bf92f35-77b3-4da6-a3ce-929d0e0e4736"
	line := func(id, trace string) string {
		return fmt.Sprintf(`{"msg":"a","correlation_id":%q,"trace_id":%q}`+"\n", id, trace)
	}
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	ours, traced := line("order-12", trace), line("", trace)
	for name, c := range map[string]struct {
		id, text, lines string
		context, passes int
	}{
		"before and after":          {"order-12", traced + ours + line("", strings.ToUpper(trace)), "123", 0, 2},
		"shared with another":       {"order-12", traced + ours + line("order-13", trace), "2", 0, 2},
		"only mentioned":            {"order-12", ours + `{"msg":"looked up ` + trace + `","request_id":"r-9"}`, "1", 0, 2},
		"of one that mentions ours": {"order-12", `{"msg":"retries order-12","correlation_id":"order-13","trace_id":"` + trace + "\"}\n" + traced, "1", 0, 1},
		"context too":               {"order-12", traced + ours + line("x", "") + line("x", "") + traced, "1235", 1, 2},
		"no trace":                  {"order-12", line("order-12", "") + traced, "1", 0, 1},
		"the ID is the trace":       {uuid, line(uuid, trace) + traced, "12", 0, 1},
		"that is another's ID":      {"order-12", line(uuid, "") + traced + ours, "3", 0, 2},
		"of an ID in braces":        {"0f8fad5b-d9cb-469f-a165-70867728950e", line("{0f8fad5b-d9cb-469f-a165-70867728950e}", trace) + traced, "12", 0, 2},
		"named before the period":   {"order-12", `{"time":"2026-03-01T11:00:00Z",` + ours[1:] + traced, "2", 0, 2},
		"as a URN":                  {"URN:UUID:" + uuid, line(uuid, trace) + line("urn:uuid:"+uuid, ""), "12", 0, 1},
	} {
		for _, path := range []string{source.Stdin, testlogs.Dir(t, "a.log", c.text)} {
			s, err := search.New(search.Query{IDs: []string{c.id}, Traces: new(request.Traces), Before: c.context, After: c.context, Since: noon})
			testlogs.Must(t, err)
			logs := &counted{Source: files.New([]string{path}, strings.NewReader(c.text))}
			records, report, err := s.Run(t.Context(), logs)
			testlogs.Must(t, err)
			lines := ""
			for r := range records.All {
				lines += fmt.Sprint(r.Line)
			}
			if lines != c.lines || logs.passes != c.passes || len(report.Problems) > 0 {
				t.Errorf("%s: lines %s in %d passes, want %s in %d; %v", name, lines, logs.passes, c.lines, c.passes, report.Problems)
			}
			testlogs.Must(t, records.Close())
			logs.Close()
		}
	}
}
