package index

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/search/scan"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/unpack"
)

// A cutter cuts texts into blocks, on one goroutine.
type cutter struct {
	blockSize int
	markers   *match.Matcher
	tables    tableMaker
	buffer    []byte
	found     []match.Occurrence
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
		if stream.InOrder() && unpack.Hidden(buf[:n]) != nil || !stream.InOrder() && bytes.IndexByte(buf[:n], 0) >= 0 {
			b.Opaque = true
		}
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

// describe returns the block buf[from:to], which follows last.
func (c *cutter) describe(last block, buf []byte, from, to int) block {
	own := buf[from:to]
	b := block{End: last.End + int64(len(own)), LineStart: last.LineStart, Lines: last.Lines + bytes.Count(own, []byte{'\n'})}
	b.Sum = crc32.Update(last.Sum, castagnoli, own)
	lineEnd := b.End
	if b.Lines > last.Lines {
		b.LineStart = last.End + int64(bytes.LastIndexByte(own, '\n')) + 1
		lineEnd = last.End + int64(bytes.IndexByte(own, '\n'))
	}
	if lineEnd-last.LineStart > record.MaxLine { // which every search must report
		b.Opaque = true
		return b
	}
	c.found = c.markers.Find(c.found[:0], buf, from, to)
	b.Opaque = slices.ContainsFunc(c.found, func(o match.Occurrence) bool {
		return record.MayHide(buf[:o.Start], buf[o.Start:o.End], buf[o.End:])
	})
	return b
}
