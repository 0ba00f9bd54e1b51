// Package scan is how a query finds an ID. It reads a text in chunks, in
// parallel where it can, and finds the lines that may hold an ID. It parses
// nothing, and its memory does not depend on the length of the text or its lines.
package scan

import (
	"bytes"
	"cmp"
	"io"
	"sync"
	"sync/atomic"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/unpack"
)

const (
	// ChunkSize keeps a chunk in the processor's cache from reading to matching.
	ChunkSize = 256 << 10
	// chunksPerWorker makes a parallel batch long enough for waiting at its end
	// not to matter.
	chunksPerWorker = 128
)

// A Hit is a line that holds an ID, or has one of [record.Markers] and so may hide one.
type Hit struct {
	Offset int64 // of some byte in the line
	Line   int
	// Certain is false for a line that is here only for a marker.
	Certain bool
}

// A Scanner goes through one text from its start.
type Scanner struct {
	// Near counts the matches that were only part of a longer word.
	Near int
	// TooLong lists the lines that were longer than record.MaxLine.
	TooLong []int
	// Hidden says why some of the text cannot be searched, as [unpack.Hidden] does.
	Hidden error

	text      io.ReaderAt
	matcher   *match.Matcher
	workers   int
	chunkSize int
	batchLen  int

	offset    int64 // how far the scan has come
	line      int   // the line that offset is in
	lineStart int64
	batch     []chunk
}

// New returns a Scanner that reads text with up to the given number of
// goroutines. With one, it reads a single chunk at a time, in order. The matcher
// comes from [WithMarkers].
func New(text io.ReaderAt, matcher *match.Matcher, workers, chunkSize int) *Scanner {
	batch := 1
	if workers > 1 {
		batch = workers * chunksPerWorker
	}
	return &Scanner{
		text: text, matcher: matcher,
		workers: workers, chunkSize: chunkSize, line: 1, batchLen: batch,
	}
}

// WithMarkers returns a matcher that also finds the lines which may hide an ID.
func WithMarkers(matcher *match.Matcher) *match.Matcher {
	return matcher.WithMarkers(record.Markers()...)
}

// Offset returns how many bytes have been scanned.
func (s *Scanner) Offset() int64 { return s.offset }

// Skip goes on at offset, which is in the line with a number that starts at lineStart.
func (s *Scanner) Skip(offset int64, line int, lineStart int64) {
	s.offset, s.line, s.lineStart = offset, line, lineStart
}

// Unfinished returns the offset from which a later hit may need the text of its line.
func (s *Scanner) Unfinished() int64 { return max(s.lineStart, s.offset-record.MaxLine-1) }

// Next scans the next batch of chunks and returns its hits in order. A line that
// spans chunks may be among them more than once. At limit, or at the end of the
// text, Next returns io.EOF with the last hits; a later call may raise the limit.
func (s *Scanner) Next(limit int64) ([]Hit, error) {
	s.batch = s.batch[:0]
	for at := s.offset; at < limit && len(s.batch) < s.batchLen; at += int64(s.chunkSize) {
		s.batch = append(s.batch, chunk{offset: at, size: int(min(int64(s.chunkSize), limit-at))})
	}
	var next atomic.Int64
	work := func() {
		r := s.newReader()
		defer r.close()
		for i := next.Add(1) - 1; i < int64(len(s.batch)); i = next.Add(1) - 1 {
			r.scan(&s.batch[i])
		}
	}
	var helpers sync.WaitGroup
	for range min(s.workers, len(s.batch)) - 1 {
		helpers.Add(1)
		go func() {
			defer helpers.Done()
			work()
		}()
	}
	work()
	helpers.Wait()

	var hits []Hit
	for _, c := range s.batch {
		if hits = s.advance(hits, c); c.err != nil {
			return hits, c.err
		}
	}
	if s.offset >= limit {
		return hits, io.EOF
	}
	return hits, nil
}

// advance moves past c, turning its hits' line numbers into the text's.
func (s *Scanner) advance(hits []Hit, c chunk) []Hit {
	for _, hit := range c.hits {
		hit.Line += s.line
		hits = append(hits, hit)
	}
	reported := len(s.TooLong) > 0 && s.TooLong[len(s.TooLong)-1] == s.line
	if c.offset+int64(c.firstLineEnd)-s.lineStart > record.MaxLine && !reported {
		s.TooLong = append(s.TooLong, s.line)
	}
	if c.newlines > 0 {
		s.line += c.newlines
		s.lineStart = c.offset + int64(c.lastLineStart)
	}
	s.Near, s.Hidden = s.Near+c.near, cmp.Or(s.Hidden, c.hidden)
	s.offset += int64(c.size)
	return hits
}

// A chunk is a range of the text, cut without regard to lines, and what is in it.
type chunk struct {
	offset int64
	size   int

	hits                        []Hit // with lines counted from 0
	near, newlines              int
	firstLineEnd, lastLineStart int
	hidden, err                 error
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// A reader scans chunks on one goroutine.
type reader struct {
	*Scanner
	margin int
	buffer *[]byte
	found  []match.Occurrence
}

func (s *Scanner) newReader() *reader {
	const cacheLine = 64 // copying is fastest between aligned addresses
	r := &reader{Scanner: s, margin: (s.matcher.Margin()/cacheLine + 1) * cacheLine}
	r.buffer, _ = buffers.Get().(*[]byte)
	if size := s.chunkSize + 2*r.margin; len(*r.buffer) < size {
		*r.buffer = make([]byte, size)
	}
	return r
}

func (r *reader) close() { buffers.Put(r.buffer) }

// scan fills in c. It reads a margin on both sides, so that an ID or an escape
// that crosses the chunk's edge is seen whole.
func (r *reader) scan(c *chunk) {
	from := int(min(int64(r.margin), c.offset))
	n, err := r.text.ReadAt((*r.buffer)[:from+c.size+r.margin], c.offset-int64(from))
	if n < from+c.size {
		c.size, c.err = max(0, n-from), err
	}
	if c.size == 0 {
		return
	}
	buf, to := (*r.buffer)[:n], from+c.size

	counted, hasZero := from, false
	countTo := func(end int) {
		newlines, zero := count(buf[counted:end])
		c.newlines, counted, hasZero = c.newlines+newlines, end, hasZero || zero
	}
	r.found = r.matcher.Find(r.found[:0], buf, from, to)
	for _, o := range r.found {
		if o.Kind == match.Near {
			c.near++
			continue
		}
		if o.Kind == match.Marker && !record.MayHide(buf[:o.Start], buf[o.Start:o.End], buf[o.End:]) {
			continue
		}
		at := max(o.Start, from) // on the same line, as no match holds a line end
		countTo(at)
		if last := len(c.hits) - 1; last >= 0 && c.hits[last].Line == c.newlines {
			c.hits[last].Certain = c.hits[last].Certain || o.Kind == match.Whole
			continue
		}
		c.hits = append(c.hits, Hit{c.offset + int64(at-from), c.newlines, o.Kind == match.Whole})
	}
	if countTo(to); hasZero {
		c.hidden = unpack.Hidden(buf)
	}

	c.firstLineEnd = c.size
	if c.newlines > 0 {
		c.firstLineEnd = bytes.IndexByte(buf[from:to], '\n')
		c.lastLineStart = bytes.LastIndexByte(buf[from:to], '\n') + 1
	}
}

// countPortable counts line ends, and looks for the zero bytes that [unpack.Hidden] needs.
func countPortable(text []byte) (newlines int, hasZero bool) {
	return bytes.Count(text, []byte{'\n'}), bytes.IndexByte(text, 0) >= 0
}
