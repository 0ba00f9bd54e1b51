package correlation

import (
	"context"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/internal/hop"
	"github.com/corrid/corrid/internal/w3c"
)

// extractCall is Extract for HTTP and gRPC. Unlike a message's, a call's
// context may already hold an outer middleware's work on the same request, and
// its sender may be untrusted, in which case our headers are deleted from c.
func (p *Propagator) extractCall(ctx context.Context, c Carrier, carrier hop.CallCarrier) (context.Context, Source) {
	call := carrier.Call()
	view := hop.Look(ctx)
	in := inbound{isCall: true}
	p.read(&in, c)
	brought := in.id != ""

	ctx = view.Parent()
	span := view.Span()
	var outer *hop.Call
	if found := view.Found; found != nil && !call.Provisional {
		switch within := carrier.Within(found); {
		case within && found.Call != nil && found.Call.Encloses(call):
			outer = found.Call
		case !within || found.Hop.Traceparent.Names(view.SpanContext()):
			ctx = p.withoutInherited(ctx, found)
			span = hop.Look(ctx).Span()
		}
	}

	clientID := ""
	if call.Untrusted {
		clientID = in.id
		in = inbound{faults: in.faults}
		ctx = p.distrust(ctx, c)
	} else if p.baggage {
		ctx = withInboundBaggage(ctx, &in)
	}

	h := &call.Hop
	// A tracer's reading stands only if it agrees with ours, or it minted and we would.
	if outer != nil && (!outer.Provisional || outer.Hop.ID == in.id || outer.Hop.Minted && in.id == "") {
		h.CopyFrom(&outer.Hop)
		call.AnsweredAs, in.source = outer.AnsweredAs, SourceOuter
	} else {
		if in.id == "" && span != nil && !call.Untrusted && !call.Provisional {
			in.id, in.source = span.SpanContext().TraceID().String(), SourceSpan
		}
		p.settleID(ctx, h, &in)
	}
	h.Brought = h.Brought || brought

	result := &call.Context
	result.Context, result.Hop, result.Diagnostics, result.Call = ctx, h, view.Diagnostics(), call
	p.complete(result, &in, clientID)
	if span != nil && span.IsRecording() && !call.Provisional {
		// This span began before the ID was settled, so no span processor could mark it.
		span.SetAttributes(attribute.String(hop.IDKey, h.ID))
	}
	if in.source != SourceOuter {
		p.report(result, &in)
	}
	return result, in.source
}

// withoutInherited hides the span and baggage that ctx has only because base,
// the context of the server or of other work, has them.
func (p *Propagator) withoutInherited(ctx, base context.Context) context.Context {
	if span := trace.SpanContextFromContext(ctx); span.IsValid() && span.Equal(trace.SpanContextFromContext(base)) {
		ctx = withoutSpan(ctx)
	}
	if p.baggage && baggage.FromContext(base).Len() > 0 {
		ctx = baggage.ContextWithoutBaggage(ctx)
	}
	return ctx
}

// distrust removes all that an untrusted caller sent: its headers from c, and
// from ctx what a tracer further out made of them.
func (p *Propagator) distrust(ctx context.Context, c Carrier) context.Context {
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		// A tracer may accept a traceparent that we refuse, so look at the raw text.
		names := func(value string) bool { return strings.Contains(value, span.TraceID().String()) }
		if span.IsRemote() || slices.ContainsFunc(c.Values(w3c.TraceparentHeader), names) {
			ctx = withoutSpan(ctx)
		}
	}
	if baggage.FromContext(ctx).Len() > 0 {
		ctx = baggage.ContextWithoutBaggage(ctx)
	}
	for _, name := range p.names {
		remove(c, name)
	}
	return ctx
}

// withInboundBaggage puts the call's baggage under any that outer middleware
// added. Of a bad header a tracer keeps some members, so then all must go.
func withInboundBaggage(ctx context.Context, in *inbound) context.Context {
	switch {
	case in.badBaggage:
		return baggage.ContextWithoutBaggage(ctx)
	case in.baggage.Len() > 0:
		return baggage.ContextWithBaggage(ctx, w3c.MergeBaggage(in.baggage, baggage.FromContext(ctx)))
	default:
		return ctx
	}
}
