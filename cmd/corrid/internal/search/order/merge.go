package order

import (
	"container/heap"
	"fmt"

	"github.com/klauspost/compress/s2"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// All yields the records in order, once every Writer is closed. It may be
// called again. A record is valid until the next, but a copy of it stays valid.
func (s *Store) All(yield func(*record.Record) bool) {
	for _, b := range s.idle {
		s.pack(b, nil)
	}
	s.idle = nil
	cursors := make(byKey, len(s.runs))
	for i, r := range s.runs {
		cursors[i] = &cursor{run: r}
		cursors[i].advance()
	}
	heap.Init(&cursors)
	var packed, plain []byte
	for len(cursors) > 0 {
		c := cursors[0]
		if !c.loaded {
			if plain, s.err = s.read(c.blocks[0], &packed, plain); s.err != nil {
				s.err = fmt.Errorf("reading back the hits from a temporary file: %w", s.err)
				return
			}
			c.rest, c.blocks = encoded(plain), c.blocks[1:]
			c.advance()
		}
		if (s.Skip == nil || !s.Skip(&c.record)) && !yield(&c.record) {
			return
		}
		if c.advance() {
			heap.Fix(&cursors, 0)
		} else {
			heap.Pop(&cursors)
		}
	}
}

func (s *Store) read(b block, packed *[]byte, plain []byte) ([]byte, error) {
	if b.data == nil {
		*packed = append((*packed)[:0], make([]byte, b.size)...)
		if _, err := s.file.ReadAt(*packed, b.offset); err != nil {
			return nil, err
		}
		b.data = *packed
	}
	return s2.Decode(plain[:cap(plain)], b.data)
}

// A cursor is what is left of a run. A block is loaded only when its first
// record is next, so runs that do not overlap take no memory.
type cursor struct {
	run
	key    key
	record record.Record
	loaded bool
	rest   encoded
}

// advance moves to the next record, and reports whether there is one.
func (c *cursor) advance() bool {
	switch c.loaded = c.rest != ""; {
	case c.loaded:
		c.record = c.rest.record()
		c.key = keyOf(&c.record)
	case len(c.blocks) > 0:
		c.record, c.rest, c.key = record.Record{}, "", c.blocks[0].first
	default:
		return false
	}
	if c.beside != nil {
		c.record.NeighbourTime, c.key.time = *c.beside, *c.beside
	}
	return true
}

// byKey is a [heap.Interface] that only shrinks.
type byKey []*cursor

func (h byKey) Len() int           { return len(h) }
func (h byKey) Less(i, j int) bool { return h[i].key.compare(&h[j].key) < 0 }
func (h byKey) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byKey) Push(any)          { panic("order: cursors are never added") }

func (h *byKey) Pop() any {
	(*h)[len(*h)-1] = nil
	*h = (*h)[:len(*h)-1]
	return nil
}
