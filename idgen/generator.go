package idgen

import "context"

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
// of this package that never wait, which always mint a valid correlation ID.
func CanBlock(g Generator) bool {
	_, ok := g.(interface{ neverWaits() })
	return !ok
}

// instant is embedded in the generators that never wait.
type instant struct{}

func (instant) neverWaits() {}
