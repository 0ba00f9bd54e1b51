package idgen

import (
	"context"
	"errors"
)

// Errors that generators of any package may wrap.
var (
	// ErrExhausted means that a scheme has run out of time, counter values or
	// worker numbers.
	ErrExhausted = errors.New("exhausted")
	// ErrClosed means that a generator was used after its Close.
	ErrClosed = errors.New("the generator is closed")
)

// A Generator mints IDs. It must be safe for concurrent use, and if it can
// wait for anything it must give up when ctx ends.
type Generator interface {
	NewID(ctx context.Context) (string, error)
}

// Func makes a [Generator] of a function, for a scheme of your own or for
// fixed IDs in tests.
type Func func(ctx context.Context) (string, error)

// NewID calls f.
func (f Func) NewID(ctx context.Context) (string, error) { return f(ctx) }

// CanBlock reports whether g may wait for a clock or a server, so that a
// caller should give it a deadline. It is true of every generator but those
// of this package that never wait, whose every ID is a valid correlation ID.
func CanBlock(g Generator) bool {
	_, ok := g.(interface{ neverWaits() })
	return !ok
}

// Stats counts what a generator of package snowflake or sequence has done
// since it was made. A count that does not apply to the scheme stays zero.
type Stats struct {
	// Issued counts IDs handed out.
	Issued uint64
	// Saturations counts ticks in which a caller found the sequence used up.
	Saturations uint64
	// ClockRegressions counts the times that the clock was seen to step back.
	ClockRegressions uint64
	// BufferWaits counts calls that found the buffers empty.
	BufferWaits uint64
	// WorkerConflicts counts the times that the worker number was found in
	// another process's hands.
	WorkerConflicts uint64
}

// instant is embedded in the generators that never wait.
type instant struct{}

func (instant) neverWaits() {}

// instantFunc is a generator that never waits. It is used by pointer, since
// comparing two functions in a Generator would panic.
type instantFunc struct {
	instant
	Func
}

func neverWaiting(f Func) Generator { return &instantFunc{Func: f} }

// waitingLike returns f, which calls inner, as a generator that waits only if inner does.
func waitingLike(inner Generator, f Func) Generator {
	if CanBlock(inner) {
		return f
	}
	return neverWaiting(f)
}
