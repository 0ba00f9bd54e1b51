package sequence_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/idgen/sequence"
	"github.com/corrid/corrid/internal/idtest"
	"github.com/corrid/corrid/internal/wait"
)

func eachKind(t *testing.T, test func(t *testing.T, kind string)) {
	for kind := range kinds {
		t.Run(kind, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, kind) }) })
	}
}

func TestStampede(t *testing.T) {
	for kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			s := open(t, kind, new(store))
			g, err := s.Generator("order-")
			if err != nil {
				t.Fatal(err)
			}
			idtest.Stampede(t, g, 10_000, true)
			if got := s.Stats().Issued; got != idtest.Goroutines*10_000 {
				t.Errorf("Issued = %d", got)
			}
		})
	}
}

func TestDeadlineHoldsWhenTheStoreIgnoresIt(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		from := new(store)
		s := open(t, kind, from)
		var stuck atomic.Int64
		release := make(chan struct{})
		from.onClaim(func(context.Context) error { stuck.Add(1); <-release; return nil })

		var callers sync.WaitGroup
		start := time.Now()
		for range 500 {
			callers.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
				defer cancel()
				if _, err := drain(ctx, s); !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("Next failed with %v", err)
				}
			})
		}
		callers.Wait()
		if time.Since(start) != 50*time.Millisecond || stuck.Load() > 64 {
			t.Errorf("callers waited %v, and left %d claims stuck", time.Since(start), stuck.Load())
		}
		if _, err := s.Next(t.Context()); err == nil || !strings.Contains(err.Error(), "has not answered") {
			t.Errorf("with no deadline, Next failed with %v", err)
		}
		close(release)
		take(t, s, 1)
	})
}

func TestCallersDeadlineDoesNotCancelAClaim(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		from := new(store)
		s := open(t, kind, from)
		from.onClaim(func(ctx context.Context) error { return wait.Sleep(ctx, time.Second) })
		claims := len(from.sizes)
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := drain(ctx, s); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Next failed with %v", err)
		}
		time.Sleep(2 * time.Second)
		synctest.Wait()
		if len(from.sizes) != claims+1 {
			t.Error("the slow claim did not finish")
		}
	})
}

func TestCounterThatGoesBackwardsIsRefusedForGood(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		from := new(store)
		s := open(t, kind, from)
		last := take(t, s, 100)
		synctest.Wait()
		from.last -= 10
		for range 1000 {
			n, err := s.Next(t.Context())
			if err != nil {
				break
			}
			if n <= last {
				t.Fatalf("%d came after %d", n, last)
			}
			last = n
		}
		from.last += 1000 // as other processes might move it
		time.Sleep(time.Minute)
		if n, err := s.Next(t.Context()); !errors.Is(err, sequence.ErrBackwards) {
			t.Errorf("Next() = %d, %v", n, err)
		}
	})
}

func TestLanesRiseSeparately(t *testing.T) {
	ranges := []sequence.Range{{First: 101, Count: 1}, {First: 2, Count: 1, Lane: 1}, {First: 103, Count: 1}, {First: 2, Count: 1, Lane: 1}}
	s := open(t, "counter", storeFunc(func() (r sequence.Range) {
		r, ranges = ranges[0], ranges[1:]
		return r
	}))
	if n, err := drain(t.Context(), s); n != 3 || !errors.Is(err, sequence.ErrBackwards) {
		t.Errorf("failed after %d numbers with %v", n, err)
	}
}

func TestImpossibleRangeIsRefused(t *testing.T) {
	for _, r := range []sequence.Range{{}, {First: -5, Count: 10}, {First: math.MaxInt64 - 1, Count: 5}} {
		if _, err := sequence.NewSegment(t.Context(), storeFunc(func() sequence.Range { return r })); err == nil {
			t.Errorf("%+v was accepted", r)
		}
	}
}

func TestCloseEndsAClaimAndItsWaiters(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		from := new(store)
		s := open(t, kind, from)
		from.onClaim(func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
		failure := make(chan error)
		go func() { _, err := drain(t.Context(), s); failure <- err }()
		synctest.Wait()
		start := time.Now()
		if err := s.Close(); err != nil || time.Since(start) != 0 {
			t.Errorf("Close returned %v after %v", err, time.Since(start))
		}
		if _, err := s.Next(t.Context()); !errors.Is(err, idgen.ErrClosed) || !errors.Is(<-failure, idgen.ErrClosed) {
			t.Errorf("Next failed with %v", err)
		}
	})
}

func TestCloseGivesUpOnAStoreThatNeverReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		s := sequence.NewCounter(storeFunc(func() sequence.Range { <-release; return sequence.Range{} }))
		if _, err := s.Next(t.Context()); err == nil {
			t.Error("Next succeeded")
		}
		if err := s.Close(); err == nil || !strings.Contains(err.Error(), "has not returned") {
			t.Errorf("Close() = %v", err)
		}
	})
}

func TestGeneratorNeedsASearchablePrefix(t *testing.T) {
	s := open(t, "counter", new(store))
	for _, prefix := range []string{"", "42", "shop1", "my order-", "é", strings.Repeat("a", 237)} {
		if _, err := s.Generator(prefix); err == nil {
			t.Errorf("the prefix %q was accepted", prefix)
		}
	}
}

func TestMist(t *testing.T) {
	const first = 1<<47 - 1000
	s := open(t, "mist", &store{last: first - 1, step: 5000})
	var ones, zeros int64
	for i := range int64(1000) {
		id := take(t, s, 1)
		if id>>16 != first+i {
			t.Fatalf("ID %d has the counter %d", i, id>>16)
		}
		ones, zeros = ones|id, zeros|^id
	}
	if varied := uint16(ones & zeros); varied != math.MaxUint16 {
		t.Errorf("only the salt bits %016b varied", varied)
	}
	if id, err := s.Next(t.Context()); !errors.Is(err, idgen.ErrExhausted) {
		t.Errorf("past 47 bits, Next() = %d, %v", id, err)
	}
}
