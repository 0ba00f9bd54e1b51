package correlation

import (
	"encoding/binary"

	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/internal/hop"
	"github.com/corrid/corrid/internal/w3c"
)

// writeTrace leaves c with at most one traceparent and tracestate, both valid.
func (p *Propagator) writeTrace(c Carrier, view hop.View) {
	present := c.Values(w3c.TraceparentHeader)
	if len(present) == 1 {
		// One that a proxy did not copy from the inbound request is a tracer's.
		if parent, ok := w3c.ParseTraceparent(present[0]); ok && parent != view.Found.Hop.Traceparent {
			if _, ok := w3c.ParseTracestate(c.Values(w3c.TracestateHeader)); !ok {
				c.Del(w3c.TracestateHeader)
			}
			return
		}
	}
	parent, state := p.outboundTrace(view)
	if parent != "" {
		c.Set(w3c.TraceparentHeader, string(parent))
	} else if len(present) > 0 {
		c.Del(w3c.TraceparentHeader)
	}
	replace(c, w3c.TracestateHeader, state)
}

func (p *Propagator) outboundTrace(view hop.View) (parent w3c.Traceparent, state string) {
	h := view.Found.Hop
	if span := view.SpanContext(); span.IsValid() && !h.Traceparent.Names(span) {
		return w3c.NewTraceparent(span.TraceID(), span.SpanID(), span.TraceFlags()), span.TraceState().String()
	}
	if !p.participates {
		return h.Trace(), h.Tracestate
	}
	p.ensureTrace(h)
	current := h.Trace().SpanContext()
	return w3c.NewTraceparent(current.TraceID(), w3c.NewSpanID(), current.TraceFlags()), h.Tracestate
}

// ensureTrace starts a trace on h unless it has one.
func (p *Propagator) ensureTrace(h *hop.Hop) {
	if h.Trace() != "" {
		return
	}
	id, ok := h.IDBits()
	if !ok {
		id = w3c.NewTraceID()
	}
	// The same test as OpenTelemetry's TraceIDRatioBased, so that the two agree.
	// The random flag stays clear: OpenTelemetry for Go before 1.42 refuses flags 03.
	var flags trace.TraceFlags
	if binary.BigEndian.Uint64(id[8:])>>1 < uint64(p.sampleRatio*(1<<63)) {
		flags = trace.FlagsSampled
	}
	h.StartTrace(w3c.NewTraceparent(id, w3c.NewSpanID(), flags))
}
