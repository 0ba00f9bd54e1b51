package snowflake

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/internal/flake"
	"github.com/corrid/corrid/internal/worker"
)

// Errors that this package's functions wrap, beside [idgen.ErrExhausted] and
// [idgen.ErrClosed].
var (
	// ErrClock means that the clock has stepped back or stopped.
	ErrClock = worker.ErrClock
	// ErrWorkerConflict means that another process has the worker number.
	ErrWorkerConflict = worker.ErrConflict
	// ErrLeaseExpired means that the source could not be asked for more time.
	// The generator keeps trying, and mints again when it succeeds.
	ErrLeaseExpired = errors.New("the lease on the worker number has run out")
)

// An Option configures [New] or [NewCached].
type Option func(*config)

// WithClock replaces time.Now, for tests. The clock has to move: with most
// sources the first ID belongs to the tick after the one that New sees.
func WithClock(now func() time.Time) Option { return func(c *config) { c.now = now } }

// WithLeaseTerm sets how far ahead a lease is extended, which happens three
// times a term. The default is 9 s and the least 100 ms. A longer term outlasts
// a longer outage of the source, but after a crash the number's next holder
// has to wait out what is left of it.
func WithLeaseTerm(term time.Duration) Option { return func(c *config) { c.term = term } }

type config struct {
	layout flake.Layout
	source Source
	now    func() time.Time
	term   time.Duration
}

func newConfig(layout Layout, source Source, opts []Option) (*config, error) {
	c := &config{layout: flake.Layout(layout), source: source, now: time.Now, term: 9 * time.Second}
	for _, opt := range opts {
		opt(c)
	}
	if err := layout.check(); err != nil {
		return nil, err
	}
	if source == nil || c.now == nil {
		return nil, errors.New("the source or the clock is nil")
	}
	if c.term < 100*time.Millisecond {
		return nil, fmt.Errorf("a lease term of %v is under the least, 100ms", c.term)
	}
	_, err := c.tickAt(c.now())
	return c, err
}

// tickAt returns the tick of a time that the layout can hold.
func (c *config) tickAt(now time.Time) (int64, error) {
	tick := c.layout.TickAt(now)
	if tick < 0 {
		return 0, fmt.Errorf("%w: it reads %s, before the layout's epoch", ErrClock, stamp(now))
	}
	if tick >= c.layout.Ticks() {
		return 0, c.errRanOut()
	}
	return tick, nil
}

func (c *config) errRanOut() error {
	return fmt.Errorf("%w: the layout ends at %s", idgen.ErrExhausted, stamp(Layout(c.layout).End()))
}

// stamp writes a time for an error message.
func stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// A Generator mints IDs that rise with every call. It is safe for concurrent
// use, and never waits for its [Source] once it has started.
type Generator struct {
	minter minter
	close  func() error
}

var _ idgen.Generator = (*Generator)(nil)

// A minter is one way of choosing ticks and sequences.
type minter interface {
	next(ctx context.Context) (uint64, error)
	health() error
	stats() idgen.Stats
	close() error
}

// New returns a generator whose IDs bear the time at which they are minted. It
// claims a worker number from source, and waits until the IDs of the number's
// last holder are in the past. ctx limits that, not the generator's life. If
// ctx ends first, New takes up to 100 ms more to give the number back.
func New(ctx context.Context, layout Layout, source Source, opts ...Option) (*Generator, error) {
	return start(ctx, startLeased, layout, source, opts)
}

// NewCached returns Baidu's cached generator, which serves IDs from a ring of
// 65,536 minted ahead. It borrows from future ticks rather than wait, so its
// speed is not limited by the layout and the clock cannot stop it, but an ID's
// time is only a rough guide. Borrowing is safe only with a worker number that
// is never used again, so source must give a [Lease] that is Unique, as
// sqlstore's does.
func NewCached(ctx context.Context, layout Layout, source Source, opts ...Option) (*Generator, error) {
	return start(ctx, startRing, layout, source, opts)
}

func start(ctx context.Context, begin func(context.Context, *config) (minter, error), layout Layout, source Source, opts []Option) (*Generator, error) {
	c, err := newConfig(layout, source, opts)
	if err != nil {
		return nil, wrap(err)
	}
	m, err := begin(ctx, c)
	if err != nil {
		return nil, wrap(err)
	}
	return &Generator{minter: m, close: sync.OnceValue(m.close)}, nil
}

// Next returns a new ID. It waits only for the clock, and only while ctx lasts.
func (g *Generator) Next(ctx context.Context) (uint64, error) {
	id, err := g.minter.next(ctx)
	return id, wrap(err)
}

// NewID returns [Generator.Next] in decimal.
func (g *Generator) NewID(ctx context.Context) (string, error) {
	id, err := g.Next(ctx)
	if err != nil {
		return "", err
	}
	return strconv.FormatUint(id, 10), nil
}

// Health returns nil if the generator can mint, and otherwise the reason. Use
// it in a readiness check, so that a load balancer drops the node. It uses up
// no ID and does not wait, and it recovers without any call to Next.
func (g *Generator) Health() error { return wrap(g.minter.health()) }

// Stats returns the generator's counts.
func (g *Generator) Stats() idgen.Stats { return g.minter.stats() }

// Close stops the generator and its goroutine, and releases the worker number.
// If that fails, the number's next holder only waits longer. Later calls
// return the same result.
func (g *Generator) Close() error { return wrap(g.close()) }

// wrap names the package in an error that is leaving it.
func wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("snowflake: %w", err)
}
