// Package files is the source for files, directories and pipes. It reads each file
// once, and keeps a search whole while the files are being rotated.
package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/corrid/corrid/cmd/corrid/internal/disk"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/unpack"
)

const (
	// maxOpenFiles bounds a search's memory, however many processors there are.
	maxOpenFiles = 4
	// smallFile is the most that is read in one go.
	smallFile = 64 << 10
)

// Source is the logs under some paths.
type Source struct {
	paths []string
	stdin io.Reader

	// done counts bytes as they are stored. Their total is worked out only for a
	// search that lasts long enough to be asked.
	done  atomic.Int64
	total atomic.Pointer[func() int64]

	copiesMu sync.Mutex
	copies   map[string]*pipeCopy
}

// New returns the logs under paths, of which [source.Stdin] means stdin.
func New(paths []string, stdin io.Reader) *Source {
	return &Source{paths: paths, stdin: stdin, copies: make(map[string]*pipeCopy)}
}

// Progress implements [source.Source].
func (f *Source) Progress() source.Progress {
	progress := source.Progress{Done: f.done.Load()}
	if total := f.total.Load(); total != nil {
		progress.Total = (*total)()
	}
	return progress
}

func totalSize(files []disk.File) (total int64) {
	for _, f := range files {
		if !f.Regular {
			return 0
		}
		if info, err := os.Stat(f.Path); err == nil {
			total += info.Size()
		}
	}
	return total
}

// An Opened is an open file whose streams have not been read yet.
type Opened struct {
	Name   string
	Handle *os.File
	Size   int64
	// Plain means that the file's bytes are its one stream.
	Plain bool
	// Read passes the streams to use, in order. It may be called once. Unless
	// whole, a member of an archive had a problem, which is in the report.
	Read func(use func(*source.Stream) error) (whole bool, err error)
}

// Read implements [source.Source]. It reads each file once, however many names
// lead to it, and under its own name if that is among them.
func (f *Source) Read(ctx context.Context, want source.Want, use func(*source.Stream) error) source.Report {
	return f.ReadLarge(ctx, want, use, func(file *Opened) error {
		_, err := file.Read(use)
		return err
	})
}

// ReadLarge is Read, but leaves to large each file that is not small and plain.
func (f *Source) ReadLarge(ctx context.Context, want source.Want, use func(*source.Stream) error, large func(*Opened) error) source.Report {
	found := disk.QuickWalk(f.paths)
	total := sync.OnceValue(func() int64 { return totalSize(found.Files) })
	f.done.Store(0)
	f.total.Store(&total)
	r := &reading{Source: f, ctx: ctx, use: use, large: large, again: want.Again}
	r.report.Special, r.report.Problems = found.Special, found.Problems
	r.read = make([]readFile, 0, len(found.Files))

	// Which of a file's names is shown must not depend on which goroutine is first.
	own, links := make([]disk.File, 0, len(found.Files)), []disk.File(nil)
	for _, file := range found.Files {
		switch {
		case file.Linked:
			links = append(links, file)
		case file.Info == nil || r.claim(file.Info):
			own = append(own, file)
		}
	}
	finished := r.inParallel(own, r.file) &&
		r.inParallel(r.unclaimed(append(r.sortedHardLinks(), links...)), r.file) &&
		r.catchUp(found.Dirs)
	if !finished {
		return source.Report{}
	}
	return r.report
}

// A reading is one pass over the files.
type reading struct {
	*Source
	ctx   context.Context
	use   func(*source.Stream) error
	large func(*Opened) error
	again bool
	// late is [source.Stream.Late] for what is read from now on.
	late bool

	mu     sync.Mutex
	report source.Report
	ledger
}

// inParallel calls read for each file, and reports whether it came to the end.
func (r *reading) inParallel(files []disk.File, read func(disk.File)) bool {
	var next atomic.Int64
	workers := min(runtime.GOMAXPROCS(0), maxOpenFiles, len(files))
	finished := make(chan struct{}, workers)
	for range workers {
		go func() {
			for i := next.Add(1) - 1; i < int64(len(files)) && r.ctx.Err() == nil; i = next.Add(1) - 1 {
				read(files[i])
			}
			finished <- struct{}{}
		}()
	}
	for range workers {
		select {
		case <-finished:
		case <-r.ctx.Done(): // a worker may be stuck reading a pipe
			return false
		}
	}
	return r.ctx.Err() == nil
}

func (r *reading) fail(name string, err error) {
	if err != nil {
		r.problem(source.Problem{Path: name, Err: err})
	}
}

func (r *reading) problem(p source.Problem) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Problems = append(r.report.Problems, p)
}

func (r *reading) file(f disk.File) {
	if f.Regular {
		r.fail(f.Path, r.regular(f))
	} else {
		r.fail(f.Path, r.pipe(f.Path))
	}
}

func (r *reading) regular(f disk.File) error {
	handle, info, err := disk.Open(f.Path)
	if f.Info != nil && (errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(f.Info, info)) {
		if err == nil {
			disk.Close(handle)
		}
		handle, info, f.Path, err = openRenamed(f)
	}
	switch {
	case f.Info == nil && errors.Is(err, fs.ErrNotExist):
		return nil // its directory has changed, and so is listed again
	case err != nil:
		return err
	}
	defer disk.Close(handle)
	if f.Info == nil && !r.claimOrDefer(f, info) {
		return nil
	}
	if err := r.readFile(f.Path, handle, info, 0); err != nil || f.Info == nil || info.Size() >= f.Info.Size() {
		return err
	}
	return source.ErrRewritten
}

var smallBuffers = sync.Pool{New: func() any { return new([smallFile]byte) }}

// readFile passes on the streams in an open file. The argument from is [source.Stream.From].
func (r *reading) readFile(name string, handle *os.File, info fs.FileInfo, from int64) error {
	buffer, _ := smallBuffers.Get().(*[smallFile]byte)
	defer smallBuffers.Put(buffer)
	size := info.Size()
	start := buffer[:min(size, smallFile)]
	if size > smallFile {
		start = start[:disk.HeadLen]
	}
	_, err := handle.ReadAt(start, 0)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case err != nil || size == 0: // files in /proc and /sys, and on some network mounts, claim another size than they have
		return r.readPacked(name, handle, info, 0, from)
	case !unpack.IsPlain(name, start):
		return r.readPacked(name, handle, info, size, from)
	}

	stream := &source.Stream{Name: name, Written: info.ModTime(), Text: handle, Size: size, Late: r.late, From: from, Meter: &r.done}
	if size <= smallFile {
		stream.Text = bytes.NewReader(start)
		r.note(name, info, disk.Content{Size: size, Head: disk.Hash(start[:min(size, disk.HeadLen)]), End: disk.Hash(start[max(0, size-disk.EndLen):])})
		return r.use(stream)
	}
	before := disk.ContentOf(handle, size)
	r.note(name, info, before)
	err = r.offer(Opened{name, handle, size, true, func(use func(*source.Stream) error) (bool, error) { return true, use(stream) }})
	if !before.IsStartOf(handle) {
		return source.ErrRewritten
	}
	return err
}

// readPacked is readFile for a file that has to be read in order.
func (r *reading) readPacked(name string, handle *os.File, info fs.FileInfo, size, from int64) error {
	r.note(name, info, disk.Content{})
	packed := unpack.Packed{Name: name, Written: info.ModTime(), Data: handle, File: io.NewSectionReader(handle, 0, size)}
	err := r.offer(Opened{name, handle, size, false, func(use func(*source.Stream) error) (bool, error) {
		whole := true
		err := r.unpack(packed, func(stream *source.Stream) error {
			if stream.Late = r.late; stream.Name == name {
				stream.From = from
			}
			return use(stream)
		}, func(p source.Problem) {
			whole = false
			r.problem(p)
		})
		return whole, err
	}})
	if now, statErr := handle.Stat(); statErr == nil && now.Size() < info.Size() {
		return source.ErrRewritten
	}
	return err
}

func (r *reading) unpack(p unpack.Packed, use func(*source.Stream) error, fail func(source.Problem)) error {
	p.Data = unpack.Counting(p.Data, &r.done)
	return unpack.Read(r.ctx, p, use, fail)
}

// offer passes a file to large, and counts it as done even if it is not read.
func (r *reading) offer(file Opened) error {
	read, unread := file.Read, file.Size
	file.Read = func(use func(*source.Stream) error) (bool, error) {
		unread = 0
		return read(use)
	}
	err := r.large(&file)
	r.done.Add(unread)
	return err
}
