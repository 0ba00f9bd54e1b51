package correlation

import (
	"context"
	"fmt"

	"github.com/corrid/corrid/internal/hop"
	"github.com/corrid/corrid/internal/idtext"
)

// FromContext returns the correlation ID in ctx, or "" if there is none.
func FromContext(ctx context.Context) string { return hop.Look(ctx).ID() }

// WithID returns a context whose correlation ID is id, such as an order
// number. The trace, hop and fields of ctx stay. If id is not valid, WithID
// returns ctx itself and an error that says why, without quoting id.
func WithID(ctx context.Context, id string) (context.Context, error) {
	if err := idtext.Check(id); err != nil {
		return ctx, fmt.Errorf("correlation: %w", err)
	}
	view := hop.Look(ctx)
	c := copyHop(view.Parent(), view)
	if view.Found != nil {
		c.Call = view.Found.Call
	}
	if c.Hop.ID != id {
		c.Hop.ID, c.Hop.Minted, c.Hop.RandomULID = id, false, false
	}
	return c, nil
}

// Ensure returns ctx if it has a correlation ID, and otherwise a context with
// a new ULID.
func Ensure(ctx context.Context) context.Context { return defaults.Ensure(ctx) }

// Start returns a context with a new ULID, whatever ctx holds. Call it for
// each run of a job.
func Start(ctx context.Context) context.Context { return defaults.Start(ctx) }

// Detach returns a context for work that outlives a request. It has the ID,
// fields, scope, hop, span and baggage of ctx, but no deadline, no other value
// and no link to ctx, so it stays right after a framework reuses ctx.
func Detach(ctx context.Context) context.Context {
	view := hop.Look(ctx)
	parent := view.CopyTracing(context.Background())
	if view.Found == nil {
		return parent
	}
	return copyHop(parent, view)
}

// copyHop returns a context below parent with its own copy of the view's hop.
func copyHop(parent context.Context, view hop.View) *hop.Context {
	c := hop.New(parent, view.Diagnostics())
	if view.Found != nil {
		c.Hop.CopyFrom(view.Found.Hop)
	}
	return c
}
