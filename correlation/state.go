package correlation

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/internal/framework"
	"github.com/corrid/corrid/internal/w3c"
)

// A state is all that a context holds for corrid, and is itself the one context
// that corrid adds. It never changes once it has been returned. Its strings are
// copies, so it keeps no header or buffer alive.
//
// A state made directly from another takes that one's place in the chain, and
// answers for the span and baggage itself. So a context that passes through
// corrid in a loop does not grow, and corrid's lookups stop at the nearest state.
type state struct {
	context.Context

	id      string
	hop     *hop     // nil exactly if there is no ID
	lineage *lineage // never nil
	local   *local   // never nil

	debug      bool
	randomULID bool // the ID was minted on this hop, as a ULID whose low 80 bits are random
	detached   bool // see Detach
	inLogger   bool // see InLogger
}

// A lineage is what came with the ID, and goes on with it. Many hops have none.
type lineage struct {
	traceparent   w3c.Traceparent // as received
	tracestate    string
	hopID         string
	causationID   string
	clientID      string // the ID that an untrusted caller sent
	b3            *b3Values
	loggedBaggage *[]string
}

// A local is what this program has put in the context, beside the ID.
type local struct {
	fields  []slog.Attr
	scope   string
	span    trace.Span // nil hides the parent's
	baggage any        // OpenTelemetry's own context value; nil hides the parent's
}

var (
	noLineage lineage
	noLocal   local
	noState   = state{Context: context.Background(), lineage: &noLineage, local: &noLocal}
)

type stateKey struct{}

// Value implements [context.Context].
func (s *state) Value(key any) any {
	switch key.(type) {
	case stateKey:
		return s
	case framework.HopKey:
		return s.hop
	}
	switch key {
	case spanKey:
		return s.local.span
	case baggageKey:
		return s.local.baggage
	case framework.Key:
		return nil
	default:
		return s.Context.Value(key)
	}
}

// String keeps a printed context from reading fields that other goroutines write.
func (s *state) String() string { return "correlation.Context(" + s.id + ")" }

// stateOf returns the nearest state in ctx, or noState. It also returns the
// context in which to look for the current span and baggage. That is ctx, unless
// ctx is a framework's context that hides its request's.
func stateOf(ctx context.Context) (*state, context.Context) {
	if ctx == nil {
		return &noState, noState.Context
	}
	if s, ok := ctx.(*state); ok {
		return s, ctx
	}
	if s, ok := ctx.Value(stateKey{}).(*state); ok {
		return s, ctx
	}
	if request, ok := ctx.Value(framework.Key).(framework.Request); ok {
		current, began := request.Contexts(ctx)
		for _, hidden := range []context.Context{current, began} {
			if s, ok := hidden.Value(stateKey{}).(*state); ok {
				return s, revealed{ctx, hidden}
			}
		}
	}
	return &noState, ctx
}

// revealed is a framework's context, with the values of its request's context too.
type revealed struct {
	context.Context
	request context.Context
}

func (r revealed) Value(key any) any {
	if value := r.Context.Value(key); value != nil {
		return value
	}
	return r.request.Value(key)
}

// derive returns a child of ctx with a copy of its state, for the caller to
// change before it hands it out. It also returns the state that it copied.
func derive(ctx context.Context) (child, from *state) {
	from, values := stateOf(ctx)
	child = &state{from.Context, from.id, from.hop, from.lineage, from.local, from.debug, from.randomULID, from.detached, from.inLogger}
	if ctx == nil || ctx == from {
		return child, from
	}
	child.Context = ctx
	if span, bag := spanOf(values), values.Value(baggageKey); span != nil || bag != nil || from.local.span != nil || from.local.baggage != nil {
		l := child.editLocal()
		l.span, l.baggage = span, bag
	}
	if from != &noState {
		if request, ok := ctx.Value(framework.Key).(framework.Request); ok {
			child.Context = request.Parent(ctx)
		}
	}
	return child, from
}

// editLineage returns s's lineage to be changed. It is a copy, since other states may share one.
func (s *state) editLineage() *lineage {
	own := *s.lineage
	s.lineage = &own
	return s.lineage
}

// editLocal is editLineage for the local.
func (s *state) editLocal() *local {
	own := *s.local
	s.local = &own
	return s.local
}

// setSpan replaces the span. Nil removes it.
func (s *state) setSpan(span trace.Span) {
	if span != nil || s.local.span != nil {
		s.editLocal().span = span
	}
}

// setBaggage replaces the baggage.
func (s *state) setBaggage(bag baggage.Baggage) {
	if bag.Len() > 0 || s.local.baggage != nil {
		value := baggage.ContextWithBaggage(s, bag).Value(baggageKey)
		s.editLocal().baggage = value
	}
}

func (s *state) dropBaggage() {
	if s.local.baggage != nil {
		s.editLocal().baggage = nil
	}
}
