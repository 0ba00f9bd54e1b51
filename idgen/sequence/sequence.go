package sequence

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/internal/flake"
	"github.com/corrid/corrid/internal/idtext"
)

// A Sequence hands out integers. It is safe for concurrent use.
type Sequence struct {
	claimer       *claimer
	next          func(ctx context.Context) (int64, error)
	issued, waits atomic.Uint64
}

// NewCounter returns a sequence that claims each number from store when it is
// asked for one. From a single counter, the numbers of all processes then rise
// in the order of the calls, but every call costs a round trip and fails while
// the store is down.
func NewCounter(store Store) *Sequence {
	s := &Sequence{claimer: newClaimer(store)}
	s.next = newDirect(s.claimer).next
	return s
}

// NewSegment returns Leaf's segment generator, having claimed its first batch
// within ctx. It holds two batches: once a tenth of one is used, it claims the
// next in the background, and so serves through an outage until both are empty.
//
// The first two batches have the store's least size. Then the size doubles, up
// to a million, when a batch has lasted under 15 minutes, and halves when it
// has lasted over 30.
func NewSegment(ctx context.Context, store Store) (*Sequence, error) {
	s := &Sequence{claimer: newClaimer(store)}
	b := &buffered{claimer: s.claimer, waits: &s.waits}
	s.next = b.next
	if err := b.load(ctx); err != nil {
		s.claimer.end(idgen.ErrClosed)
		return nil, fmt.Errorf("sequence: %w", err)
	}
	return s, nil
}

// NewMist returns a Mist generator: the numbers of [NewSegment], each followed
// by 16 random bits. They still rise, and hold no time, but one no longer gives
// away the next exactly. They run out when the counter needs 48 bits.
func NewMist(ctx context.Context, store Store) (*Sequence, error) {
	s, err := NewSegment(ctx, store)
	if err != nil {
		return nil, err
	}
	count := s.next
	s.next = func(ctx context.Context) (int64, error) {
		const saltBits = 2 * flake.MistSaltBits
		n, err := count(ctx)
		if err != nil {
			return 0, err
		}
		if n >= 1<<flake.MistCounterBits {
			return 0, fmt.Errorf("%w: the counter is at %d, past Mist's %d bits", idgen.ErrExhausted, n, flake.MistCounterBits)
		}
		return n<<saltBits | rand.Int64N(1<<saltBits), nil
	}
	return s, nil
}

// Next returns a new number. It waits for the store no longer than ctx lasts,
// even if the store's client ignores contexts.
func (s *Sequence) Next(ctx context.Context) (int64, error) {
	n, err := s.next(ctx)
	if err != nil {
		return 0, fmt.Errorf("sequence: %w", err)
	}
	s.issued.Add(1)
	return n, nil
}

// Generator returns a generator of the sequence's numbers in decimal, each
// after prefix, as in "order-42". A bare number could not be searched for in
// logs, so the prefix must be text that is valid in an ID and does not end in a
// digit.
func (s *Sequence) Generator(prefix string) (idgen.Generator, error) {
	longest := prefix + strconv.FormatInt(math.MaxInt64, 10)
	if err := idtext.Check(longest); err != nil {
		return nil, fmt.Errorf("sequence: the prefix cannot start an ID: %w", err)
	}
	if prefix == "" || strings.TrimRight(prefix, "0123456789") != prefix {
		return nil, errors.New(`sequence: the prefix must be there and not end in a digit, like "order-"`)
	}
	return idgen.Func(func(ctx context.Context) (string, error) {
		n, err := s.Next(ctx)
		if err != nil {
			return "", err
		}
		return prefix + strconv.FormatInt(n, 10), nil
	}), nil
}

// Stats returns the sequence's counts.
func (s *Sequence) Stats() idgen.Stats {
	return idgen.Stats{Issued: s.issued.Load(), BufferWaits: s.waits.Load()}
}

// Close cancels any claim under way and waits for its goroutine. It leaves the
// store's client open. If that client ignores the cancellation for six seconds,
// Close returns an error rather than hang.
func (s *Sequence) Close() error {
	if err := s.claimer.close(); err != nil {
		return fmt.Errorf("sequence: %w", err)
	}
	return nil
}
