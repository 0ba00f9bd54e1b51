package index

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// BlockSize is the least that a search can skip.
const BlockSize = 1 << 20

// A Writer changes an index. There is one at a time, and searches never wait for it.
type Writer struct {
	dir  string
	lock *flock.Flock
}

// OpenWriter makes dir if need be. If another Writer has it, OpenWriter calls
// waiting, and waits.
func OpenWriter(ctx context.Context, dir string, waiting func()) (*Writer, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, cannotWrite(dir, err)
	}
	w := &Writer{dir, flock.New(filepath.Join(dir, "corrid.lock"))}
	locked, err := w.lock.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = w.lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return nil, cannotWrite(dir, err)
	}
	drafts, _ := filesIn(dir, draftSuffix) // of a Writer that was killed; they only take room
	for _, path := range drafts {
		_ = os.Remove(path)
	}
	return w, nil
}

// Close lets the next Writer in.
func (w *Writer) Close() { _ = w.lock.Unlock() } // as ending the program does

func cannotWrite(dir string, err error) error {
	return fmt.Errorf("cannot write the index in %s (CORRID_INDEX_DIR names another place): %w", dir, err)
}

// A Result says what an update did.
type Result struct {
	// Indexed and Unchanged count files, and Small those that are as quick to scan.
	Indexed, Unchanged, Small int
	// Read is how much text was new.
	Read int64
	// Problems are those of the files that were left out, and so will be scanned.
	Problems []source.Problem
}

// Update brings the entries of logs up to date, cutting new text into blocks of
// blockSize. It fails if it cannot write or ctx is done, and keeps the entries
// that it has finished.
func (w *Writer) Update(ctx context.Context, logs *files.Source, blockSize int) (Result, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	u := &update{dir: w.dir, ctx: ctx, fail: fail, cutters: sync.Pool{New: func() any { return newCutter(blockSize) }}}
	report := logs.ReadLarge(ctx, source.Want{}, func(*source.Stream) error {
		u.small.Add(1)
		return nil
	}, u.file)
	u.working.Lock() // Read may return first, and there are drafts to remove
	defer u.working.Unlock()
	return Result{int(u.indexed.Load()), int(u.unchanged.Load()), int(u.small.Load()), u.read.Load(), report.Problems}, context.Cause(ctx)
}

// An update is one call of [Writer.Update].
type update struct {
	dir     string
	ctx     context.Context
	fail    func(error)
	cutters sync.Pool
	working sync.RWMutex

	indexed, unchanged, small, read atomic.Int64
}

func (u *update) file(file *files.Opened) error {
	u.working.RLock()
	defer u.working.RUnlock()
	if u.ctx.Err() != nil || strings.HasSuffix(file.Name, entrySuffix) || strings.HasSuffix(file.Name, draftSuffix) {
		return nil
	}
	now, err := stampOf(file.Handle)
	if err != nil {
		return err
	}
	if file.Size == 0 {
		u.small.Add(1)
		return nil
	}
	old, err := openEntry(entryPath(u.dir, now))
	if err == nil {
		defer old.close()
	}
	if err == nil && (old.Plain != file.Plain || old.verify() != nil) {
		old.close()
		old = nil
	}
	m := &manifest{Stamp: now, Plain: file.Plain}
	if m.Path, err = filepath.Abs(file.Name); err != nil {
		return err
	}
	if old != nil && old.Stamp == now && old.Path == m.Path {
		u.unchanged.Add(1)
		return nil
	}
	now.settle()
	return u.write(m, file, old)
}

// write makes the entry for m, with what still holds of old, which may be nil.
func (u *update) write(m *manifest, file *files.Opened, old *entry) error {
	out, err := newDraft(u.dir)
	if err != nil {
		u.fail(cannotWrite(u.dir, err))
		return nil
	}
	defer out.discard()
	holds := old != nil && old.isStartOf(file.Handle, m.Stamp)
	hasNew := !holds || m.Stamp.Size > old.Stamp.Size
	if holds {
		if m.Texts, m.Sum = old.Texts, old.Sum; hasNew {
			m.Texts[0].dropOpenEnd()
		}
		for _, t := range m.Texts {
			for i := range t.Tables {
				t.Tables[i] = out.copyTable(t.Tables[i], old)
			}
		}
	}
	if old != nil {
		old.close() // Windows replaces no open file
	}
	count := &u.unchanged
	if hasNew {
		count = &u.indexed
		if whole, err := u.readNew(m, file, out); out.err == nil && (!whole || err != nil) {
			return err
		}
	}
	if err := out.commit(m, entryPath(u.dir, m.Stamp)); err != nil {
		u.fail(cannotWrite(u.dir, err))
		return nil
	}
	count.Add(1)
	return nil
}

// readNew adds the text that m lacks, and reports whether m then describes the file.
func (u *update) readNew(m *manifest, file *files.Opened, out *draft) (whole bool, err error) {
	if !m.Plain { // the sum comes first, so that it does not vouch for a rewrite after it
		if m.Sum, err = checksum(file.Handle, m.Stamp.Size); err != nil {
			return false, err
		}
	}
	c, _ := u.cutters.Get().(*cutter)
	defer u.cutters.Put(c)
	whole, err = file.Read(func(stream *source.Stream) error {
		size := m.Stamp.Size
		if !m.Plain {
			size = source.Unknown
		}
		if !m.Plain || len(m.Texts) == 0 {
			m.Texts = append(m.Texts, text{})
		}
		t := &m.Texts[len(m.Texts)-1]
		from := t.end().End
		err := c.extend(u.ctx, t, stream, size, out)
		u.read.Add(t.end().End - from)
		return err
	})
	if m.Plain {
		m.Sum = m.Texts[0].end().Sum
		return whole && m.Texts[0].end().End == m.Stamp.Size, err
	}
	return whole && file.Size == m.Stamp.Size, err
}
