package snowflake

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/internal/wait"
)

const (
	// smallStep is the largest step back of the clock that is waited out.
	smallStep = 5 * time.Millisecond
	// stallGrace is how long past a tick the clock may keep a caller waiting
	// before it counts as stopped.
	stallGrace = 100 * time.Millisecond
	// maxYields bounds a caller's busy wait for the next millisecond.
	maxYields = 20_000
)

// clocked mints in the clock's tick, within the ticks that it has been granted.
type clocked struct {
	*config
	expired chan struct{} // signalled when a caller finds the grant used up

	mu        sync.Mutex
	worker    int64
	lastTick  int64 // of the grant
	refusal   error // why no more has been granted
	closed    bool
	tick      int64     // of the last ID
	left      int64     // IDs that tick still has room for
	mintedMS  int64     // the clock's reading at the last ID
	behind    bool      // the clock's present step back has been counted
	saturated bool      // a wait for the end of tick has been counted
	heldSince time.Time // when the clock began to keep callers waiting
	counts    idgen.Stats
}

func newClocked(c *config) *clocked {
	return &clocked{config: c, expired: make(chan struct{}, 1), tick: -1, lastTick: -1}
}

func (c *clocked) next(ctx context.Context) (uint64, error) {
	for tries := 0; ; tries++ {
		id, pause, err := c.try()
		if pause == 0 {
			return id, err
		}
		// A sleep overshoots by about a millisecond, which would waste ticks.
		if pause <= time.Millisecond && tries < maxYields && ctx.Err() == nil {
			runtime.Gosched()
		} else if err := wait.Sleep(ctx, pause); err != nil {
			return 0, fmt.Errorf("waiting for the clock: %w", err)
		}
	}
}

// try returns an ID, or how long to pause before trying again, or an error.
func (c *clocked) try() (id uint64, pause time.Duration, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, tick, pause, err := c.readClock()
	if pause > 0 && !c.behind && !c.saturated {
		c.saturated = true
		c.counts.Saturations++
	}
	if pause > 0 || err != nil {
		return 0, pause, err
	}
	perTick := int64(1) << c.layout.SequenceBits
	if tick > c.tick {
		c.tick, c.left, c.saturated = tick, perTick, false
	}
	id = c.layout.Join(tick, c.worker, perTick-c.left)
	c.left--
	c.mintedMS = now.UnixMilli()
	c.counts.Issued++
	return id, 0, nil
}

func (c *clocked) health() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _, _, err := c.readClock()
	return err
}

// readClock applies the clock policy. With no pause and no error, an ID can be
// minted in tick. The caller holds c.mu, or readings could be seen out of order.
func (c *clocked) readClock() (now time.Time, tick int64, pause time.Duration, err error) {
	if c.closed {
		return now, 0, 0, idgen.ErrClosed
	}
	// Measured first, so that a process paused here does not blame the clock.
	held := !c.heldSince.IsZero()
	stalled := held && time.Since(c.heldSince) > c.layout.Tick+stallGrace
	now = c.now()

	step := time.Duration(c.mintedMS-now.UnixMilli()) * time.Millisecond
	if step > 0 && !c.behind {
		c.counts.ClockRegressions++
	}
	c.behind = step > 0
	if step > smallStep {
		return now, 0, 0, fmt.Errorf("%w: it is %v behind the last ID", ErrClock, step)
	}
	if tick, err = c.tickAt(now); err != nil {
		return now, 0, 0, err
	}

	switch {
	case tick > c.lastTick:
		return now, 0, 0, c.expire()
	case c.behind:
		pause = 2 * step
	case tick > c.tick || tick == c.tick && c.left > 0:
		c.heldSince = time.Time{}
		return now, tick, 0, nil
	default:
		pause = min(c.layout.TimeOf(c.tick+1).Sub(now), c.layout.Tick)
	}
	if stalled {
		return now, 0, 0, fmt.Errorf("%w: it has stopped short of %s", ErrClock, stamp(c.layout.TimeOf(c.tick+1)))
	}
	if !held {
		c.heldSince = time.Now()
	}
	return now, 0, pause, nil
}

// expire asks for a longer grant, and returns the error for being without one.
func (c *clocked) expire() error {
	select {
	case c.expired <- struct{}{}:
	default:
	}
	if c.refusal != nil {
		return fmt.Errorf("%w: %w", ErrLeaseExpired, c.refusal)
	}
	return ErrLeaseExpired
}

// assign changes to another worker number, to be used in later ticks than both
// the last ID's and after's. Nothing is minted until a grant.
func (c *clocked) assign(worker int64, after time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.worker, c.lastTick = worker, -1
	c.tick, c.left = max(c.tick, c.layout.TickAt(after)), 0
}

// grant allows IDs that bear a time up to until.
func (c *clocked) grant(until time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastTick, c.refusal = max(c.lastTick, c.layout.TickAt(until)), nil
}

// refuse notes why a grant was not had.
func (c *clocked) refuse(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refusal = err
	if errors.Is(err, ErrWorkerConflict) {
		c.counts.WorkerConflicts++
	}
}

// revoke ends the grant, and returns the latest time that an ID bears.
func (c *clocked) revoke() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastTick = -1
	return c.layout.TimeOf(c.tick)
}

// shut makes every later call fail.
func (c *clocked) shut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
}

func (c *clocked) stats() idgen.Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.counts
}
