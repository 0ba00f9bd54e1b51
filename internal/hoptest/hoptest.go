// Package hoptest collects hop records for tests.
package hoptest

import (
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/correlation"
)

// A Log is a writer that takes each write as one JSON record.
type Log chan string

// New returns a Log with room for a test's records.
func New() Log { return make(Log, 100) }

func (l Log) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

// Option sends hop records to l.
func (l Log) Option() correlation.Option {
	return correlation.WithHopLog(slog.New(slog.NewJSONHandler(l, nil)))
}

// A Record has each value as fmt prints it.
type Record map[string]string

// Expect waits for the next record, and checks that it has no key twice and has
// the given keys and values. An empty value means that the key is absent.
func (l Log) Expect(tb testing.TB, pairs ...string) Record {
	tb.Helper()
	var line string
	select {
	case line = <-l:
	case <-time.After(time.Minute):
		tb.Fatal("no record was written")
	}
	var fields map[string]any
	if err := json.Unmarshal([]byte(line), &fields); err != nil {
		tb.Fatalf("%v: %s", err, line)
	}
	record := Record{}
	for key, value := range fields {
		record[key] = fmt.Sprint(value)
		if strings.Count(line, `"`+key+`":`) > 1 {
			tb.Errorf("%s is repeated in %s", key, line)
		}
	}
	for i := 0; i < len(pairs); i += 2 {
		if record[pairs[i]] != pairs[i+1] {
			tb.Errorf("want %s=%q in %.1000s", pairs[i], pairs[i+1], line)
		}
	}
	return record
}

// ExpectNone checks that no further record has been written.
func (l Log) ExpectNone(tb testing.TB) {
	tb.Helper()
	if len(l) > 0 {
		tb.Errorf("an unexpected record: %s", <-l)
	}
}

// UndoSetup puts back all that corrid.Setup changes, when the test ends.
func UndoSetup(tb testing.TB) {
	logger, writer, flags, transport := slog.Default(), log.Writer(), log.Flags(), http.DefaultClient.Transport
	tb.Cleanup(func() {
		slog.SetDefault(logger)
		log.SetOutput(writer)
		log.SetFlags(flags)
		correlation.SetDefault(nil)
		http.DefaultClient.Transport = transport
	})
}
