package request_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/request"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/testlogs"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

var shortKeys = strings.NewReplacer(" id=", " correlation_id=", " hop=", " hop_id=", " from=", " causation_id=",
	" kind=", " hop_kind=", " op=", " operation=", " ms=", " duration_ms=")

// logfmt expands lines such as "20 stock ERROR hop=b kind=server ms=10", which give
// the milliseconds after noon, the service, the level and then fields. The ID is
// r-1, unless a line has another or a trace ID.
func logfmt(short string) string {
	var log strings.Builder
	for line := range strings.Lines(strings.TrimSpace(short)) {
		parts := strings.SplitN(strings.TrimSpace(line)+" ", " ", 4)
		ms, _ := strconv.Atoi(parts[0])
		if !strings.Contains(line, "id=") {
			parts[3] += "id=r-1"
		}
		fmt.Fprintf(&log, "time=%s service=%s level=%s%s\n", noon.Add(time.Duration(ms)*time.Millisecond).Format("2006-01-02T15:04:05.000Z"),
			parts[1], parts[2], shortKeys.Replace(" "+parts[3]))
	}
	return log.String()
}

func open(t *testing.T, log string) source.Source {
	logs := files.New([]string{source.Stdin}, strings.NewReader(log))
	t.Cleanup(logs.Close)
	return logs
}

func list(t *testing.T, log, by string) *request.List {
	t.Helper()
	list, err := request.Requests(t.Context(), open(t, log), record.Options{}, request.Filter{}, by)
	testlogs.Must(t, err)
	return list
}

func audit(t *testing.T, log string) *request.Fleet {
	t.Helper()
	fleet, err := request.Audit(t.Context(), open(t, log), record.Options{}, time.Time{}, time.Time{})
	testlogs.Must(t, err)
	return fleet
}

// stories tells those of log, whose records are one on each line and in time order.
func stories(log string) []*request.Story {
	var records []record.Record
	var parser record.Parser
	for line := range strings.Lines(log) {
		for r := range parser.Records([]record.Line{record.Unwrap(strings.TrimSpace(line))}, len(records)+1) {
			records = append(records, *r.Clone())
		}
	}
	return request.Stories(records, record.Options{}, nil)
}
