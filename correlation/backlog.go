package correlation

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/corrid/corrid/internal/logattr"
)

const (
	maxHeldInProcess = 32 << 20
	heldOverhead     = 256 // about what a held record takes besides its values
)

// WithDebugOnFailure holds the DEBUG records of each request, message and [Run],
// and writes them only if that hop goes wrong. It goes wrong when its hop record
// is an ERROR, when it logs an ERROR or makes a call that fails, or when it passes
// [WithSlowThreshold]. Its later records are then written at once.
//
// It holds what the logger's level would hide, from DEBUG up, for slog (package
// logctx) and zap. Nothing is held after a bare Extract, [Start] or [Detach].
// A Run inside a request is a hop of its own, which holds its own records.
//
// A hop holds about 1 MiB at most, and the process 32 MiB. Past that the oldest
// records go, and dropped_records in the hop record counts them.
func WithDebugOnFailure() Option {
	return option(func(p *Propagator) error {
		p.holdsDebug = true
		return nil
	})
}

// A Backlog holds one hop's records for [WithDebugOnFailure]. It is for a
// logger's adapter, which must do three things:
//
//   - Accept records below the logger's level if [Backlog.Enabled] says so.
//   - Give each of those to [Backlog.Hold].
//   - Call [Backlog.Flush] before it writes an ERROR.
//
// It is safe for concurrent use. A nil Backlog holds nothing.
type Backlog struct {
	failed, ended atomic.Bool // set under mu
	flushing      sync.Mutex  // keeps later records behind the held ones

	mu      sync.Mutex // never held while a logger runs
	records []sizedRecord
	size    int
	dropped int

	older, newer *Backlog // its place in backlogs, exactly if it has records; under that lock
}

// A HeldRecord is a log record with copies of its values, since it may be written
// later and on another goroutine. A [Backlog] calls one of its methods, once.
type HeldRecord interface {
	// Write writes the record, whatever the logger's level.
	Write()

	// Discard says that the record will not be written. It must not block or log.
	Discard()
}

type sizedRecord struct {
	HeldRecord
	size int
}

// heldCall is the record of an outbound call, below the logger's level.
type heldCall struct {
	ctx     context.Context
	handler slog.Handler
	entry   slog.Record
}

func (h *heldCall) Write() { _ = h.handler.Handle(h.ctx, h.entry) }
func (*heldCall) Discard() {}

// backlogs bounds what the process holds. Its lock comes after a Backlog's.
var backlogs struct {
	size           atomic.Int64 // includes records that wait for a slow logger
	mu             sync.Mutex
	oldest, newest *Backlog // of those that have records, by when they began to hold them
}

// BacklogOf returns the backlog of the hop that ctx is in, or nil. A context
// from [Detach] or [InLogger] has none.
func BacklogOf(ctx context.Context) *Backlog {
	if s, _ := stateOf(ctx); !s.detached && !s.inLogger {
		return s.backlog()
	}
	return nil
}

func (s *state) backlog() *Backlog {
	if s.hop == nil || s.hop.record == nil {
		return nil
	}
	return s.hop.record.backlog
}

// Enabled reports whether b wants records: its hop is running, or has gone wrong.
func (b *Backlog) Enabled() bool { return b != nil && (!b.ended.Load() || b.failed.Load()) }

// Hold writes record if the hop goes wrong, and at once if it has already. The
// record's values take size bytes.
func (b *Backlog) Hold(size int, record HeldRecord) {
	if b == nil {
		record.Discard()
		return
	}
	size += heldOverhead
	b.mu.Lock()
	failed := b.failed.Load()
	switch {
	case failed:
	case b.ended.Load():
		record.Discard()
	case size > logattr.MaxHeld:
		record.Discard()
		b.dropped++
	default:
		b.add(sizedRecord{record, size})
	}
	b.mu.Unlock()

	if failed {
		b.Flush() // waits for one that is under way
		record.Write()
	} else {
		shrinkBacklogs()
	}
}

// Flush says that the hop has gone wrong, and writes what it holds, in order.
// It does nothing once the hop has ended well.
func (b *Backlog) Flush() {
	if b == nil {
		return
	}
	b.flushing.Lock()
	defer b.flushing.Unlock()
	b.mu.Lock()
	if !b.ended.Load() {
		b.failed.Store(true)
	}
	records, size := b.take()
	b.mu.Unlock()

	defer backlogs.size.Add(-int64(size))
	for _, r := range records {
		func() {
			defer func() { _ = recover() }() // one bad record must cost neither the others nor the request
			r.Write()
		}()
	}
}

// end drops what b holds.
func (b *Backlog) end() {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ended.Store(true)
	records, size := b.take()
	backlogs.size.Add(-int64(size))
	for _, r := range records {
		r.Discard()
	}
}

// lost returns how many records were dropped from a hop that has gone wrong.
func (b *Backlog) lost() int {
	if b == nil || !b.failed.Load() {
		return 0
	}
	return b.dropped // it no longer changes
}

// shrinkBacklogs drops the oldest records until the process is within its bound.
func shrinkBacklogs() {
	for backlogs.size.Load() > maxHeldInProcess {
		backlogs.mu.Lock()
		b := backlogs.oldest
		backlogs.mu.Unlock()
		if b == nil {
			return
		}
		b.mu.Lock()
		b.dropOldest()
		b.mu.Unlock()
	}
}

// The methods below need b.mu.

func (b *Backlog) add(r sizedRecord) {
	for b.size+r.size > logattr.MaxHeld {
		b.dropOldest()
	}
	if b.records == nil {
		b.records = make([]sizedRecord, 0, 8)
		backlogs.mu.Lock()
		b.older, b.newer = backlogs.newest, nil
		*b.linkFromOlder(), backlogs.newest = b, b
		backlogs.mu.Unlock()
	}
	b.records, b.size = append(b.records, r), b.size+r.size
	backlogs.size.Add(int64(r.size))
}

func (b *Backlog) dropOldest() {
	if len(b.records) == 0 {
		return
	}
	size := b.records[0].size
	b.records[0].Discard()
	b.records[0] = sizedRecord{}
	b.records, b.size, b.dropped = b.records[1:], b.size-size, b.dropped+1
	if backlogs.size.Add(-int64(size)); len(b.records) == 0 {
		b.take()
	}
}

// take empties b. The records still count in backlogs.size.
func (b *Backlog) take() (records []sizedRecord, size int) {
	if b.records != nil {
		backlogs.mu.Lock()
		*b.linkFromOlder(), *b.linkFromNewer() = b.newer, b.older
		b.older, b.newer = nil, nil
		backlogs.mu.Unlock()
	}
	records, size = b.records, b.size
	b.records, b.size = nil, 0
	return records, size
}

func (b *Backlog) linkFromOlder() **Backlog {
	if b.older == nil {
		return &backlogs.oldest
	}
	return &b.older.newer
}

func (b *Backlog) linkFromNewer() **Backlog {
	if b.newer == nil {
		return &backlogs.newest
	}
	return &b.newer.older
}
