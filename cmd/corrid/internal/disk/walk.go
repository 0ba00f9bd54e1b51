// Package disk is what reading and following files both need of the file system.
// It lists files, and knows one again after it was renamed, copied or appended to.
package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// A File is something to search.
type File struct {
	Path string
	// Info is nil for standard input, and for a file that was listed without it.
	Info fs.FileInfo
	// Regular means that it can be read more than once, unlike a pipe.
	Regular bool
	// Named means that it is one of the paths, and Linked that it is behind a
	// symbolic link in a directory.
	Named, Linked bool
}

// A Dir is a directory as it was just before it was listed.
type Dir struct {
	Path string
	// Info is nil if it did not exist.
	Info fs.FileInfo
	// Recent means that it had just changed, so that Differs may miss the next change.
	Recent bool
}

// DirAt returns the directory at path as it is now.
func DirAt(path string) Dir {
	info, _ := os.Stat(path) // nil if it is missing
	return dirOf(path, info)
}

func dirOf(path string, info fs.FileInfo) Dir {
	return Dir{path, info, info != nil && IsRecent(info.ModTime())}
}

// Differs reports whether the directory is seen to have changed.
func (d Dir) Differs() bool {
	now, err := os.Stat(d.Path)
	if err != nil || d.Info == nil {
		return (err != nil) != (d.Info == nil)
	}
	return !now.ModTime().Equal(d.Info.ModTime()) || !os.SameFile(now, d.Info)
}

// IsRecent reports whether a change now might leave a time of modification as it
// is, on a file system with a coarse clock.
func IsRecent(modified time.Time) bool { return time.Since(modified).Abs() < 2*time.Second }

// A Listing is what a walk found.
type Listing struct {
	Files []File
	Dirs  []Dir
	// Special is [source.Report.Special].
	Special  []string
	Problems []source.Problem
}

// Walk lists the files under paths, following symbolic links and leaving out the
// directories in skip. It lists each file once, by its own name if that is among
// those that lead to it.
func Walk(paths []string, skip ...Dir) Listing {
	w := walker{stat: true}
	for _, d := range skip {
		w.seen.Put(d.Info, struct{}{})
	}
	return w.walk(paths)
}

// QuickWalk is [Walk] with a system call less for each file in a directory. Such
// a file has no Info, and the caller must look out for repeats.
func QuickWalk(paths []string) Listing { return new(walker).walk(paths) }

// List is [QuickWalk] for the regular files that are directly in one directory.
func List(d Dir) []File {
	w := walker{shallow: true}
	w.visitDir(d)
	return w.Files
}

type walker struct {
	Listing
	// shallow leaves out directories and symbolic links.
	stat, shallow bool
	seen          Set[struct{}]
	links         []string
}

func (w *walker) walk(paths []string) Listing {
	hasStdin := false
	for _, path := range paths {
		if path != source.Stdin {
			w.visit(File{Path: path, Named: true})
		} else if !hasStdin {
			hasStdin = true
			w.Files = append(w.Files, File{Path: path, Named: true})
		}
	}
	for i := 0; i < len(w.links); i++ { // a link to a directory can add more
		w.visit(File{Path: w.links[i], Linked: true})
	}
	return w.Listing
}

func (w *walker) visit(f File) {
	info, err := os.Stat(f.Path)
	if err != nil {
		w.Problems = append(w.Problems, source.Problem{Path: f.Path, Err: err})
		return
	}
	f.Info, f.Regular = info, info.Mode().IsRegular()
	switch _, seen := w.seen.Get(info); {
	case seen:
	case info.IsDir():
		w.seen.Put(info, struct{}{})
		w.visitDir(dirOf(f.Path, info))
	case f.Named || f.Regular:
		w.seen.Put(info, struct{}{})
		w.Files = append(w.Files, f)
		w.Special = slices.DeleteFunc(w.Special, func(skipped string) bool { return skipped == f.Path })
	default:
		w.Special = append(w.Special, f.Path)
	}
}

func (w *walker) visitDir(d Dir) {
	w.Dirs = append(w.Dirs, d)
	entries, err := os.ReadDir(d.Path)
	if err != nil {
		w.Problems = append(w.Problems, source.Problem{Path: d.Path, Err: err})
	}
	for _, entry := range entries {
		switch f := (File{Path: join(d.Path, entry.Name()), Regular: entry.Type().IsRegular()}); {
		case f.Regular && !w.stat:
			w.Files = append(w.Files, f)
		case !f.Regular && w.shallow:
		case entry.Type()&fs.ModeSymlink != 0:
			w.links = append(w.links, f.Path)
		default:
			w.visit(f)
		}
	}
}

// join is filepath.Join without its cleaning, which changes the meaning of ".."
// after a symbolic link.
func join(dir, name string) string {
	switch {
	case dir == "." && name != source.Stdin:
		return name
	case os.IsPathSeparator(dir[len(dir)-1]):
		return dir + name
	default:
		return dir + string(filepath.Separator) + name
	}
}

// RealPath returns path without its symbolic links, if it can.
func RealPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}
