package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// A File is a worker's record on the local disk, locked while it is open.
type File struct {
	Record
	Worker int64  `json:"worker"`
	Origin Origin `json:"origin,omitzero"`

	path string
	lock *flock.Flock
}

// An Origin says who got the number from ZooKeeper, so that a copy of the file
// can be told from the file itself.
type Origin struct {
	Root     string `json:"root"`
	Instance string `json:"instance"`
	Host     string `json:"host"`
	Path     string `json:"path"`
}

// OpenFile locks and reads the file at path, which need not exist yet. It
// fails if now is behind the time that the file last reported.
func OpenFile(path string, now time.Time) (*File, error) {
	f := &File{Record: NewRecord(), Worker: -1}
	if err := f.open(path, now); err != nil {
		return nil, fmt.Errorf("worker file %q: %w", path, err)
	}
	// A new or stale file knows nothing of a run that has only just ended.
	f.Extend(now, now)
	return f, nil
}

func (f *File) open(path string, now time.Time) (err error) {
	if path == "" {
		return errors.New("the path is empty")
	}
	if f.path, err = filepath.Abs(path); err != nil {
		return err
	}
	// Save replaces the file, and would replace a link rather than its target.
	if target, err := filepath.EvalSymlinks(f.path); err == nil {
		f.path = target
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o750); err != nil {
		return err
	}
	f.lock = flock.New(f.path + ".lock")
	locked, err := f.lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return fmt.Errorf("%w: the file is locked", ErrConflict)
	}
	if err := f.read(now); err != nil {
		return errors.Join(err, f.Close())
	}
	return nil
}

func (f *File) read(now time.Time) error {
	data, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if _, err := Decode(data); err != nil {
		return err
	}
	if err := json.Unmarshal(withoutBOM(data), f); err != nil {
		return err
	}
	return f.CheckClock(now)
}

// Path returns the absolute path of the file.
func (f *File) Path() string { return f.path }

// Save writes the file so that a crash leaves either the old contents or the
// new, and returns once they are on the disk.
func (f *File) Save() error {
	data, _ := json.Marshal(f) // Numbers and strings cannot fail.
	if err := replace(f.path, append(data, '\n')); err != nil {
		return fmt.Errorf("saving the worker file: %w", err)
	}
	return nil
}

func replace(path string, data []byte) error {
	next, err := os.Create(path + ".new")
	if err != nil {
		return err
	}
	_, err = next.Write(data)
	if err := errors.Join(err, next.Sync(), next.Close()); err != nil {
		return err
	}
	if err := os.Rename(next.Name(), path); err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		return nil // A directory cannot be synced there.
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Close unlocks the file without saving it.
func (f *File) Close() error { return f.lock.Unlock() }
