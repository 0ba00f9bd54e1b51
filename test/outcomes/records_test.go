package outcomes_test

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/corrid/corrid/correlation"
)

// fields are a record's values, as text. In an expectation, "" means absent.
type fields map[string]string

func (f fields) differs(want fields) string {
	for key, value := range want {
		if f[key] != value {
			return fmt.Sprintf("want %s=%q", key, value)
		}
	}
	return ""
}

// records is a slog handler that files hop records by correlation ID. When the
// test ends, one that nobody awaited is an error.
type records struct {
	slog.Handler
	propagator *correlation.Propagator
	byID       sync.Map
}

func newRecords(t *testing.T) *records {
	r := new(records)
	var err error
	if r.propagator, err = correlation.New(correlation.WithHopLog(slog.New(r)), correlation.WithCausality()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for id := range r.byID.Range {
			if waiting := r.of(id.(string)); len(waiting) > 0 {
				t.Errorf("one record too many: %v", <-waiting)
			}
		}
	})
	return r
}

func (r *records) of(id string) chan fields {
	waiting, _ := r.byID.LoadOrStore(id, make(chan fields, 8))
	return waiting.(chan fields)
}

func (*records) Enabled(context.Context, slog.Level) bool { return true }

func (r *records) Handle(_ context.Context, record slog.Record) error {
	f := fields{"level": record.Level.String(), "msg": record.Message}
	for attr := range record.Attrs {
		f[attr.Key] = attr.Value.String()
	}
	delete(f, "stack")
	r.of(f["correlation_id"]) <- f
	return nil
}

func (r *records) await(t *testing.T, id string) fields {
	t.Helper()
	select {
	case f := <-r.of(id):
		return f
	case <-time.After(30 * time.Second):
		t.Errorf("%s has no record", id)
		return nil
	}
}

func (r *records) expect(t *testing.T, id string, want fields) fields {
	t.Helper()
	got := r.await(t, id)
	if wrong := got.differs(want); wrong != "" {
		t.Errorf("%s in %v", wrong, got)
	}
	return got
}
