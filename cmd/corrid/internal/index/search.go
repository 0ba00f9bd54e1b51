package index

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// Use returns logs as a source that skips what the index in dir rules out.
func Use(dir string, logs *files.Source) source.Source {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return logs
	}
	return &indexed{logs, dir}
}

type indexed struct {
	*files.Source
	dir string
}

// Read implements [source.Source].
func (x *indexed) Read(ctx context.Context, want source.Want, use func(*source.Stream) error) source.Report {
	need, ok := newNeed(want)
	if !ok {
		return x.Source.Read(ctx, want, use)
	}
	s := &lookup{dir: x.dir, need: need, use: use}
	report := x.ReadLarge(ctx, want, use, s.read)
	s.mu.Lock()
	defer s.mu.Unlock()
	report.Unopened, report.UnopenedBytes = s.unopened, s.unopenedBytes
	if s.ignored > 0 {
		report.Warnings = append(report.Warnings, fmt.Errorf("the index of %d file(s) was ignored (corrid index makes it anew): %w", s.ignored, s.reason))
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

func (s *lookup) read(file *files.Opened) error {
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
func (s *lookup) gapsIn(file *files.Opened) ([]textGaps, error) {
	now, err := stampOf(file.Handle)
	if err != nil {
		return nil, err
	}
	e, err := openEntry(entryPath(s.dir, now))
	if err != nil {
		return nil, err
	}
	defer e.close()
	if e.Stamp != now || e.Plain != file.Plain { // only reading all the old text could show that it is still there
		return nil, nil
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

// A need says which blocks to read: those with all the keys of some phrase.
type need struct {
	phrases [][]key
	// keys are those of all the phrases, sorted.
	keys []key
}

// newNeed also reports whether an index can rule anything out.
func newNeed(want source.Want) (n need, ok bool) {
	for _, text := range want.Phrases {
		keys := keysOf(text)
		if len(keys) == 0 || !want.Whole {
			return n, false
		}
		n.phrases, n.keys = append(n.phrases, keys), append(n.keys, keys...)
	}
	slices.Sort(n.keys)
	n.keys = slices.Compact(n.keys)
	return n, len(n.phrases) > 0
}

// blocks reports for each block of t whether it is needed.
func (n *need) blocks(e *entry, t *text) ([]bool, error) {
	needed := make([]bool, 0, len(t.Blocks))
	for _, table := range t.Tables {
		found, err := table.lookUp(e.file, n.keys)
		if err != nil {
			return nil, err
		}
		var mayHave uint64 // a bit for each block
		for _, keys := range n.phrases {
			withAll := ^uint64(0)
			for _, k := range keys {
				i, _ := slices.BinarySearch(n.keys, k)
				withAll &= found[i]
			}
			mayHave |= withAll
		}
		for i, b := range t.Blocks[len(needed):][:table.Blocks] {
			needed = append(needed, b.Opaque || mayHave>>i&1 != 0)
		}
	}
	return needed, nil
}
