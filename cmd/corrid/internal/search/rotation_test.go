package search

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// disturbed calls during just before the first stream of its files is read.
type disturbed struct {
	*files.Source
	during func()
}

func (d disturbed) Read(ctx context.Context, want source.Want, use func(*source.Stream) error) source.Report {
	return d.Source.Read(ctx, want, func(stream *source.Stream) error {
		if filepath.Base(stream.Name) == "0-first" {
			d.during()
		}
		return use(stream)
	})
}

func copyAndTruncate(t *testing.T, path, to string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(to, data, 0o600))
	must(t, os.Truncate(path, 0))
}

func compress(t *testing.T, path, to string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	appendTo(t, to, gzipped(t, string(data)))
	must(t, os.Remove(path))
}

func TestRotationDuringASearch(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))  // so that files are read in order
	padding := strings.Repeat("INFO other\n", 5_000) // so the files differ only in their middles
	for name, c := range map[string]struct {
		rotate func(log string)
		// named is the summary when the files are named one by one.
		named string
	}{
		"rename": {func(log string) {
			must(t, os.Rename(log+".1", log+".2"))
			must(t, os.Rename(log, log+".1"))
			appendTo(t, log, "new\n")
		}, "2 records"},
		"rename and compress": {func(log string) {
			compress(t, log+".1", log+".2.gz")
			must(t, os.Rename(log, log+".1"))
		}, "a.log.1: it was removed or replaced"},
		"copytruncate": {func(log string) {
			must(t, os.Rename(log+".1", log+".2"))
			copyAndTruncate(t, log, log+".1")
		}, "a.log: it was truncated"},
	} {
		// The rotation comes before the logs are read, and then after.
		for _, base := range []string{"a.log", "+a.log"} {
			dir := logs(t, "0-first", "a", base, padding+entry(2, "")+padding, base+".1", padding+entry(1, "")+padding)
			records, report := runOn(t, Query{}, disturbed{piped(nil, dir), func() { c.rotate(filepath.Join(dir, base)) }})
			if len(records) != 2 || records[0].Raw == records[1].Raw || len(report.Problems) > 0 {
				t.Errorf("%s of %s: found %s; %s", name, base, places(records), Summary(&report))
			}
		}
		dir := logs(t, "0-first", "a", "a.log", entry(2, ""), "a.log.1", entry(1, ""))
		log := filepath.Join(dir, "a.log")
		_, report := runOn(t, Query{}, disturbed{piped(nil, filepath.Join(dir, "0-first"), log, log+".1"), func() { c.rotate(log) }})
		wantSummary(t, report, c.named)
	}
}

func TestEachDoesNotCountACompressedRotationAgain(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	dir := logs(t, "+a.log", entry(1, ""), "0-first", "a")
	records, report := everyRecord(t, disturbed{piped(nil, dir), func() {
		appendTo(t, filepath.Join(dir, "+a.log"), entry(2, ""))
		compress(t, filepath.Join(dir, "+a.log"), filepath.Join(dir, "+a.log.1.gz"))
	}})
	wantPlaces(t, records, "+a.log:1 +a.log.1.gz:2 0-first:1")
	wantNoProblems(t, report)
}

func TestFollowFindsWhatRotationTookFromANamedFile(t *testing.T) {
	dir := logs(t, "a.log", entry(1, "first"), "a.log.1", entry(0, "rotated before"), "b.log", entry(0, "not named"))
	log := filepath.Join(dir, "a.log")
	w := newWatch(t, Query{}, log)
	w.expect(once, "first")

	appendTo(t, log, entry(2, "only in the copy"))
	compress(t, log+".1", log+".2.gz")
	copyAndTruncate(t, log, log+".1")
	appendTo(t, log, entry(3, "after"))
	w.expect(awhile, "only in the copy, after")

	for i, message := range []string{"one", "two"} { // both between two looks
		must(t, os.Rename(log, fmt.Sprintf("%s-2026030%d", log, i)))
		appendTo(t, log, entry(4+i, message))
	}
	w.expect(awhile, "one, two")
}

func TestFollowLeavesAloneAFileWithALikeName(t *testing.T) {
	dir := logs(t, "worker.log", entry(1, "first"))
	w := newWatch(t, Query{}, filepath.Join(dir, "worker.log"))
	w.expect(once, "first")
	appendTo(t, filepath.Join(dir, "worker-2.log"), entry(2, "another worker's"))
	w.expect(awhile, "")
}

func TestFollowKnowsARotationByItsContent(t *testing.T) {
	for name, rotated := range map[string]string{
		"app-out.log": "app-out__2026-03-01_00-00-00.log.gz", "app.log": "app-03-01-2026-1.log.gz",
		"current": "@4000000069a42a4a0a1b2c3d.s", "shop.log": "shop-2026-03-01-1.log.gz",
	} {
		for _, followed := range []string{name, "."} {
			dir := logs(t, name, entry(1, "first"))
			w := newWatch(t, Query{}, filepath.Join(dir, followed))
			w.expect(once, "first")
			copyAndTruncate(t, filepath.Join(dir, name), filepath.Join(t.TempDir(), "x"))
			appendTo(t, filepath.Join(dir, rotated), gzipped(t, entry(1, "first")+entry(2, "late")))
			w.expect(awhile, "late")
		}
	}
}

func TestFollowShowsAHeldRecordThoughItsFileIsTruncated(t *testing.T) {
	log := filepath.Join(logs(t, "a.log", ""), "a.log")
	w := newWatch(t, Query{}, log)
	w.expect(once, "")
	appendTo(t, log, entry(1, "held"))
	w.expect(once, "")
	must(t, os.Truncate(log, 0))
	w.expect(awhile, "held")
}

func TestFollowReadsATableAsItGrows(t *testing.T) {
	log := filepath.Join(logs(t, "a.csv", "time,message,id\n"), "a.csv")
	w := newWatch(t, Query{}, log)
	w.expect(once, "")
	appendTo(t, log, "2026-03-01T12:00:00Z,\"a "+id+"\n")
	w.expect(awhile, "")
	appendTo(t, log, "b\",1\n")
	w.expect(awhile, "a "+id+"\nb")
}

func TestFollowComesRoundToEveryQuietFile(t *testing.T) {
	var files []string
	for i := range 1200 {
		files = append(files, fmt.Sprintf("%d.log", i), "")
	}
	dir := logs(t, files...)
	must(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Hour)))
	w := newWatch(t, Query{}, dir)
	w.expect(once, "")
	for i, name := range []string{"0.log", "500.log", "999.log"} {
		appendTo(t, filepath.Join(dir, name), entry(i, "x"))
	}
	w.expect(awhile, "x, x, x")
}
