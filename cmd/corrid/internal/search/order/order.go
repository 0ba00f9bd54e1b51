// Package order sorts any number of records in bounded memory. It is a merge
// sort whose runs are compressed, and kept in a temporary file when there are many.
//
// Records go by time, then by source and place in it. One with no time stays
// beside its neighbour, and those from a source with no times come last.
package order

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

const (
	runSize   = 4 << 20
	blockSize = 32 << 10
	// inMemory is how many bytes of compressed blocks are kept out of the file.
	inMemory = 12 << 20
)

// A Store takes records in any order and gives them back sorted. The zero value
// is empty.
type Store struct {
	// Skip, unless nil, says which records [Store.All] leaves out.
	Skip func(*record.Record) bool

	mu   sync.Mutex
	runs []run
	// idle holds the batches that no Writer is filling.
	idle []*batch
	held int
	// file is nil until it is needed. Without one, everything stays in memory.
	file     *os.File
	fileSize int64
	err      error
}

// A key is a record's place in the order.
type key struct {
	time       time.Time
	source     string
	line, part int
}

func keyOf(r *record.Record) key { return key{r.SortTime(), r.Source, r.Line, r.Part} }

func (a *key) compare(b *key) int {
	switch order := a.time.Compare(b.time); {
	case order == 0:
		return cmp.Or(strings.Compare(a.source, b.source), cmp.Compare(a.line, b.line), cmp.Compare(a.part, b.part))
	case a.time.IsZero() || b.time.IsZero():
		return -order
	default:
		return order
	}
}

// A run is records in order.
type run struct {
	blocks []block
	// beside, for a run with no times, is the first time that its source has.
	beside *time.Time
}

// A block is part of a run: data, or else size bytes at offset in the file.
type block struct {
	first  key
	data   []byte
	offset int64
	size   int
}

// A batch is encoded records that are not yet sorted.
type batch struct {
	data    []byte
	entries []entry
}

type entry struct {
	key
	start, end int
}

func (b *batch) add(r *record.Record) (full bool) {
	start := len(b.data)
	b.data = appendRecord(b.data, r)
	b.entries = append(b.entries, entry{keyOf(r), start, len(b.data)})
	return len(b.data) >= runSize
}

// A Writer adds the records of one source, in the order of its text. Each may
// be used by a different goroutine.
type Writer struct {
	store *Store
	timed *batch
	// leading holds the records that come before the first one with a time.
	leading     batch
	first, last time.Time
}

// NewWriter returns a Writer, which must be closed.
func (s *Store) NewWriter() *Writer { return &Writer{store: s} }

// Add keeps a copy of r. If r has no place in time, it gets that of the record before.
func (w *Writer) Add(r *record.Record) {
	if r.SortTime().IsZero() {
		r.NeighbourTime = w.last
	}
	if w.last = r.SortTime(); w.last.IsZero() {
		if w.leading.add(r) {
			w.store.pack(&w.leading, &w.first)
		}
		return
	}
	if w.timed == nil {
		w.timed, w.first = w.store.borrow(), w.last
	}
	if w.timed.add(r) {
		w.store.pack(w.timed, nil)
	}
}

// Close hands what was added to the store.
func (w *Writer) Close() {
	w.store.pack(&w.leading, &w.first)
	w.leading = batch{}
	if w.timed != nil {
		w.store.mu.Lock()
		defer w.store.mu.Unlock()
		w.store.idle, w.timed = append(w.store.idle, w.timed), nil
	}
}

func (s *Store) borrow() *batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle) == 0 {
		return new(batch)
	}
	b := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return b
}

// pack empties b into a run.
func (s *Store) pack(b *batch, beside *time.Time) {
	if len(b.entries) == 0 {
		return
	}
	slices.SortStableFunc(b.entries, func(x, y entry) int { return x.compare(&y.key) })
	r := run{beside: beside}
	var plain, packed []byte
	for rest := b.entries; len(rest) > 0; {
		first := rest[0].key
		for plain = plain[:0]; len(rest) > 0 && len(plain) < blockSize; rest = rest[1:] {
			plain = append(plain, b.data[rest[0].start:rest[0].end]...)
		}
		packed = s2.Encode(packed[:cap(packed)], plain) //nolint:staticcheck // its successor is another module, and this is never stored
		r.blocks = append(r.blocks, s.keep(first, packed))
	}
	b.data, b.entries = b.data[:0], b.entries[:0]
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = append(s.runs, r)
}

func (s *Store) keep(first key, packed []byte) block {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held >= inMemory && s.file == nil {
		if file, err := os.CreateTemp("", "corrid-"); err == nil {
			s.file = file
			_ = os.Remove(file.Name()) // where the system allows this, not even a crash leaves it behind
		}
	}
	if s.file != nil {
		if _, err := s.file.WriteAt(packed, s.fileSize); err == nil {
			s.fileSize += int64(len(packed))
			return block{first: first, offset: s.fileSize - int64(len(packed)), size: len(packed)}
		}
	}
	s.held += len(packed)
	return block{first: first, data: slices.Clone(packed)}
}

// Close removes the temporary file. It returns the error, if any, that cut
// [Store.All] short.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		_ = s.file.Close()           // what it holds is not needed
		_ = os.Remove(s.file.Name()) // at worst it stays in the temporary directory
	}
	return s.err
}
