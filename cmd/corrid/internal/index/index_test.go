package index

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

func request(n int) string { return fmt.Sprintf("req-%08x", n) }

// requests returns a record for each, a minute apart.
func requests(from, to int) string {
	var out strings.Builder
	for n := from; n < to; n++ {
		out.WriteString(formats[0](minute(n).Format(time.RFC3339), request(n), ""))
	}
	return out.String()
}

func minute(n int) time.Time { return noon.Add(time.Duration(n) * time.Minute) }

func (s site) wantSkipped(report search.Report, least, most int64) {
	s.Helper()
	if share := 100 * report.Skipped / report.Bytes; report.Hits < 1 || share < least || share > most {
		s.Errorf("want a hit and %d to %d%% skipped: %s", least, most, view.Summary(&report))
	}
}

func (s site) find(n int) search.Report { return s.grep(search.Query{IDs: []string{request(n)}}) }

func (s site) wantState(want State) {
	s.Helper()
	if all, err := List(s.dir); err != nil || len(all) != 1 || all[0].State != want {
		s.Errorf("want %s: %+v, %v", want, all, err)
	}
}

func TestAnEntryFollowsItsFile(t *testing.T) {
	s := newSite(t)
	path := filepath.Join(s.logs, "app.log")
	write(t, path, requests(0, 1000))
	s.update()
	s.wantState(Current)
	s.wantSkipped(s.find(500), 95, 99)

	appendTo(t, path, requests(1000, 1100))
	s.wantState(Grown)
	s.wantSkipped(s.find(1050), 0, 0)
	if result := s.update(); result.Read > int64(len(requests(1000, 1100))+2*testBlock) {
		t.Errorf("after an append: %+v", result)
	}
	s.wantSkipped(s.find(1050), 95, 99)

	must(t, os.Rename(path, path+".1"))
	s.wantState(Renamed)
	s.wantSkipped(s.find(500), 0, 0)
	if result := s.update(); result.Unchanged != 1 || result.Read != 0 {
		t.Errorf("after a rename: %+v", result)
	}
	s.wantSkipped(s.find(500), 95, 99)

	info, err := os.Stat(path + ".1")
	must(t, err)
	write(t, path+".1", strings.Replace(requests(0, 1100), request(500), request(5000), 1))
	must(t, os.Chtimes(path+".1", info.ModTime(), info.ModTime()))
	s.wantState(Changed)
	s.wantSkipped(s.find(5000), 0, 0)

	s.update()
	w := s.writer()
	defer w.Close()
	for want := range 2 {
		if removed, err := w.Prune(); removed != want || err != nil {
			t.Errorf("pruned %d, want %d: %v", removed, want, err)
		}
		must(t, os.RemoveAll(path+".1"))
	}
}

func TestPackedFilesAreSkipped(t *testing.T) {
	s := newSite(t)
	write(t, filepath.Join(s.logs, "a.gz"), gzipped(t, requests(0, 300)))
	write(t, filepath.Join(s.logs, "b.tar.gz"), gzipped(t, tarred(t, "a", requests(300, 600), "b", requests(600, 900))))
	write(t, filepath.Join(s.logs, "c.zip"), zipped(t, "a", requests(900, 1200), "b", requests(1200, 1500)))
	s.update()
	for n := 10; n < 1500; n += 300 {
		s.wantSkipped(s.find(n), 95, 99)
	}
	if report := s.find(9999); report.Sources != 5 || report.Skipped != report.Bytes {
		t.Error(view.Summary(&report))
	}
}

func TestAnUnusableEntryIsIgnoredWithANote(t *testing.T) {
	s := newSite(t)
	write(t, filepath.Join(s.logs, "app.log"), requests(0, 1000))
	s.update()
	path := s.entries()[0]
	good := read(t, path)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || strings.Contains(good, request(500)[4:]) {
		t.Errorf("the entry is not private: %v, %v", info.Mode(), err)
	}
	for _, c := range [][2]string{
		{"", "damaged"}, {good[:len(good)/2], "damaged"}, {strings.Repeat("x", len(good)/2) + good[len(good)/2:], "damaged"}, {good[:len(good)-1] + "\x01", "another version"},
	} {
		write(t, path, c[0])
		s.wantState(Unusable)
		if report := s.find(500); report.Hits != 1 || !strings.Contains(view.Summary(&report), c[1]) {
			t.Error(view.Summary(&report))
		}
		s.update()
		s.wantState(Current)
	}
}

func TestAWriterWaitsForAnotherAndClearsUpAfterIt(t *testing.T) {
	s := newSite(t)
	first := s.writer()
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := OpenWriter(ctx, s.dir, cancel); err == nil {
		t.Error("two writers")
	}
	left := filepath.Join(s.dir, "1"+draftSuffix)
	write(t, left, "half an entry")
	first.Close()
	s.writer().Close()
	if _, err := os.Stat(left); err == nil {
		t.Error("the draft is still there")
	}
}

func TestAnEditInTheMiddleOfAFileThatGrowsIsFound(t *testing.T) {
	s := newSite(t)
	path, filler := filepath.Join(s.logs, "app.log"), strings.Repeat(requests(0, 100), 600)
	write(t, path, filler+requests(500, 501)+filler)
	update := func() {
		w := s.writer()
		defer w.Close()
		_, err := w.Update(t.Context(), s.files(), BlockSize)
		must(t, err)
	}
	update()
	write(t, path, filler+requests(5000, 5001)+filler+requests(0, 1))
	s.wantSkipped(s.find(5000), 0, 0)
	update()
	s.wantSkipped(s.find(5000), 70, 99)
}

// The entry in testdata is what the first release wrote for another file.
func TestAnEntryOfVersion1IsIgnoredAndThenRebuilt(t *testing.T) {
	s := newSite(t)
	path := filepath.Join(s.logs, "app.log")
	write(t, path, requests(0, 1000))
	now, err := stampAt(path)
	must(t, err)
	write(t, entryPath(s.dir, now), read(t, "testdata/version1"+entrySuffix))
	if report := s.find(500); report.Hits != 1 || !strings.Contains(view.Summary(&report), "another version") {
		t.Error(view.Summary(&report))
	}
	s.update()
	s.wantSkipped(s.find(500), 95, 99)
}
