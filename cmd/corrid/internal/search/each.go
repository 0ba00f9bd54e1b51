package search

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/record/assemble"
	"github.com/corrid/corrid/cmd/corrid/internal/search/scan"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/unpack"
)

// spanSize is how much of a stream a consumer is given at a time.
const spanSize = 4 * scan.ChunkSize

// A Consumer takes records, from one goroutine at a time.
type Consumer interface {
	// Consume is given a record that is reused once it returns. Its strings stay
	// valid, but they share memory with their neighbours: clone those to keep.
	Consume(*record.Record)
}

// Each passes every record of logs to one of several consumers, which it makes
// with newConsumer and returns for the caller to merge. They run in parallel,
// and get their records in no overall order. A source may leave out what want
// does not ask for. Each itself fails only if ctx is done.
func Each[C Consumer](ctx context.Context, logs source.Source, want source.Want, format record.Options, newConsumer func() C) ([]C, Report, error) {
	consumers := make([]C, workers())
	e := &each{format: format, idle: make(chan Consumer, len(consumers)), report: Report{Zone: format.Zone}}
	for i := range consumers {
		consumers[i] = newConsumer()
		e.idle <- consumers[i]
	}
	read := logs.Read(ctx, allowForZone(want, format.Zone), func(stream *source.Stream) error { return e.read(ctx, stream) })
	if err := ctx.Err(); err != nil {
		return nil, Report{}, err
	}
	e.report.finish(read)
	return consumers, e.report, nil
}

// each is one call of [Each].
type each struct {
	format record.Options
	zones  zones
	idle   chan Consumer

	mu     sync.Mutex
	report Report
}

func (e *each) read(ctx context.Context, stream *source.Stream) error {
	spans := &spans{stream: stream, next: assemble.Position{Line: 1}}
	format := e.zones.formatOf(stream, e.format)
	decoder := assemble.New(stream, format)
	var helpers sync.WaitGroup
	if _, seeks := decoder.(assemble.Seeker); seeks && !stream.InOrder() {
		for range min(int64(workers()), stream.Size/spanSize+1) - 1 {
			helpers.Add(1)
			go func() {
				defer helpers.Done()
				e.consume(ctx, spans, assemble.New(stream, format))
			}()
		}
	}
	e.consume(ctx, spans, decoder)
	helpers.Wait()

	e.mu.Lock()
	defer e.mu.Unlock()
	e.report.open(stream)
	e.report.fail(stream.Name, spans.hidden)
	e.report.Bytes += max(0, spans.next.Offset-stream.From)
	if errors.Is(spans.err, io.EOF) {
		return nil
	}
	return spans.err
}

// consume reads spans with decoder until there are no more.
func (e *each) consume(ctx context.Context, spans *spans, decoder assemble.Decoder) {
	var report Report
	var consumer Consumer
	use := func(r *record.Record) {
		if r.Offset >= spans.stream.From {
			report.count(r)
			consumer.Consume(r)
		}
	}
	seeker, _ := decoder.(assemble.Seeker)
	for end := int64(0); ctx.Err() == nil; {
		from, to, ok := spans.take()
		if !ok {
			break
		}
		if from.Offset != end {
			seeker.Seek(from) // only those that can seek share a stream
		}
		consumer, end = <-e.idle, to
		decoder.Each(to, use)
		e.idle <- consumer
		if err := decoder.Trouble(); !errors.Is(err, source.ErrReleased) {
			report.fail(spans.stream.Name, err)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.report.add(&report)
}

// spans cuts a stream into ranges, and counts the lines before each.
type spans struct {
	stream *source.Stream

	mu          sync.Mutex
	next        assemble.Position
	hidden, err error
}

var chunks = sync.Pool{New: func() any { return new([scan.ChunkSize]byte) }}

func (s *spans) take() (from assemble.Position, to int64, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	chunk, _ := chunks.Get().(*[scan.ChunkSize]byte)
	defer chunks.Put(chunk)
	from = s.next
	s.stream.Passed(from.Offset)
	for end := min(from.Offset+spanSize, s.stream.Size); s.err == nil && s.next.Offset < end; {
		var n int
		n, s.err = s.stream.Text.ReadAt(chunk[:min(scan.ChunkSize, end-s.next.Offset)], s.next.Offset)
		s.next.Offset += int64(n)
		s.next.Line += bytes.Count(chunk[:n], []byte{'\n'})
		s.hidden = cmp.Or(s.hidden, unpack.Hidden(chunk[:n]))
	}
	return from, s.next.Offset, s.next.Offset > from.Offset
}
