package search

import (
	"context"
	"errors"
	"iter"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/follow"
	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/order"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

const pollInterval = 200 * time.Millisecond

// An Update is what one look at the logs brought.
type Update struct {
	// Records are in time order, as [order.Store.All] gives them.
	Records iter.Seq[*record.Record]
	// Problems are those not met before.
	Problems []source.Problem
}

// Follow passes to show the records that are there now, and then new ones as
// they are written. It ends when ctx is done, when show fails, or when there is
// nothing but pipes to read and they have ended.
func (s *Search) Follow(ctx context.Context, watcher *follow.Watcher, show func(Update) error) (Report, error) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	f := s.newFollower(watcher)
	for {
		last := ctx.Err() != nil
		if err := f.poll(ctx, time.Now(), last, show); err != nil || last || f.watcher.Ended() {
			f.report.Links, f.report.MoreLinks = f.report.links.sorted()
			return f.report, err
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

// A follower reads on in each stream that a watcher says has grown.
type follower struct {
	*Search
	watcher *follow.Watcher
	report  Report
	polled  bool

	tails map[*follow.Tail]*tail
	// busy holds the tails that have grown, or that hold something back.
	busy map[*tail]bool
	// shown holds the reader that showed each record, by its fingerprint.
	shown   map[fingerprint]reader
	readers int32
	// reported holds the problems that were passed on.
	reported map[string]bool
}

// A reader is one reading of one stream.
type reader struct {
	number int32
	// late marks a stream that appeared while following, and so may be a copy.
	late bool
}

func (s *Search) newFollower(watcher *follow.Watcher) *follower {
	return &follower{
		Search: s, watcher: watcher, report: Report{Zone: s.Format.Zone},
		tails: make(map[*follow.Tail]*tail), busy: make(map[*tail]bool),
		shown:    make(map[fingerprint]reader),
		reported: make(map[string]bool),
	}
}

// poll shows what is new at the time now. The last poll holds nothing back.
func (f *follower) poll(ctx context.Context, now time.Time, last bool, show func(Update) error) error {
	records := new(order.Store)
	known, sources := len(f.report.Problems), f.report.Sources
	look := f.watcher.Look(ctx, now, last, func(stream *source.Stream) error {
		out := f.newOutput(stream)
		out.writer = records.NewWriter()
		defer out.writer.Close()
		stream.UTF16 = stream.UTF16 && !stream.Late // it is read again whenever it grows
		return f.search(ctx, stream, &f.report, out.show)
	})
	for _, grown := range look.Tails {
		if f.tails[grown] == nil {
			f.tails[grown] = f.newTail(grown)
		}
		f.tails[grown].grew, f.busy[f.tails[grown]] = true, true
	}
	for t := range f.busy {
		t.out.writer = records.NewWriter()
		if !t.poll(ctx, now, last) {
			delete(f.busy, t)
		}
		if t.out.writer.Close(); t.source.Ended {
			delete(f.tails, t.source)
		}
	}
	f.polled = true
	f.report.Sources, f.report.Special = sources+look.Opened, look.Special

	var fresh []source.Problem
	for _, problem := range append(look.Problems, f.report.Problems[known:]...) {
		if !f.reported[problem.Error()] && !errors.Is(problem, source.ErrRewritten) {
			f.reported[problem.Error()] = true
			fresh = append(fresh, problem)
		}
	}
	f.report.Problems = append(f.report.Problems[:known], fresh...)
	return errors.Join(show(Update{records.All, fresh}), records.Close())
}

// An output takes the records of one stream, and drops those that a copy of it gave.
type output struct {
	*follower
	reader reader
	stream *source.Stream
	writer *order.Writer
	// firstLine tells the stream's content from that of others.
	firstLine string
}

func (f *follower) newOutput(stream *source.Stream) *output {
	f.readers++
	out := &output{follower: f, reader: reader{f.readers, stream.Late}, stream: stream}
	if stream.InOrder() {
		out.readFirstLine()
	}
	return out
}

func (o *output) readFirstLine() {
	if o.firstLine == "" {
		head := make([]byte, 256)
		n, _ := o.stream.Text.ReadAt(head, 0) // the scan meets the same error and reports it
		o.firstLine, _, _ = strings.Cut(string(head[:n]), "\n")
	}
}

func (o *output) show(r *record.Record) {
	seen := fingerprintOf(o.firstLine, r)
	if other, ok := o.shown[seen]; ok && other != o.reader && (other.late || o.reader.late) {
		return
	}
	o.shown[seen] = o.reader
	o.report.count(r)
	o.addLinks(&o.report.links, r)
	o.writer.Add(r)
}
