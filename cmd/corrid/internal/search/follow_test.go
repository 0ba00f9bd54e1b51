package search

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/follow"
)

// A watch drives a follower by a clock of its own, so that no test waits.
type watch struct {
	*follower
	t   *testing.T
	now time.Time
}

func newWatch(t *testing.T, query Query, paths ...string) *watch {
	w := &watch{prepare(t, query).newFollower(follow.New(paths, nil)), t, time.Now()}
	t.Cleanup(w.watcher.Close)
	return w
}

// expect polls for a while, and compares the messages and details that are shown.
func (w *watch) expect(while time.Duration, want string) {
	w.t.Helper()
	var shown []string
	for end := w.now.Add(while); w.now.Before(end); w.now = w.now.Add(pollInterval) {
		must(w.t, w.poll(w.t.Context(), w.now, false, func(update Update) error {
			for r := range update.Records {
				shown = append(shown, strings.Join(append([]string{r.Message}, r.Detail...), "+"))
			}
			for _, problem := range update.Problems {
				shown = append(shown, "problem in "+filepath.Base(problem.Path))
			}
			return nil
		}))
	}
	if got := strings.Join(shown, ", "); got != want {
		w.t.Errorf("shown %q, want %q", got, want)
	}
}

const (
	once   = pollInterval
	awhile = 2 * time.Second
)

func TestFollowSurvivesRename(t *testing.T) {
	for _, followed := range []string{"a.log", "."} {
		dir := logs(t, "a.log", entry(2, "second")+entry(1, "first"))
		path := filepath.Join(dir, "a.log")
		w := newWatch(t, Query{}, filepath.Join(dir, followed))
		w.expect(once, "first, second")

		appendTo(t, path, entry(3, "before the rename"))
		must(t, os.Rename(path, path+".1"))
		w.expect(awhile, "before the rename")
		appendTo(t, path+".1", entry(4, "slow to reopen"))
		appendTo(t, path, entry(5, "reopened"))
		w.expect(awhile, "slow to reopen, reopened")

		must(t, os.Remove(path+".1"))
		if w.expect(time.Minute+awhile, ""); len(w.tails) != 1 {
			t.Errorf("%d files are open, want 1", len(w.tails))
		}
	}
}

func TestFollowSurvivesTruncation(t *testing.T) {
	path := filepath.Join(logs(t, "a.log", entry(1, "a long first message")), "a.log")
	w := newWatch(t, Query{}, path)
	w.expect(once, "a long first message")
	for _, message := range []string{"shorter", "longer than anything that was there before"} {
		must(t, os.WriteFile(path, []byte(entry(2, message)), 0o600))
		w.expect(awhile, message)
	}
}

func TestFollowReadsNewFilesButNotCopies(t *testing.T) {
	dir := logs(t, "a.log", entry(1, "first"))
	w := newWatch(t, Query{}, dir)
	w.expect(once, "first")

	appendTo(t, filepath.Join(dir, "a.log.1"), entry(1, "first")+entry(2, "only in the copy"))
	must(t, os.Truncate(filepath.Join(dir, "a.log"), 0))
	appendTo(t, filepath.Join(dir, "new", "b.log"), entry(3, "new"))
	w.expect(awhile, "only in the copy, new")

	archive := gzipped(t, entry(1, "first")+entry(2, "only in the copy")+entry(4, "archived"))
	appendTo(t, filepath.Join(dir, "a.log.2.gz"), archive[:30])
	w.expect(once, "")
	appendTo(t, filepath.Join(dir, "a.log.2.gz"), archive[30:])
	w.expect(awhile, "archived")
}

func TestFollowWaitsForTheRestOfARecord(t *testing.T) {
	path := filepath.Join(logs(t, "a.log", ""), "a.log")
	w := newWatch(t, Query{}, path)
	w.expect(once, "")

	appendTo(t, path, "ERROR failed order-1")
	w.expect(awhile, "")
	appendTo(t, path, "2\n")
	w.expect(once, "")
	appendTo(t, path, "\tat a\n")
	w.expect(awhile, "failed order-12+\tat a")
	appendTo(t, path, "\tat b\n")
	w.expect(awhile, "(continued)+\tat b")

	appendTo(t, path, "2026-03-01T12:00:00Z stdout P order-12 is\n")
	w.expect(awhile, "")
	appendTo(t, path, "2026-03-01T12:00:00Z stdout F  whole\n")
	w.expect(awhile, "order-12 is whole")

	appendTo(t, path, "INFO order-12 never ends its line")
	w.expect(linePatience+awhile, "order-12 never ends its line")
	appendTo(t, path, "\n")
	if w.expect(awhile, ""); w.report.Hits != 3 {
		t.Errorf("%d hits, want 3", w.report.Hits)
	}
}

func TestFollowShowsContextThatComesLater(t *testing.T) {
	path := filepath.Join(logs(t, "a.log", entry(1, "hit")), "a.log")
	w := newWatch(t, Query{After: 1}, path)
	w.expect(once, "hit")
	appendTo(t, path, "INFO context\nINFO too far\n"+entry(2, "again")+entry(2, "again"))
	if w.expect(awhile, "context, again, again"); w.report.Hits != 3 {
		t.Errorf("%d hits, want 3", w.report.Hits)
	}
}

func TestFollowCountsAHitThatIsAlsoContext(t *testing.T) {
	path := filepath.Join(logs(t, "a.log", entry(1, "first")), "a.log")
	w := newWatch(t, Query{After: 1}, path)
	w.expect(once, "first")
	appendTo(t, path, entry(2, "second"))
	if w.expect(awhile, "second"); w.report.Hits != 2 {
		t.Errorf("%d hits, want 2", w.report.Hits)
	}
}

func TestFollowNamesAProblemOnceAndGoesOn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.log")
	w := newWatch(t, Query{}, path)
	w.expect(awhile, "problem in a.log")
	appendTo(t, path, entry(1, "there now"))
	w.expect(awhile, "there now")
}

func TestFollowShowsAPipeAsItGoesAndEndsWithIt(t *testing.T) {
	reader, writer := io.Pipe()
	go func() { _, _ = io.WriteString(writer, entry(1, "first")) }()
	report, err := prepare(t, Query{}).Follow(t.Context(), follow.New([]string{"-"}, reader), func(update Update) error {
		for r := range update.Records {
			if r.Message == "first" {
				_, _ = io.WriteString(writer, "the last has no line end "+id)
				return writer.Close()
			}
		}
		return nil
	})
	if err != nil || report.Hits != 2 {
		t.Errorf("%d hits, %v; want 2", report.Hits, err)
	}
}

func TestFollowHoldsNothingBackWhenItIsInterrupted(t *testing.T) {
	path := filepath.Join(logs(t, "a.log", ""), "a.log")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err := prepare(t, Query{}).Follow(ctx, follow.New([]string{path}, nil), func(Update) error {
		if ctx.Err() == nil {
			appendTo(t, path, id)
			cancel()
		}
		return nil
	})
	if err != nil || report.Hits != 1 {
		t.Errorf("%d hits, %v; want 1", report.Hits, err)
	}
}

func TestFollowSaysWhenItWasInterruptedBeforeTheEndOfAFile(t *testing.T) {
	dir := logs(t, "long.gz", gzipped(t, strings.Repeat("a\n", 1<<20)+entry(1, "")), "short.log", entry(2, ""))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	report, err := prepare(t, Query{}).Follow(ctx, follow.New([]string{dir}, nil), func(Update) error { return nil })
	must(t, err)
	if wantSummary(t, report, "1 record in", "long.gz: interrupted before its end"); len(report.Problems) != 1 {
		t.Errorf("problems: %v", report.Problems)
	}
}
