// Package follow watches files and pipes for new text.
package follow

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/disk"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/unpack"
)

const (
	// forgetAfter is how long a file that was renamed away or deleted is still read
	// after its last write. A logger may be slow to reopen.
	forgetAfter = time.Minute
	// A file that changed within busyFor is checked at each look. Of the quiet
	// ones, and of the directories, each look checks the next quietPerLook.
	busyFor      = 30 * time.Second
	quietPerLook = 400
	// walkEvery finds what no directory's time shows, such as a new mount.
	walkEvery = 30 * time.Second
)

// A Watcher follows files as they grow, appear and are rotated. It polls,
// because change notifications miss network mounts and files behind symbolic
// links, which is where container logs are.
type Watcher struct {
	paths  []string
	stdin  io.Reader
	looked bool

	files []*followed
	known disk.Set[*followed]
	dirs  []disk.Dir
	// The files and directories that were checked last.
	fileTurn, dirTurn int

	walkedAt time.Time
	// stale means that the paths must be walked again.
	stale     bool
	special   []string
	rotations rotations
}

// New returns a Watcher on the logs under paths, of which [source.Stdin] means stdin.
func New(paths []string, stdin io.Reader) *Watcher { return &Watcher{paths: paths, stdin: stdin} }

// A Look is what has changed since the look before.
type Look struct {
	// Tails have grown or ended.
	Tails []*Tail
	// Opened counts the new files and pipes.
	Opened int
	// Report may repeat a problem that an earlier look had.
	source.Report
}

// A looker is one call of [Watcher.Look].
type looker struct {
	*Watcher
	Look
	ctx  context.Context
	now  time.Time
	last bool
	use  func(*source.Stream) error
}

// Look finds what is new at the time now. It passes each stream of a new or
// changed archive to use, from its start. The last look
// checks every file and waits for no archive.
func (w *Watcher) Look(ctx context.Context, now time.Time, last bool, use func(*source.Stream) error) Look {
	l := looker{Watcher: w, ctx: ctx, now: now, last: last, use: use}
	w.fileTurn += quietPerLook
	for i, f := range w.files {
		if last || f.pipe != nil || now.Sub(f.busyAt) < busyFor || (i+w.fileTurn)%len(w.files) < quietPerLook {
			l.check(f)
		}
	}
	if w.stale || last || now.Sub(w.walkedAt) >= walkEvery || w.dirsChanged() {
		l.discover()
	}
	w.looked, l.Special = true, w.special
	return l.Look
}

func (w *Watcher) dirsChanged() bool {
	for range min(quietPerLook, len(w.dirs)) {
		w.dirTurn = (w.dirTurn + 1) % len(w.dirs)
		// One that had just changed when it was listed is listed again once it has settled.
		if d := w.dirs[w.dirTurn]; d.Differs() || d.Recent && (len(w.files) <= quietPerLook || !disk.IsRecent(d.Info.ModTime())) {
			return true
		}
	}
	return false
}

func (l *looker) check(f *followed) {
	before := f.tail
	if before.Ended {
		return
	}
	changed, err := f.measure(l.now)
	if err != nil {
		l.fail(f.tail.Name, err)
	}
	if changed && l.looked {
		f.busyAt = l.now
	}
	if f.tail != before {
		l.Tails, l.stale = append(l.Tails, before), true
		l.rotations.rotated(f.file.Path)
	}
	switch {
	case !f.packed && changed:
		l.Tails = append(l.Tails, f.tail)
	case f.packed && !f.unpacked && (!l.looked || l.last || l.now.Sub(f.tail.ChangedAt) >= archivePatience):
		l.unpack(f)
	}
}

func (l *looker) unpack(f *followed) {
	f.unpacked = true
	whole := io.NewSectionReader(f.handle, 0, f.tail.Size)
	err := unpack.Read(l.ctx, unpack.Packed{Name: f.tail.Name, Written: f.tail.Written, Data: whole, File: whole}, func(stream *source.Stream) error {
		stream.Late = l.looked
		return l.use(stream)
	}, func(problem source.Problem) { l.fail(problem.Path, problem.Err) })
	if err != nil {
		l.fail(f.tail.Name, err)
	}
}

func (l *looker) fail(path string, err error) {
	l.Problems = append(l.Problems, source.Problem{Path: path, Err: err})
}

// discover opens each new file and closes those long gone. Files are known by
// identity, so one that is renamed is not read again.
func (l *looker) discover() {
	found := disk.Walk(l.paths)
	l.stale, l.walkedAt, l.special, l.dirs = false, l.now, found.Special, found.Dirs
	for _, problem := range found.Problems {
		if missing := errors.Is(problem, fs.ErrNotExist); missing {
			if l.dirs = append(l.dirs, disk.DirAt(filepath.Dir(problem.Path))); l.looked {
				continue // as a file is for a moment, in the middle of a rotation
			}
		}
		l.Problems = append(l.Problems, problem)
	}
	for _, f := range found.Files {
		if l.follow(f) && l.looked {
			l.rotations.rotated(f.Path)
		}
		if f.Regular && (f.Named || f.Linked) {
			l.rotations.watch(f.Path)
		}
	}
	siblings, dirs, pending := l.rotations.list(&l.known)
	for _, f := range siblings {
		l.follow(f)
	}
	l.dirs, l.stale = append(l.dirs, dirs...), l.stale || pending
	l.forget()
}

// follow opens a file unless it is open, and reports whether it did.
func (l *looker) follow(listed disk.File) (opened bool) {
	if !listed.Regular && l.looked {
		return false
	}
	if listed.Regular {
		if f, ok := l.known.Get(listed.Info); ok {
			f.listedAt, f.file.Path, f.tail.Name = l.now, listed.Path, listed.Path
			return false
		}
	}
	f, err := l.open(l.ctx, listed)
	switch {
	case errors.Is(err, fs.ErrNotExist) && listed.Regular:
		l.stale = true
		return false
	case err != nil:
		l.fail(listed.Path, err)
		return false
	case listed.Regular && !os.SameFile(f.file.Info, listed.Info): // it was rotated since it was listed
		l.stale = true
		if _, ok := l.known.Get(f.file.Info); ok {
			f.close()
			return false
		}
	}
	if f.listedAt = l.now; listed.Regular {
		l.known.Put(f.file.Info, f)
	}
	l.files = append(l.files, f)
	l.Opened++
	l.check(f)
	return true
}

func (l *looker) forget() {
	l.files = slices.DeleteFunc(l.files, func(f *followed) bool {
		if f.pipe != nil || l.now.Sub(f.listedAt) < forgetAfter || l.now.Sub(f.tail.ChangedAt) < forgetAfter {
			return false
		}
		f.close()
		l.known.Remove(f.file.Info)
		if f.tail.Ended = true; !f.packed {
			l.Tails = append(l.Tails, f.tail)
		}
		return true
	})
}

// Ended reports whether every path is a pipe that has been read to its end.
func (w *Watcher) Ended() bool {
	return !slices.ContainsFunc(w.files, func(f *followed) bool { return !f.tail.Ended }) &&
		len(w.files) == len(slices.Compact(slices.Sorted(slices.Values(w.paths))))
}

// Close closes the files.
func (w *Watcher) Close() {
	for _, f := range w.files {
		f.close()
	}
}
