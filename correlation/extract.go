package correlation

import (
	"context"

	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/internal/hop"
)

// Extract returns the context in which to handle a message, and where its ID
// came from. The first valid source wins: the ID header and its aliases, the
// trace ID of a traceparent, the fallbacks, a newly minted ID. Of repeated or
// comma-joined values the last counts. Extract never fails and never edits c.
//
// The result has the deadline, values and fields of ctx, but not its ID, trace
// or hop: a consumer's poll context lends those to no message. The message's
// own trace becomes the parent of any span started from the result.
func (p *Propagator) Extract(ctx context.Context, c Carrier) (context.Context, Source) {
	p = p.orDefaults()
	if call, ok := c.(hop.CallCarrier); ok {
		return p.extractCall(ctx, c, call)
	}
	var in inbound
	p.read(&in, c)
	return p.receive(ctx, &in), in.source
}

// receive returns the context for a message that brought in.
func (p *Propagator) receive(ctx context.Context, in *inbound) context.Context {
	view := hop.Look(ctx)
	ctx = view.Parent()

	sender := in.traceparent.SpanContext()
	span := view.SpanContext()
	// A local span in the message's own trace is a tracer's span for this message.
	tracerRan := span.TraceID() == sender.TraceID() && !span.IsRemote()
	if !tracerRan {
		state, _ := trace.ParseTraceState(in.tracestate) // one it refuses is still forwarded, from the hop
		ctx = trace.ContextWithSpanContext(ctx, sender.WithTraceState(state))
	}
	if p.baggage {
		ctx = baggage.ContextWithBaggage(ctx, in.baggage)
	}
	return p.beginHop(ctx, view, in)
}

// Ensure returns ctx if it has a correlation ID, and otherwise p.Start(ctx).
func (p *Propagator) Ensure(ctx context.Context) context.Context {
	if FromContext(ctx) != "" {
		return ctx
	}
	return p.Start(ctx)
}

// Start returns a context with a newly minted ID, for one run of a job. Any ID
// in ctx is replaced, along with the inbound trace and the hop that came with it.
func (p *Propagator) Start(ctx context.Context) context.Context {
	return p.orDefaults().startJob(ctx, new(inbound))
}

// startJob returns the context for work that no caller's trace reaches.
func (p *Propagator) startJob(ctx context.Context, in *inbound) context.Context {
	view := hop.Look(ctx)
	ctx = view.Parent()
	if view.Found != nil && view.Found.Hop.Traceparent.Names(view.SpanContext()) {
		ctx = withoutSpan(ctx)
	}
	return p.beginHop(ctx, view, in)
}

// beginHop returns a new hop below parent, with the diagnostics of view.
func (p *Propagator) beginHop(parent context.Context, view hop.View, in *inbound) context.Context {
	c := hop.New(parent, view.Diagnostics())
	p.settleID(parent, c.Hop, in)
	p.complete(c, in, "")
	p.report(c, in)
	return c
}

// complete adds to a hop that has its ID what else came in and what p's features call for.
func (p *Propagator) complete(c *hop.Context, in *inbound, clientID string) {
	h := c.Hop
	h.Traceparent, h.Tracestate = in.traceparent, in.tracestate
	if p.causality || clientID != "" || len(p.loggedBaggage) > 0 {
		extras := h.Extra()
		if p.causality {
			extras.CausationID = in.causationID
			if extras.HopID == "" {
				extras.HopID = newHopID()
			}
		}
		if clientID != "" {
			extras.ClientID = clientID
		}
		if len(p.loggedBaggage) > 0 {
			extras.LoggedBaggage = p.loggedBaggage
		}
		h.Extras = &extras
	}
	// Started now and not at the first outbound call, so that every record has it.
	if p.participates && !trace.SpanContextFromContext(c).IsValid() {
		p.ensureTrace(h)
	}
}

func withoutSpan(ctx context.Context) context.Context {
	return trace.ContextWithSpanContext(ctx, trace.SpanContext{})
}
