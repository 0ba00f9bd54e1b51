//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// identityHint is equal for all names of a file, and differs for most other files.
func identityHint(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}

// HasOtherNames reports whether a file is known to have hard links.
func HasOtherNames(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

// open opens a regular file for reading. It makes four system calls fewer than
// os.Open, which offers each file to the poller; with small files that shows.
func open(path string) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}
