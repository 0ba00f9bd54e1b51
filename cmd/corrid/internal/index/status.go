package index

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Listing describes an entry.
type Listing struct {
	// Path is the log file's, or if the entry is [Unusable], its own.
	Path  string
	State State
	// Text is how much text the entry covers, and Size how much room it takes.
	Text, Size int64

	entryPath string
}

// List describes the entries of the index in dir, by path.
func List(dir string) ([]Listing, error) {
	paths, err := filesIn(dir, entrySuffix)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []Listing
	moved := make(finder)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			l := Listing{Path: path, State: Unusable, Size: info.Size(), entryPath: path}
			l.describe(moved)
			all = append(all, l)
		}
	}
	slices.SortFunc(all, func(a, b Listing) int { return strings.Compare(a.Path, b.Path) })
	return all, nil
}

func (l *Listing) describe(moved finder) {
	e, err := openEntry(l.entryPath)
	if err != nil {
		return
	}
	defer e.close()
	if e.verify() != nil {
		return
	}
	for _, t := range e.Texts {
		l.Text += t.end().End
	}
	l.Path, l.State = e.Path, Gone
	path, found := moved.find(e.Path, e.Stamp)
	if !found {
		return
	}
	l.Path, l.State = path, Changed
	if now, err := stampAt(path); err == nil {
		l.State = e.stateOf(now)
	}
}

// A finder holds, for each directory that it has listed, the paths by [entryPath].
type finder map[string]map[string]string

// find returns the path of a file that was at path, if it is still in that directory.
func (f finder) find(path string, was stamp) (string, bool) {
	if now, _ := stampAt(path); now.sameFile(was) {
		return path, true
	}
	dir := filepath.Dir(path)
	if f[dir] == nil {
		f[dir] = make(map[string]string)
		siblings, _ := filesIn(dir, "") // what cannot be read cannot be searched either
		for _, sibling := range siblings {
			if s, err := stampAt(sibling); err == nil {
				f[dir][entryPath("", s)] = sibling
			}
		}
	}
	path, found := f[dir][entryPath("", was)]
	return path, found
}

// Prune removes the entries that cannot be brought up to date, and returns how many.
func (w *Writer) Prune() (removed int, err error) {
	all, err := List(w.dir)
	for _, l := range all {
		if l.State == Changed || l.State == Gone || l.State == Unusable {
			if err := os.Remove(l.entryPath); err != nil {
				return removed, cannotWrite(w.dir, err)
			}
			removed++
		}
	}
	return removed, err
}

func filesIn(dir, suffix string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths, err
}
