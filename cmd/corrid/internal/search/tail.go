package search

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/follow"
	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/record/assemble"
	"github.com/corrid/corrid/cmd/corrid/internal/search/scan"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

const (
	// recordPatience is the longest that a record waits for more of its lines.
	// Those that come later are shown by themselves.
	recordPatience = time.Second
	// linePatience is how long a log must be quiet before its unfinished last
	// line is shown as it is.
	linePatience = 5 * time.Second
)

// A tail selects the records of one growing stream.
type tail struct {
	source *follow.Tail
	// lines is source as far as its lines are whole.
	lines    source.Stream
	scanner  *scan.Scanner
	selector *selector
	out      *output
	// grew means that source has changed since the last poll.
	grew    bool
	now     time.Time
	patient bool

	// waiting holds the hits from an unfinished line on, which has waited since stalledAt.
	waiting   []scan.Hit
	stalledAt time.Time
	open      []openRecord
}

// An openRecord is one that more text could add to.
type openRecord struct {
	*record.Record
	at      assemble.Position
	foundAt time.Time
	shown   bool
}

func (f *follower) newTail(grown *follow.Tail) *tail {
	t := &tail{source: grown, lines: grown.Stream, scanner: f.newScanner(&grown.Stream)}
	t.lines.Size = 0
	t.out = f.newOutput(&grown.Stream)
	t.selector = f.newSelector(&t.lines, &f.report, t.take)
	return t
}

// poll shows the records that have become ready, or with flush, all. It reports
// whether there is more to show even if the text stays as it is.
func (t *tail) poll(ctx context.Context, now time.Time, flush bool) (busy bool) {
	flush = flush || t.source.Ended || now.Sub(t.source.ChangedAt) >= linePatience
	limit := t.source.Size
	if !flush {
		limit = t.endOfLines()
	}
	// What was there from the start is not waited for.
	t.now, t.patient = now, !flush && t.grew && t.out.polled
	t.grew, t.lines.Name = false, t.source.Name
	if limit > t.lines.Size {
		t.lines.Text, t.lines.Size, t.lines.Written = io.NewSectionReader(t.source.Text, 0, limit), limit, t.source.Written
		if t.selector.decoder != nil {
			t.selector.decoder.Grown()
			t.reread()
		}
	}
	t.release()
	t.readOn(ctx, flush)
	return len(t.waiting) > 0 || t.lines.Size < t.source.Size ||
		slices.ContainsFunc(t.open, func(r openRecord) bool { return !r.shown })
}

// endOfLines returns where the text's last whole line ends.
func (t *tail) endOfLines() int64 {
	block := make([]byte, min(4<<10, t.source.Size-t.lines.Size))
	for end := t.source.Size; end > t.lines.Size; end -= int64(len(block)) {
		start := max(t.lines.Size, end-int64(len(block)))
		n, _ := t.source.Text.ReadAt(block[:end-start], start) // the scan meets the same error and reports it
		if i := bytes.LastIndexByte(block[:n], '\n'); i >= 0 {
			return start + int64(i) + 1
		}
	}
	return t.lines.Size
}

// readOn scans the new lines and selects their records.
func (t *tail) readOn(ctx context.Context, flush bool) {
	report := t.selector.report
	start, near := t.scanner.Offset(), t.scanner.Near
	var err error
	for err == nil {
		var hits []scan.Hit
		if hits, err = t.scanner.Next(t.lines.Size); err == nil && ctx.Err() != nil {
			err = source.ErrInterrupted
		}
		t.waiting = append(t.waiting, hits...)
		t.selectWaiting(flush)
	}
	if !errors.Is(err, io.EOF) {
		report.fail(t.lines.Name, err)
	}
	report.Bytes += t.scanner.Offset() - start
	report.Near += t.scanner.Near - near
	t.selector.checkScanner(t.scanner)

	needed := t.scanner.Unfinished()
	if len(t.waiting) > 0 {
		needed = t.waiting[0].Offset
	}
	if len(t.open) > 0 {
		needed = min(needed, t.open[0].at.Offset)
	}
	t.source.Passed(needed)
}

// selectWaiting goes through the hits as far as a line that lacks its last fragment.
func (t *tail) selectWaiting(flush bool) {
	if len(t.waiting) > 0 || t.source.InOrder() && t.lines.Size > 0 {
		t.out.readFirstLine()
		if t.selector.decoder == nil {
			t.selector.open()
			t.selector.decoder.Grown()
		}
	}
	for ; len(t.waiting) > 0; t.waiting = t.waiting[1:] {
		hit := t.waiting[0]
		if p := t.unfinished(hit); p != nil && !flush {
			if t.stalledAt.IsZero() {
				t.stalledAt = t.now
			}
			if t.now.Sub(t.stalledAt) < linePatience {
				t.selector.catchUp(p.Offset)
				return
			}
		}
		t.stalledAt = time.Time{}
		t.selector.hit(hit)
	}
	t.waiting = nil
	t.selector.catchUp(t.scanner.Offset())
}

func (t *tail) unfinished(hit scan.Hit) *assemble.Passage {
	if t.selector.seeker == nil || t.selector.judged(hit) {
		return nil
	}
	if p := t.selector.seeker.At(assemble.Position{Offset: hit.Offset, Line: hit.Line}); p != nil && p.Unfinished {
		return p
	}
	return nil
}

// take is given each selected record. While the text is growing it holds back
// one that could grow too.
func (t *tail) take(r *record.Record) {
	p := t.selector.passage
	if p.Open && r.Raw == p.Logged() {
		if t.open = append(t.open, openRecord{r.Clone(), p.Position, t.now, !t.patient}); t.patient {
			return
		}
	}
	t.out.show(r)
}

// release shows the records that have waited long enough.
func (t *tail) release() {
	for i := range t.open {
		if r := &t.open[i]; !r.shown && (!t.patient || t.now.Sub(r.foundAt) >= recordPatience) {
			t.out.show(r.Record)
			r.shown = true
		}
	}
}

// reread adds to the open records what they have gained, and shows those that
// are now whole. Of one that was shown already, it shows only the new lines.
func (t *tail) reread() {
	open := t.open[:0]
	for _, r := range t.open {
		p := t.selector.seeker.At(r.at)
		if p != nil && p.Position == r.at && p.Logged() != r.Raw {
			for grown := range t.selector.decoder.Records(p) {
				t.update(&r, grown)
				break
			}
		}
		if p != nil && p.Open {
			open = append(open, r)
		} else if !r.shown {
			t.out.show(r.Record)
		}
	}
	t.open = open
}

func (t *tail) update(r *openRecord, grown *record.Record) {
	grown.Context, grown.NeighbourTime = r.Context, r.NeighbourTime
	before := r.Raw
	if r.Record = grown.Clone(); !r.shown {
		return
	}
	if added, ok := strings.CutPrefix(grown.Raw, before+"\n"); ok {
		grown.Detail = grown.Detail[max(0, len(grown.Detail)-strings.Count(added, "\n")-1):]
		grown.Raw, grown.Message, grown.Fields, grown.Context = added, "(continued)", nil, true
	}
	t.out.show(grown)
}
