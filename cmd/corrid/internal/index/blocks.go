package index

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/record/assemble"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/search/scan"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// A cutter cuts texts into blocks, on one goroutine.
type cutter struct {
	blockSize int
	markers   *match.Matcher
	tables    tableMaker
	buffer    []byte
	found     []match.Occurrence
	clock     clock
}

func newCutter(blockSize int) *cutter {
	return &cutter{
		blockSize: blockSize, markers: scan.WithMarkers(match.New(match.Options{})),
		buffer: make([]byte, padBefore+blockSize+2*margin+padAfter),
	}
}

// extend adds to t the blocks of stream that follow those it has, as far as size.
func (c *cutter) extend(ctx context.Context, t *text, stream *source.Stream, size int64, out *draft) error {
	c.tables.blocks, c.tables.keys = 0, c.tables.keys[:0]
	finishTable := func() {
		if c.tables.blocks > 0 {
			t.Tables = append(t.Tables, out.addTable(c.tables.finish(rand.Uint32())))
		}
	}
	// CSV can be read only from its start, so its times are left unknown.
	decoder, _ := assemble.New(stream, record.Options{}).(assemble.Seeker)
	if n := len(t.Blocks); decoder != nil && n > 0 { // whose records may have got more lines
		before, last := (&text{Blocks: t.Blocks[:n-1]}).end(), &t.Blocks[n-1]
		decoder.Seek(assemble.Position{Offset: before.End, Line: before.Lines + 1})
		c.addTimes(last, decoder, nil, assemble.Position{})
	}
	for last := t.end(); last.End < size && out.err == nil; last = t.end() {
		if stream.Passed(last.End); ctx.Err() != nil {
			return source.ErrInterrupted
		}
		from := int(min(margin, last.End))
		buf := c.buffer[padBefore:][:from+int(min(int64(c.blockSize+margin), size-last.End))]
		n, err := stream.Text.ReadAt(buf, last.End-int64(from))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if n <= from {
			break
		}
		to := min(n, from+c.blockSize)
		b := c.describe(last, buf[:n], from, to)
		// Zeros may be room that a logger fills through a memory map, which leaves no stamp.
		if !stream.InOrder() && bytes.IndexByte(buf[:n], 0) >= 0 {
			b.Opaque, b.Times = true, always
		}
		c.addTimes(&b, decoder, buf[from:n], assemble.Position{Offset: last.End, Line: last.Lines + 1})
		// The last block of a file gets its own table, as it goes when the file grows.
		if c.tables.full() || n == to && !stream.InOrder() {
			finishTable()
		}
		c.tables.add(c.buffer[:padBefore+n+padAfter])
		t.Blocks = append(t.Blocks, b)
	}
	finishTable()
	stream.Passed(t.end().End)
	return nil
}

// describe returns the block buf[from:to], which follows last, without its records' times.
func (c *cutter) describe(last block, buf []byte, from, to int) block {
	own := buf[from:to]
	b := block{End: last.End + int64(len(own)), LineStart: last.LineStart, Lines: last.Lines + bytes.Count(own, []byte{'\n'}), Times: never}
	lineEnd := b.End
	if b.Lines > last.Lines {
		b.LineStart = last.End + int64(bytes.LastIndexByte(own, '\n')) + 1
		lineEnd = last.End + int64(bytes.IndexByte(own, '\n'))
	}
	if lineEnd-last.LineStart > record.MaxLine { // which every search must report
		b.Opaque, b.Times = true, always
		return b
	}
	c.found = c.markers.Find(c.found[:0], buf, from, to)
	b.Opaque = slices.ContainsFunc(c.found, func(o match.Occurrence) bool {
		return record.MayHide(buf[:o.Start], buf[o.Start:o.End], buf[o.End:])
	})
	return b
}

// addTimes reads the records that start in b with decoder, which may be nil. Those
// in text, which is at a position, may be read more quickly.
func (c *cutter) addTimes(b *block, decoder assemble.Seeker, text []byte, at assemble.Position) {
	if decoder == nil {
		b.Times = always
		return
	}
	use := func(r *record.Record) { b.Times = b.Times.with(c.clock.during(r)) }
	c.clock.reset()
	for first := true; at.Offset < b.End && b.Times != always; first = false {
		line, rest, ended := bytes.Cut(text, []byte{'\n'})
		if !ended {
			break
		}
		next := assemble.Position{Offset: at.Offset + int64(len(line)) + 1, Line: at.Line + 1}
		times, known := always, false
		if !first && bytes.HasPrefix(line, []byte(`{"`)) && bytes.HasPrefix(rest, []byte(`{"`)) {
			times, known = c.clock.quick(bytes.TrimSuffix(line, []byte{'\r'}))
		}
		if known {
			b.Times = b.Times.with(times)
			decoder.Seek(next)
		} else {
			decoder.Each(min(next.Offset, b.End), use)
		}
		text, at = rest, next
	}
	if end := (assemble.Position{Offset: b.End, Line: b.Lines + 1}); b.Times == always {
		// Other records could add nothing, but one may run on.
		decoder.Seek(end)
		decoder.At(end)
		b.Reach = max(b.Reach, b.End+1)
	}
	decoder.Each(b.End, use)
	if b.Reach = max(b.Reach, decoder.Reach()); decoder.Trouble() != nil {
		b.Times = always
	}
}
