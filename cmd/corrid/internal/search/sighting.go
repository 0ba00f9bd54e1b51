package search

import (
	"hash/maphash"
	"strings"
	"sync"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// A sighting is a hash of what a record keeps when rotation copies, renames or
// compresses its file: its place and its first line.
type sighting uint64

var sightingSeed = maphash.MakeSeed()

// sightingOf also takes anything that tells the file's content from others.
func sightingOf(file string, r *record.Record) sighting {
	type parts struct {
		file, record string
		offset       int64
		part         int
	}
	start, _, _ := strings.Cut(r.Raw, "\n")
	return sighting(maphash.Comparable(sightingSeed, parts{file, start, r.Offset, r.Part}))
}

// sightings are those of one search. Few searches meet a late stream, so they are
// only a list until one does.
type sightings struct {
	mu   sync.Mutex
	list []sighting
	set  map[sighting]struct{}
}

// add takes in those of a stream that was not late.
func (s *sightings) add(list []sighting) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = append(s.list, list...)
}

// repeats adds a sighting, and reports whether it was there.
func (s *sightings) repeats(seen sighting) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.set == nil {
		s.set = make(map[sighting]struct{}, len(s.list))
	}
	for _, earlier := range s.list {
		s.set[earlier] = struct{}{}
	}
	_, was := s.set[seen]
	s.list, s.set[seen] = nil, struct{}{}
	return was
}
