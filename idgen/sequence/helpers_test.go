package sequence_test

import (
	"context"
	"sync"
	"testing"

	"github.com/corrid/corrid/idgen/sequence"
)

// Most tests run in a synctest bubble, where waits take no real time and a
// goroutine left behind by Close fails the test.

// A store is a counter in memory whose first number is 1.
type store struct {
	step int64 // its least batch

	mu     sync.Mutex
	last   int64
	sizes  []int64                     // of the batches given
	before func(context.Context) error // runs at the start of each claim
}

func (s *store) Claim(ctx context.Context, n int64) (sequence.Range, error) {
	s.mu.Lock()
	before := s.before
	s.mu.Unlock()
	if before != nil {
		if err := before(ctx); err != nil {
			return sequence.Range{}, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	n = max(n, s.step)
	s.last, s.sizes = s.last+n, append(s.sizes, n)
	return sequence.Range{First: s.last - n + 1, Count: n}, nil
}

func (s *store) onClaim(before func(context.Context) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before = before
}

// storeFunc makes a store of a function.
type storeFunc func() sequence.Range

func (f storeFunc) Claim(context.Context, int64) (sequence.Range, error) { return f(), nil }

// kinds are the three ways to make a sequence.
var kinds = map[string]func(context.Context, sequence.Store) (*sequence.Sequence, error){
	"counter": func(_ context.Context, s sequence.Store) (*sequence.Sequence, error) {
		return sequence.NewCounter(s), nil
	},
	"segment": sequence.NewSegment,
	"mist":    sequence.NewMist,
}

func open(t *testing.T, kind string, from sequence.Store) *sequence.Sequence {
	t.Helper()
	s, err := kinds[kind](t.Context(), from)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// take uses n numbers, and returns the last.
func take(t *testing.T, s *sequence.Sequence, n int64) (last int64) {
	t.Helper()
	for range n {
		var err error
		if last, err = s.Next(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	return last
}

// drain uses numbers until there is an error, and returns how many and that error.
func drain(ctx context.Context, s *sequence.Sequence) (int, error) {
	for n := 0; n < 1_000_000; n++ {
		if _, err := s.Next(ctx); err != nil {
			return n, err
		}
	}
	return 0, nil
}
