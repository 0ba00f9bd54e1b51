package disk

import (
	"io/fs"
	"os"
	"slices"
)

// A Set holds a value for each file, whatever name the file has now. The zero
// value is empty.
type Set[V any] struct {
	byHint map[uint64][]member[V]
}

type member[V any] struct {
	info  fs.FileInfo
	value V
}

// Get returns the value for the file that info describes.
func (s *Set[V]) Get(info fs.FileInfo) (value V, ok bool) {
	for _, m := range s.byHint[identityHint(info)] {
		if os.SameFile(m.info, info) {
			return m.value, true
		}
	}
	return value, false
}

// Put adds a file that is not in the set.
func (s *Set[V]) Put(info fs.FileInfo, value V) {
	if s.byHint == nil {
		s.byHint = make(map[uint64][]member[V])
	}
	hint := identityHint(info)
	s.byHint[hint] = append(s.byHint[hint], member[V]{info, value})
}

// Remove takes a file out, if it is in the set.
func (s *Set[V]) Remove(info fs.FileInfo) {
	hint := identityHint(info)
	if rest := slices.DeleteFunc(s.byHint[hint], func(m member[V]) bool { return os.SameFile(m.info, info) }); len(rest) > 0 {
		s.byHint[hint] = rest
	} else {
		delete(s.byHint, hint)
	}
}
