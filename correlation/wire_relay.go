package correlation

import (
	"context"
	"slices"

	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/internal/foreign"
	"github.com/corrid/corrid/internal/headers"
)

// InjectIfAbsent is [Propagator.Inject] for code that sends other requests'
// messages, such as an outbox relay or a client hook.
//
// A message that has an identity keeps it, and gets nothing from ctx. That is a
// valid ID in any header that p or [WithCommonHeaders] reads, such as traceparent,
// b3 or X-Request-Id. It is then written in the ID header too. A trace header that
// names the trace of ctx is no identity, since a tracer has just put it there.
// If ctx has no ID, c is not touched.
func (p *Propagator) InjectIfAbsent(ctx context.Context, c Carrier) {
	s, values := stateOf(ctx)
	if s.id == "" {
		return
	}
	p = p.orDefault()
	own := p.identity(s, spanContextOf(spanOf(values)), c)
	if own == "" || own == s.id || p.uuidHeaders != nil && own == foreign.UUID(s.id) {
		p.inject(values, s, c)
		return
	}
	p.writeIDAs(c, p.header, own)
	for _, name := range p.extraHeaders {
		if len(c.Values(name)) == 0 {
			p.writeIDAs(c, name, own)
		}
	}
}

// commonReader finds the identity of a message from a stack that p was not told of.
var commonReader, _ = New(WithCommonHeaders())

// identity returns the ID that an outbound message has already, or "".
func (p *Propagator) identity(s *state, span trace.SpanContext, c Carrier) string {
	message, hopTrace := &relayed{Carrier: c}, s.trace().SpanContext().TraceID()
	if span.TraceID() != hopTrace {
		message.senders = span.TraceID()
	}
	for _, reader := range []*Propagator{p, commonReader} {
		message.hidesToken = reader.commonHeaders
		var own inbound
		if reader.read(&own, message); own.id == "" {
			continue
		}
		if own.source != SourceHeader && hopTrace.IsValid() && own.id == hopTrace.String() {
			return "" // the message that is being handled, sent on with its headers
		}
		return own.id
	}
	return ""
}

// relayed is an outbound message without the headers that do not say whose it is.
type relayed struct {
	Carrier
	senders    trace.TraceID // the trace of the code that is sending it
	hidesToken bool          // even one that is text
}

func (r *relayed) Values(key string) []string {
	values := r.Carrier.Values(key)
	switch {
	case len(values) == 0:
	case headers.Same(key, replyHeader): // a reply echoes the requester's token
		if r.hidesToken || checkID(values[len(values)-1]) != nil {
			return nil
		}
	case r.senders.IsValid() && slices.Contains(traceHeaders, key) && mentions(values, r.senders):
		return nil
	}
	return values
}
