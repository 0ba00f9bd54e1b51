package search

import (
	"hash/maphash"
	"strings"
	"sync"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// A fingerprint is a hash of what a record keeps when rotation copies, renames or
// compresses its file: its place and its first line.
type fingerprint uint64

var fingerprintSeed = maphash.MakeSeed()

// fingerprintOf also takes anything that tells the file's content from others.
func fingerprintOf(file string, r *record.Record) fingerprint {
	type parts struct {
		file, record string
		offset       int64
		part         int
	}
	start, _, _ := strings.Cut(r.Raw, "\n")
	return fingerprint(maphash.Comparable(fingerprintSeed, parts{file, start, r.Offset, r.Part}))
}

// fingerprints are those of one search. Few searches meet a late stream, so they are
// only a list until one does.
type fingerprints struct {
	mu   sync.Mutex
	list []fingerprint
	set  map[fingerprint]struct{}
}

// add takes in those of a stream that was not late.
func (s *fingerprints) add(list []fingerprint) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = append(s.list, list...)
}

// repeats adds a fingerprint, and reports whether it was there.
func (s *fingerprints) repeats(seen fingerprint) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.set == nil {
		s.set = make(map[fingerprint]struct{}, len(s.list))
	}
	for _, earlier := range s.list {
		s.set[earlier] = struct{}{}
	}
	_, was := s.set[seen]
	s.list, s.set[seen] = nil, struct{}{}
	return was
}
