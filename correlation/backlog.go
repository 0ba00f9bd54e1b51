package correlation

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/corrid/corrid/internal/logattr"
)

// heldOverhead is about what a held record takes besides its values.
const heldOverhead = 256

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
	queue   *queue     // nil while it has no records
	dropped int
}

// A HeldRecord is a log record with copies of its values, since it may be written
// later and on another goroutine. A [Backlog] calls one of its methods, once.
type HeldRecord interface {
	// Write writes the record, whatever the logger's level.
	Write()

	// Discard says that the record will not be written. It must not block or log.
	Discard()
}

// heldCall is the record of an outbound call, below the logger's level.
type heldCall struct {
	ctx     context.Context
	handler slog.Handler
	entry   slog.Record
}

func (h *heldCall) Write() { _ = h.handler.Handle(h.ctx, h.entry) }
func (*heldCall) Discard() {}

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
		b.add(record, size)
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
	q := b.take()
	b.mu.Unlock()

	q.empty(func(r HeldRecord) {
		defer func() { _ = recover() }() // one bad record must cost neither the others nor the request
		r.Write()
	})
}

// end drops what b holds.
func (b *Backlog) end() {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ended.Store(true)
	b.take().empty(HeldRecord.Discard)
}

// lost returns how many records were dropped from a hop that has gone wrong.
func (b *Backlog) lost() int {
	if b == nil || !b.failed.Load() {
		return 0
	}
	return b.dropped // it no longer changes
}
