package sequence

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A batch is meant to last between one and two of these.
	targetLife = 15 * time.Minute
	maxBatch   = 1_000_000
	// retryPause keeps every call from asking a store that has just failed.
	retryPause = 100 * time.Millisecond
)

// buffered serves numbers from one batch while it claims the next.
type buffered struct {
	*claimer
	waits *atomic.Uint64

	mu      sync.Mutex
	current Range // what is left of it
	spare   Range
	lowMark int64   // with this many left in current, the spare is wanted
	refill  *refill // the latest claim
	sizer   sizer
}

// A refill is one attempt to claim the spare batch.
type refill struct {
	done  chan struct{}
	ended time.Time // zero while it is under way
	err   error
}

func (b *buffered) next(ctx context.Context) (int64, error) {
	for waited := false; ; waited = true {
		n, refill, err := b.take()
		if refill == nil {
			return n, err
		}
		if !waited {
			b.waits.Add(1)
		}
		if err := b.finish(ctx, refill); err != nil {
			return 0, err
		}
	}
}

// load waits for the first batch.
func (b *buffered) load(ctx context.Context) error {
	b.mu.Lock()
	refill, err := b.wantSpare()
	b.mu.Unlock()
	if err != nil {
		return err
	}
	return b.finish(ctx, refill)
}

func (b *buffered) finish(ctx context.Context, r *refill) error {
	if err := b.await(ctx, r.done); err != nil {
		return err
	}
	return r.err
}

// take returns a number, or if both batches are empty the refill to wait for.
func (b *buffered) take() (int64, *refill, error) {
	if err := b.err(); err != nil {
		return 0, nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.current.Count == 0 {
		if b.spare.Count == 0 {
			refill, err := b.wantSpare()
			return 0, refill, err
		}
		b.current, b.spare = b.spare, Range{}
		b.lowMark = b.current.Count - b.current.Count/10
	}
	n := b.current.First
	b.current.First++
	b.current.Count--
	if b.current.Count <= b.lowMark && b.spare.Count == 0 {
		_, _ = b.wantSpare() // It fails only once closed, which the next call reports.
	}
	return n, nil, nil
}

// wantSpare returns the refill that is under way or has only just failed, or
// else starts one. The caller holds b.mu.
func (b *buffered) wantSpare() (*refill, error) {
	if r := b.refill; r != nil && (r.ended.IsZero() || r.err != nil && time.Since(r.ended) < retryPause) {
		return r, nil
	}
	r := &refill{done: make(chan struct{})}
	err := b.start(b.sizer.next(time.Now()), func(batch Range, err error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		r.ended, r.err = time.Now(), err
		if err == nil {
			b.spare = batch
			b.sizer.claimed(batch.Count, r.ended)
		}
		close(r.done)
	})
	if err != nil {
		return nil, err
	}
	b.refill = r
	return r, nil
}

// A sizer adapts the size of a batch to the demand.
type sizer struct {
	claims int
	size   int64 // of the last batch
	at     time.Time
}

func (s *sizer) claimed(size int64, now time.Time) {
	s.claims, s.size, s.at = s.claims+1, size, now
}

// next returns the size to ask for. The store raises it to its own least.
func (s *sizer) next(now time.Time) int64 {
	// The second claim follows the first by a tenth of a batch, so it is only
	// from the third that the gap between claims is a batch's life.
	switch life := now.Sub(s.at); {
	case s.claims < 2:
		return 1
	case life < targetLife:
		return 2 * min(s.size, maxBatch/2)
	case life > 2*targetLife:
		return max(s.size/2, 1)
	}
	return s.size
}
