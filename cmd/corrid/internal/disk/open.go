package disk

import (
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// Open opens a regular file for reading.
func Open(path string) (*os.File, fs.FileInfo, error) {
	handle, err := open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := handle.Stat()
	if err != nil {
		Close(handle)
		return nil, nil, err
	}
	return handle, info, nil
}

// Close closes what was only read, so that nothing is lost if it fails.
func Close(c io.Closer) { _ = c.Close() }

// ReadPipe calls read with stdin, or else the pipe or device at path.
func ReadPipe(path string, stdin io.Reader, read func(io.Reader) error) error {
	if path == source.Stdin {
		return read(stdin)
	}
	pipe, err := os.Open(path)
	if err != nil {
		return err
	}
	defer Close(pipe)
	return read(pipe)
}

// Redirected returns what is left to read of the file that standard input was
// redirected from, and its modification time. For a true pipe it returns nil.
func Redirected(path string, stdin io.Reader) (*io.SectionReader, time.Time) {
	if file, ok := stdin.(*os.File); ok && path == source.Stdin {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			at, _ := file.Seek(0, io.SeekCurrent) // a regular file has a position
			return io.NewSectionReader(file, at, info.Size()-at), info.ModTime()
		}
	}
	return nil, time.Time{}
}
