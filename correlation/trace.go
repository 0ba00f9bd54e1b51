package correlation

import (
	"context"
	"encoding/binary"
	"strings"
	"unicode"

	"github.com/oklog/ulid/v2"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/internal/w3c"
)

// writeTrace leaves c with at most one traceparent and tracestate, both valid.
func (p *Propagator) writeTrace(c Carrier, s *state, span trace.SpanContext) {
	present := c.Values(w3c.TraceparentHeader)
	if len(present) == 1 {
		// One that a proxy did not copy from the inbound request is a tracer's.
		if parent, ok := w3c.ParseTraceparent(present[0]); ok && parent != s.lineage.traceparent {
			keepTracersTrace(c, present[0], parent)
			return
		}
	}
	parent, list := p.outboundTrace(s, span)
	if parent != "" {
		c.Set(w3c.TraceparentHeader, string(parent))
	} else if len(present) > 0 {
		c.Del(w3c.TraceparentHeader)
	}
	replace(c, w3c.TracestateHeader, list)
}

// keepTracersTrace changes a trace that c already has only where it would make the call fail.
func keepTracersTrace(c Carrier, text string, parent w3c.Traceparent) {
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsPrint(r) }) {
		c.Set(w3c.TraceparentHeader, string(parent))
	}
	values := c.Values(w3c.TracestateHeader)
	if list, ok := w3c.ParseTracestate(values); !ok || len(strings.Join(values, ",")) > w3c.MaxTracestate {
		replace(c, w3c.TracestateHeader, list)
	}
}

func (p *Propagator) outboundTrace(s *state, span trace.SpanContext) (parent w3c.Traceparent, list string) {
	if span.IsValid() && !s.lineage.traceparent.Names(span) {
		return w3c.NewTraceparent(span.TraceID(), span.SpanID(), span.TraceFlags()), w3c.TrimTracestate(span.TraceState().String())
	}
	if !p.participates {
		return s.trace(), s.lineage.tracestate
	}
	p.ensureTrace(s)
	current := s.trace().SpanContext()
	return w3c.NewTraceparent(current.TraceID(), w3c.NewSpanID(), current.TraceFlags()), s.lineage.tracestate
}

// trace returns the inbound trace, else the one that was started here, else "".
func (s *state) trace() w3c.Traceparent {
	if s.lineage.traceparent == "" && s.hop != nil {
		if own := s.hop.trace.Load(); own != nil && own.started.Load() != nil {
			return *own.started.Load()
		}
	}
	return s.lineage.traceparent
}

// currentTrace returns the IDs of span, or else of the hop's trace.
func (s *state) currentTrace(span trace.Span) w3c.Traceparent {
	if span != nil {
		if current := span.SpanContext(); current.IsValid() && !s.lineage.traceparent.Names(current) {
			return w3c.NewTraceparent(current.TraceID(), current.SpanID(), 0)
		}
	}
	return s.trace()
}

// idBits returns the ID as a trace ID, if it is a random ULID minted on this
// hop. Other IDs have fixed or chosen bits, which would bias a ratio sampler.
func (s *state) idBits() (trace.TraceID, bool) {
	if !s.randomULID {
		return trace.TraceID{}, false
	}
	bits, err := ulid.Parse(s.id)
	return trace.TraceID(bits), err == nil
}

// ensureTrace starts a trace for s unless it has one.
func (p *Propagator) ensureTrace(s *state) {
	if s.trace() != "" {
		return
	}
	id, ok := s.idBits()
	if !ok {
		id = w3c.NewTraceID()
	}
	// The same test as OpenTelemetry's TraceIDRatioBased, so that the two agree.
	// The random flag stays clear: OpenTelemetry for Go before 1.42 refuses flags 03.
	var flags trace.TraceFlags
	refused := s.lineage.b3 != nil && s.lineage.b3.unsampled
	if !refused && binary.BigEndian.Uint64(id[8:])>>1 < uint64(p.sampleRatio*(1<<63)) {
		flags = trace.FlagsSampled
	}
	started := w3c.NewTraceparent(id, w3c.NewSpanID(), flags)
	s.hop.ownTrace().started.CompareAndSwap(nil, &started) // another goroutine may have been first
}

// ClaimTraceID is for a tracer that is starting a trace in ctx. If the
// correlation ID is a random ULID that was minted on this hop, it returns the
// ULID's 128 bits, so that either ID leads to the other. It does so once for
// each ID, so a second root span gets a trace of its own.
func ClaimTraceID(ctx context.Context) (trace.TraceID, bool) {
	s, _ := stateOf(ctx)
	if id, ok := s.idBits(); ok && s.hop.ownTrace().idClaimed.CompareAndSwap(false, true) {
		return id, true
	}
	return trace.TraceID{}, false
}
