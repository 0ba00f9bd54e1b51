package search

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/testlogs"
)

// Summary is view.Summary, which only a test outside this package can import.
var Summary func(*Report) string

var (
	must, logs, appendTo    = testlogs.Must, testlogs.Dir, testlogs.Append
	gzipped, tarred, zipped = testlogs.Gzip, testlogs.Tar, testlogs.Zip
)

const id = "order-12"

// entry returns a line of JSON with the ID, logged some seconds after noon.
func entry(second int, message string) string {
	return fmt.Sprintf(`{"time":"2026-03-01T12:00:%02dZ","msg":%q,"id":%q}`+"\n", second, message, id)
}

// run searches paths as query says, for id unless it names another.
func run(t *testing.T, query Query, paths ...string) ([]record.Record, Report) {
	t.Helper()
	return runOn(t, query, files.New(paths, nil))
}

// piped returns the logs under paths, or else standard input, which reads stdin.
func piped(stdin io.Reader, paths ...string) *files.Source {
	if len(paths) == 0 {
		paths = []string{source.Stdin}
	}
	return files.New(paths, stdin)
}

func runOn(t *testing.T, query Query, logs source.Source) (records []record.Record, report Report) {
	t.Helper()
	defer logs.Close()
	found, report, err := prepare(t, query).Run(t.Context(), logs)
	must(t, err)
	for r := range found.All {
		records = append(records, *r)
	}
	must(t, found.Close())
	return records, report
}

func prepare(t *testing.T, query Query) *Search {
	t.Helper()
	if query.IDs == nil {
		query.IDs = []string{id}
	}
	search, err := New(query)
	must(t, err)
	return search
}

func wantNoProblems(t *testing.T, report Report) {
	t.Helper()
	if len(report.Problems) > 0 {
		t.Errorf("problems: %v", report.Problems)
	}
}

func places(records []record.Record) string {
	var all []string
	for _, r := range records {
		all = append(all, fmt.Sprintf("%s:%d", filepath.Base(r.Source), r.Line))
	}
	return strings.Join(all, " ")
}

func wantPlaces(t *testing.T, records []record.Record, want string) {
	t.Helper()
	if got := places(records); got != want {
		t.Errorf("found %q, want %q", got, want)
	}
}

func wantSummary(t *testing.T, report Report, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(Summary(&report), part) {
			t.Errorf("the summary %q lacks %q", Summary(&report), part)
		}
	}
}
