package index

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/testlogs"
)

// testBlock puts many edges of blocks, and of tables, in a small file.
const testBlock = 1000

var (
	must, appendTo          = testlogs.Must, testlogs.Append
	gzipped, tarred, zipped = testlogs.Gzip, testlogs.Tar, testlogs.Zip
)

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// A site is a directory of logs, and one for their index.
type site struct {
	*testing.T
	logs, dir string
}

func newSite(t *testing.T) site { return site{t, t.TempDir(), t.TempDir()} }

func (s site) files() *files.Source { return files.New([]string{s.logs}, nil) }

func (s site) writer() *Writer {
	s.Helper()
	w, err := OpenWriter(s.Context(), s.dir, func() { s.Error("the index is locked") })
	must(s, err)
	return w
}

func (s site) update() Result {
	s.Helper()
	w := s.writer()
	defer w.Close()
	result, err := w.Update(s.Context(), s.files(), testBlock)
	must(s, err)
	return result
}

func (s site) entries() []string {
	s.Helper()
	paths, err := filesIn(s.dir, entrySuffix)
	must(s, err)
	return paths
}

// same checks that find gives with the index what it gives without.
func (s site) same(what any, find func(source.Source) ([]string, search.Report)) search.Report {
	s.Helper()
	want, full := find(s.files())
	got, report := find(Use(s.dir, s.files()))
	want, got = append(want, fmt.Sprint(full.Problems)), append(got, fmt.Sprint(report.Problems))
	if a, b := strings.Join(got, "\n"), strings.Join(want, "\n"); a != b {
		s.Fatalf("%+v: with the index, %d lines:\n%.3000s\nwithout, %d:\n%.3000s", what, len(got), a, len(want), b)
	}
	return report
}

func (s site) grep(q search.Query) search.Report {
	s.Helper()
	prepared, err := search.New(q)
	must(s, err)
	return s.same(q, func(logs source.Source) (all []string, report search.Report) {
		records, report, err := prepared.Run(s.Context(), logs)
		must(s, err)
		for r := range records.All {
			all = append(all, fmt.Sprint(r.Source, ":", r.Line, r.Context, r.SortTime(), r.Raw))
		}
		must(s, records.Close())
		return all, report
	})
}
