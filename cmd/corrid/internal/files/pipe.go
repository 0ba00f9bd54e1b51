package files

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/corrid/corrid/cmd/corrid/internal/disk"
	"github.com/corrid/corrid/cmd/corrid/internal/unpack"
)

// For a second pass, the first maxHeld bytes of a pipe are kept in memory, and up
// to maxCopy in all in a temporary file.
const (
	maxHeld = 8 << 20
	maxCopy = 2 << 30
)

// pipe reads standard input, or another file that is not regular. For a search
// that may come again, it keeps what it read.
func (r *reading) pipe(path string) error {
	if file, written := disk.Redirected(path, r.stdin); file != nil && file.Size() > 0 {
		return r.unpack(unpack.Packed{Name: path, Written: written, Data: file, File: file}, r.use, r.problem)
	}
	read := func(pipe io.Reader) error { return r.unpack(unpack.Packed{Name: path, Data: pipe}, r.use, r.problem) }
	if !r.again {
		return disk.ReadPipe(path, r.stdin, read)
	}
	r.copiesMu.Lock()
	kept, isOld := r.copies[path]
	if !isOld {
		kept = new(pipeCopy)
		r.copies[path] = kept
	}
	r.copiesMu.Unlock()
	switch {
	case !isOld:
		kept.readErr = disk.ReadPipe(path, r.stdin, func(pipe io.Reader) error { return read(io.TeeReader(pipe, kept)) })
		return kept.readErr
	case kept.writeErr != nil:
		return fmt.Errorf("not searched for the IDs that the hits name; save it as a file, or use --exact: %w", kept.writeErr)
	case kept.file == nil:
		return cmp.Or(read(bytes.NewReader(kept.held)), kept.readErr)
	default:
		return cmp.Or(read(io.MultiReader(bytes.NewReader(kept.held), io.NewSectionReader(kept.file, 0, maxCopy))), kept.readErr)
	}
}

// A pipeCopy is what a pipe gave. Failing to keep it matters only if it is needed.
type pipeCopy struct {
	held              []byte
	file              *os.File
	size              int64
	readErr, writeErr error
}

func (c *pipeCopy) Write(p []byte) (int, error) {
	if c.size += int64(len(p)); c.size <= maxHeld {
		c.held = append(c.held, p...)
		return len(p), nil
	}
	if c.file == nil && c.writeErr == nil {
		if c.file, c.writeErr = os.CreateTemp("", "corrid-"); c.writeErr == nil {
			_ = os.Remove(c.file.Name()) // where the system allows this, not even a crash leaves it behind
		}
	}
	if c.writeErr == nil && c.size > maxCopy {
		c.writeErr = fmt.Errorf("only %d GiB of a pipe is kept for a second pass", maxCopy>>30)
	}
	if c.writeErr == nil {
		_, c.writeErr = c.file.Write(p)
	} else if c.file != nil {
		_ = c.file.Truncate(0) // it only takes room
	}
	return len(p), nil
}

// Close implements [source.Source].
func (f *Source) Close() {
	f.copiesMu.Lock()
	defer f.copiesMu.Unlock()
	for _, kept := range f.copies {
		if kept.file != nil {
			disk.Close(kept.file)
			_ = os.Remove(kept.file.Name()) // at worst it stays in the temporary directory
		}
	}
	clear(f.copies)
}
