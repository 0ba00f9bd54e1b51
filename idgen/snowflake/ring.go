package snowflake

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/corrid/corrid/idgen"
)

const ringSlots = 1 << 16

// A cursor has a cache line to itself, so that moving one does not slow the
// readers of its neighbours.
type cursor struct {
	_ [64]byte
	atomic.Uint64
	_ [56]byte
}

// A ring holds IDs minted ahead. Callers take them without a lock, and the one
// that finds it under half full refills it while the others go on.
type ring struct {
	*config
	worker int64
	closed atomic.Bool
	ranOut atomic.Bool // the layout's last ID has gone in
	waits  atomic.Uint64

	taken, filled cursor // counts of IDs, so they never wrap
	slots         [ringSlots]atomic.Uint64

	filling        sync.Mutex
	tick, sequence int64 // of the next ID to go in
}

func startRing(ctx context.Context, c *config) (minter, error) {
	lease, err := c.claim(ctx)
	if err != nil {
		return nil, err
	}
	if !lease.Unique {
		err := errors.New("the cached generator borrows future time, so it needs a source that never reuses a worker number")
		return nil, errors.Join(err, lease.release(ctx, lease.After))
	}
	r := &ring{config: c, worker: lease.Worker}
	r.fill()
	return r, nil
}

func (r *ring) next(context.Context) (uint64, error) {
	for !r.closed.Load() {
		taken := r.taken.Load()
		left := r.filled.Load() - taken
		if left == 0 {
			if err := r.refillEmpty(); err != nil {
				return 0, err
			}
			continue
		}
		// The slot is not overwritten until taken has moved past it, in which
		// case the swap fails.
		id := r.slots[taken%ringSlots].Load()
		if !r.taken.CompareAndSwap(taken, taken+1) {
			continue
		}
		if left <= ringSlots/2 && r.filling.TryLock() {
			r.fill()
			r.filling.Unlock()
		}
		return id, nil
	}
	return 0, idgen.ErrClosed
}

// refillEmpty waits for a refill under way, which is a fraction of a
// millisecond's work, or else does one.
func (r *ring) refillEmpty() error {
	if err := r.health(); err != nil {
		return err
	}
	r.waits.Add(1)
	r.filling.Lock()
	defer r.filling.Unlock()
	r.fill()
	return nil
}

// fill tops the ring up, unless the layout has run out. The caller holds r.filling.
func (r *ring) fill() {
	// After a quiet spell, catch up with the clock.
	if tick, err := r.tickAt(r.now()); err == nil && tick > r.tick {
		r.tick, r.sequence = tick, 0
	}
	filled, full := r.filled.Load(), r.taken.Load()+ringSlots
	for ; filled < full && r.tick < r.layout.Ticks(); filled++ {
		r.slots[filled%ringSlots].Store(r.layout.Join(r.tick, r.worker, r.sequence))
		if r.sequence++; r.sequence == 1<<r.layout.SequenceBits {
			r.tick, r.sequence = r.tick+1, 0
		}
	}
	r.filled.Store(filled)
	r.ranOut.Store(r.tick == r.layout.Ticks())
}

func (r *ring) health() error {
	switch {
	case r.closed.Load():
		return idgen.ErrClosed
	case r.ranOut.Load() && r.taken.Load() == r.filled.Load():
		return r.errRanOut()
	}
	return nil
}

func (r *ring) stats() idgen.Stats {
	return idgen.Stats{Issued: r.taken.Load(), BufferWaits: r.waits.Load()}
}

func (r *ring) close() error {
	r.closed.Store(true)
	return nil
}
