package follow

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/disk"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/unpack"
)

// archivePatience is how long an archive must be quiet to count as written.
const archivePatience = time.Second

// A Tail is a stream that grows. Its Size is what it has so far.
type Tail struct {
	source.Stream
	ChangedAt time.Time
	// Ended means that the text will grow no more. That of a file which was
	// truncated cannot be read either, and a new Tail takes its place.
	Ended bool
}

// A followed is one file or pipe that a Watcher has open.
type followed struct {
	file disk.File
	late bool
	tail *Tail
	// listedAt is when the file was last seen under the paths.
	listedAt time.Time
	// busyAt is when it was last seen to change.
	busyAt time.Time

	handle *os.File     // for a file
	pipe   *growingPipe // for a pipe

	// content is that of the tail.
	content disk.Content
	// packed marks a file that cannot be read on from the middle, and
	// unpacked that it has been read since it last changed.
	packed, unpacked bool
}

func (w *Watcher) open(ctx context.Context, file disk.File) (*followed, error) {
	f := &followed{file: file, late: w.looked}
	if !file.Regular {
		redirected, written := disk.Redirected(file.Path, w.stdin) // before reading moves its position
		f.pipe = newPipe(ctx, func(to io.Writer) error {
			return disk.ReadPipe(file.Path, w.stdin, func(pipe io.Reader) error {
				text, _ := unpack.Decode(pipe)
				head, _ := text.Peek(text.Buffered())
				if !unpack.IsPlain(file.Path, head) {
					return cmp.Or(unpack.Unreadable(file.Path, head), errors.New("an archive in a pipe cannot be followed; leave out --follow"))
				}
				_, err := io.Copy(to, text)
				return err
			})
		})
		window := source.NewWindow(f.pipe)
		f.tail = &Tail{Stream: source.Stream{Name: file.Path, Label: source.LabelOf(file.Path), Written: written, Text: window, Window: window}}
		f.tail.Reread = unpack.Packed{Name: file.Path, Written: written, File: redirected}.Rereader(ctx)
		return f, nil
	}
	var err error
	if f.handle, f.file.Info, err = disk.Open(file.Path); err != nil {
		return nil, err
	}
	f.restart()
	return f, nil
}

// restart begins a new tail, at the start of the file.
func (f *followed) restart() {
	f.tail = &Tail{Stream: source.Stream{Name: f.file.Path, Late: f.late}}
	f.tail.Text = guarded{f, f.tail}
	f.content = disk.Content{}
}

// measure brings the tail up to date, and reports whether it changed.
func (f *followed) measure(now time.Time) (changed bool, err error) {
	if f.pipe != nil {
		f.tail.Ended, err = f.pipe.Ended()
		size := f.tail.Window.Extend()
		if changed = size != f.tail.Size; changed {
			f.tail.Size, f.tail.ChangedAt = size, now
		}
		return changed || f.tail.Ended, err
	}
	info, err := f.handle.Stat()
	if err != nil || info.Size() == f.tail.Size && info.ModTime().Equal(f.tail.Written) {
		return false, err
	}
	f.grow(info, now)
	return true, nil
}

func (f *followed) grow(info fs.FileInfo, now time.Time) {
	if f.tail.ChangedAt.IsZero() && !f.late && info.ModTime().Before(now) {
		now = info.ModTime()
	}
	// Reading the new content first leaves no moment in which a truncation is missed.
	size := info.Size()
	head, content := disk.ReadRange(f.handle, 0, min(size, disk.HeadLen)), disk.ContentOf(f.handle, size)
	if size < f.tail.Size || !f.content.IsStartOf(f.handle) {
		f.tail.Ended = true
		f.restart()
	}
	f.content = content
	f.tail.Size, f.tail.ChangedAt, f.tail.Written = size, now, info.ModTime()
	f.packed, f.unpacked = !unpack.IsPlain(f.file.Path, head), false
}

func (f *followed) close() {
	if f.handle != nil {
		disk.Close(f.handle)
	}
}

// guarded reads a file for as long as it holds one tail's text, so that no
// record is made of bytes from before and after a truncation.
type guarded struct {
	*followed
	of *Tail
}

func (g guarded) ReadAt(p []byte, offset int64) (int, error) {
	n, err := g.handle.ReadAt(p, offset)
	if g.tail != g.of || !g.content.IsStartOf(g.handle) {
		return 0, source.ErrRewritten
	}
	return n, err
}
