package index

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// Use returns files as a source that skips what the index in dir rules out. The
// format is the one that they will be read with.
func Use(dir string, files *source.Files, format record.Options) source.Source {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return files
	}
	return &indexed{files, dir, format}
}

type indexed struct {
	*source.Files
	dir    string
	format record.Options
}

// Read implements [source.Source].
func (x *indexed) Read(ctx context.Context, want source.Want, use func(*source.Stream) error) source.Report {
	s := &lookup{dir: x.dir, need: newNeed(want, x.format), use: use}
	if !s.need.all() {
		want.Stored = s.read
	}
	report := x.Files.Read(ctx, want, use)
	s.mu.Lock()
	defer s.mu.Unlock()
	report.Unopened, report.UnopenedBytes = s.unopened, s.unopenedBytes
	if s.ignored > 0 {
		report.Note = fmt.Sprintf("the index of %d file(s) was ignored (corrid index makes it anew): %v", s.ignored, s.reason)
	}
	return report
}

// A lookup is one reading of the files.
type lookup struct {
	dir  string
	need need
	use  func(*source.Stream) error

	mu                sync.Mutex
	unopened, ignored int
	unopenedBytes     int64
	reason            error
}

func (s *lookup) read(file *source.Stored) error {
	gaps, err := s.gapsIn(file)
	unopened := !file.Plain && len(gaps) > 0 && !slices.ContainsFunc(gaps, func(g textGaps) bool { return !g.whole })
	s.mu.Lock()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.ignored, s.reason = s.ignored+1, err
	}
	for i := 0; unopened && i < len(gaps); i++ {
		s.unopened, s.unopenedBytes = s.unopened+1, s.unopenedBytes+gaps[i].size
	}
	if s.mu.Unlock(); unopened {
		return nil
	}
	_, err = file.Read(func(stream *source.Stream) error {
		if len(gaps) > 0 {
			stream.Gaps, gaps = gaps[0].usableBy(stream), gaps[1:]
		}
		return s.use(stream)
	})
	return err
}

// gapsIn returns what can be skipped in each of the file's texts, or nothing.
func (s *lookup) gapsIn(file *source.Stored) ([]textGaps, error) {
	now, err := stampOf(file.Handle)
	if err != nil {
		return nil, err
	}
	e, err := openEntry(entryPath(s.dir, now))
	if err != nil {
		return nil, err
	}
	defer e.close()
	switch state := e.compare(file.Handle, now); {
	case state == Changed || e.Plain != file.Plain:
		return nil, nil
	case state == Grown:
		e.Texts[0].dropOpenEnd()
	}
	gaps := make([]textGaps, len(e.Texts))
	for i := range e.Texts {
		needed, err := s.need.blocks(e, &e.Texts[i])
		if err != nil {
			return nil, err
		}
		gaps[i] = gapsBetween(e.Texts[i].Blocks, needed)
	}
	return gaps, nil
}

// textGaps are the gaps in a text of some size, which may be the whole of it.
type textGaps struct {
	gaps  []source.Gap
	size  int64
	whole bool
}

func gapsBetween(blocks []block, needed []bool) textGaps {
	g := textGaps{whole: !slices.Contains(needed, true)}
	for i, b := range blocks {
		if !needed[i] {
			if i == 0 || needed[i-1] {
				g.gaps = append(g.gaps, source.Gap{From: g.size})
			}
			gap := &g.gaps[len(g.gaps)-1]
			gap.To, gap.Line, gap.LineStart = b.End, b.Lines+1, b.LineStart
		}
		g.size = b.End
	}
	return g
}

// usableBy returns [source.Stream.Gaps].
func (g textGaps) usableBy(stream *source.Stream) []source.Gap {
	return slices.DeleteFunc(g.gaps, func(gap source.Gap) bool {
		// The entry may be newer than the stream's size.
		return gap.To > stream.Size || stream.InOrder() && gap.To < g.size
	})
}

// A need says which blocks to read: those with one of phrases and a record in
// times, and those with one of also.
type need struct {
	phrases, also phrases
	times         span
	// keys are those of all the phrases, sorted.
	keys []key
}

// phrases has the keys of each phrase. One that has none may be anywhere.
type phrases [][]key

func (p phrases) anywhere() bool {
	return slices.ContainsFunc(p, func(keys []key) bool { return len(keys) == 0 })
}

// anotherZone is more than a time can move when it is read in another zone.
const anotherZone = 48 * time.Hour

func newNeed(want source.Want, format record.Options) need {
	n := need{times: always}
	keysOfAll := func(texts []string) (p phrases) {
		for _, text := range texts {
			var keys []key
			if want.Whole {
				keys = keysOf(text)
			}
			p, n.keys = append(p, keys), append(n.keys, keys...)
		}
		return p
	}
	n.phrases, n.also = keysOfAll(want.Phrases), keysOfAll(want.Also)
	if len(n.phrases) == 0 || n.phrases.anywhere() {
		n.phrases = phrases{nil}
	}
	slices.Sort(n.keys)
	n.keys = slices.Compact(n.keys)

	// The index has the times that records have with no options.
	var slack time.Duration
	if format.Zone.String() != "UTC" {
		slack = anotherZone
	}
	if format.Keys == (record.Keys{}) && format.DateOrder == 0 {
		if !want.Since.IsZero() {
			n.times.From = want.Since.Add(-slack).Unix()
		}
		if !want.Until.IsZero() {
			n.times.To = want.Until.Add(slack).Unix()
		}
	}
	return n
}

// all reports whether an index can rule nothing out.
func (n *need) all() bool { return n.phrases.anywhere() && n.times == always || n.also.anywhere() }

// blocks reports for each block of t whether it is needed.
func (n *need) blocks(e *entry, t *text) ([]bool, error) {
	needed := make([]bool, 0, len(t.Blocks))
	var open []block // those with a record that may be in the next block
	for _, table := range t.Tables {
		found, err := table.lookUp(e.file, n.keys)
		if err != nil {
			return nil, err
		}
		mayHave, mayHaveAlso := n.withOneOf(n.phrases, found), n.withOneOf(n.also, found)
		for i, b := range t.Blocks[len(needed):][:table.Blocks] {
			open = append(open, b)
			inTime := slices.ContainsFunc(open, func(o block) bool { return o.Times.overlaps(n.times) })
			open = slices.DeleteFunc(open, func(o block) bool { return o.Reach <= b.End })
			needed = append(needed, (b.Opaque || mayHave>>i&1 != 0) && inTime ||
				b.Opaque && len(n.also) > 0 || mayHaveAlso>>i&1 != 0)
		}
	}
	// A phrase may be in a later block than the start of its record, which is what a reader of all records goes by.
	for i := 0; len(n.also) > 0 && i < len(needed); i++ {
		for j := i + 1; j < len(needed) && t.Blocks[j-1].End < t.Blocks[i].Reach && !needed[i]; j++ {
			needed[i] = needed[j]
		}
	}
	return needed, nil
}

// withOneOf returns a bit for each block that has all the keys of some phrase.
func (n *need) withOneOf(p phrases, found []uint64) (blocks uint64) {
	for _, keys := range p {
		withAll := ^uint64(0)
		for _, k := range keys {
			i, _ := slices.BinarySearch(n.keys, k)
			withAll &= found[i]
		}
		blocks |= withAll
	}
	return blocks
}
