package disk

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// identityHint is equal for all names of a file. Windows has no better hint in
// a FileInfo: even the creation time can change when a file is renamed.
func identityHint(fs.FileInfo) uint64 { return 0 }

// HasOtherNames reports whether a file is known to have hard links.
func HasOtherNames(fs.FileInfo) bool { return false }

// open opens a file for reading without keeping a logger from rotating it,
// which os.Open would.
func open(path string) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}
