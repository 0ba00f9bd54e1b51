package request

import (
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

func TestATableDoesNotGrowWithARequestsRecords(t *testing.T) {
	c := newCollector(newTable(), record.Options{})
	var e entry
	for i := range 10_000 {
		r := record.Record{
			Time: time.Unix(1772366400+int64(i), 0), Level: []string{record.Info, record.Error}[i%2], Message: time.Duration(i).String(),
			Fields: record.Fields{{Key: "correlation_id", Value: "r-1"}, {Key: "operation", Value: "Buy"}},
		}
		e = c.collect(&r, c.read(&r), note{extra: ordinary})
	}
	if e.row().records != 10_000 || e.events.count > 3 || len(e.texts) > 1000 {
		t.Errorf("%d records left %d events and %d bytes of text", e.row().records, e.events.count, len(e.texts))
	}
}
