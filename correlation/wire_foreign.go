package correlation

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/internal/foreign"
	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/idtext"
	"github.com/corrid/corrid/internal/w3c"
)

// replyHeader matches a Kafka reply to its request in Spring. It belongs to the requester.
const replyHeader = "kafka_correlationId"

// isTracedRequest reports whether c is a Kafka request that awaits a reply and
// has a valid traceparent. Spring makes a new reply token for each request, so
// the trace is what joins it to the rest of the story.
func (in *inbound) isTracedRequest(c Carrier) bool {
	if in.id != "" || in.isCall || len(c.Values("kafka_replyTopic")) == 0 {
		return false
	}
	parents := in.texts(c, w3c.TraceparentHeader)
	if len(parents) == 0 {
		return false
	}
	_, valid := w3c.ParseTraceparent(in.choose(parents))
	return valid
}

// A decoder reads one header.
type decoder struct {
	header string
	decode foreign.Decoder // nil if the value is the ID
	own    bool            // the user's, which gets the value untouched
}

const (
	b3Header        = "b3"
	b3SampledHeader = "X-B3-Sampled"
	requestIDHeader = "X-Request-Id"
)

var commonFallbacks = []decoder{
	{header: b3Header, decode: foreign.B3},
	{header: "X-B3-TraceId", decode: foreign.B3TraceID},
	{header: "uber-trace-id", decode: foreign.Jaeger},
	{header: "X-Cloud-Trace-Context", decode: foreign.GoogleCloud},
	{header: "X-Amzn-Trace-Id", decode: foreign.XRay},
	{header: "MT-Activity-Id", decode: foreign.RequestID},
	{header: "Request-Id", decode: foreign.RequestID},
	{header: requestIDHeader},
}

// traceHeaders are those from which a tracer may have taken a caller's trace.
var traceHeaders = []string{w3c.TraceparentHeader, b3Header, "X-B3-TraceId", "uber-trace-id", "X-Cloud-Trace-Context", "X-Amzn-Trace-Id", "ot-tracer-traceid"}

// mentions reports whether the raw values of a trace header have a trace's ID in them.
func mentions(values []string, id trace.TraceID) bool {
	return slices.ContainsFunc(values, func(value string) bool {
		return strings.Contains(strings.ToLower(value), id.String()[16:]) // some formats send only these 64 bits
	})
}

var b3Headers = [...]string{b3Header, "X-B3-TraceId", "X-B3-SpanId", "X-B3-ParentSpanId", b3SampledHeader, "X-B3-Flags"}

// WithCommonHeaders reads the headers that other stacks send. It adds the
// aliases X-Correlation-Id and kafka_correlationId, and these fallbacks, in
// order: b3, X-B3-TraceId, uber-trace-id, X-Cloud-Trace-Context,
// X-Amzn-Trace-Id, MT-Activity-Id, Request-Id, X-Request-Id.
//
// Of a trace header the ID is the trace ID alone, in lower-case hex. Of .NET's
// |root.1.2. it is the root. On a Kafka request that awaits a reply,
// kafka_correlationId ranks below traceparent, since it names only that request.
func WithCommonHeaders() Option {
	return option(func(p *Propagator) error {
		p.commonHeaders = true
		p.aliases = append(p.aliases, "X-Correlation-Id", replyHeader)
		for _, d := range commonFallbacks {
			p.fallbacks = append(p.fallbacks, d.header)
			if d.decode != nil {
				p.decoders = append(p.decoders, d)
			}
		}
		return nil
	})
}

// WithDecoder reads the ID from header with decode, in place of any built-in
// rule. The header is a fallback, unless [WithHeader] or [WithAliases] names it.
//
// decode gets the value as it arrived, which on Kafka may be any bytes. Of
// repeated values it gets a call's first or a message's last. If it returns
// false or an invalid ID, or panics, the next source is tried. It must be quick
// and safe for concurrent use.
func WithDecoder(header string, decode func(value string) (id string, ok bool)) Option {
	return option(func(p *Propagator) error {
		if decode == nil {
			return errors.New("WithDecoder: the function is nil")
		}
		p.fallbacks = append(p.fallbacks, header)
		p.decoders = slices.Insert(p.decoders, 0, decoder{header, decode, true})
		return checkHeaders("WithDecoder", header)
	})
}

// WithUUIDHeaders is [WithExtraHeaders] for receivers that want a UUID, such
// as django-guid. A ULID or trace ID is written as a dashed UUID
// with the same 128 bits, which corrid grep treats as the same ID. Any other ID
// is written as it is. The ID's own header may be one of headers.
//
// Do not use it for Envoy's X-Request-Id. Envoy samples by the first digits, which
// in a ULID are the time. Use [WithB3Forwarding] there.
func WithUUIDHeaders(headers ...string) Option {
	return option(func(p *Propagator) error {
		p.extraHeaders = append(p.extraHeaders, headers...)
		p.uuidHeaders = append(p.uuidHeaders, headers...)
		return checkHeaders("WithUUIDHeaders", headers...)
	})
}

// WithB3Forwarding sends inbound b3, X-B3-* and X-Request-Id headers on unchanged,
// as a service mesh needs in order to sample and join its spans. A call that
// already has a B3 header, or an X-Request-Id, keeps its own.
func WithB3Forwarding() Option {
	return option(func(p *Propagator) error {
		p.forwardsB3 = true
		return nil
	})
}

// decoderFor returns the header's decoder, or nil.
func (p *Propagator) decoderFor(header string) *decoder {
	for i := range p.decoders {
		if headers.Same(p.decoders[i].header, header) {
			return &p.decoders[i]
		}
	}
	return nil
}

// decode returns the ID that d finds in a header's values.
func (in *inbound) decode(d *decoder, values []string) (id string, ok bool) {
	if !d.own {
		text := in.text(in.pick(values))
		if !foreign.IsText(text) {
			return "", false
		}
		return d.decode(text)
	}
	defer func() { _ = recover() }() // the result is then false
	return d.decode(in.choose(values))
}

// b3Values is what a service mesh sent.
type b3Values struct {
	trace     [len(b3Headers)]string
	requestID string // Envoy keeps its sampling decision in it
	unsampled bool
}

func (in *inbound) readB3(c Carrier) {
	var got b3Values
	for i, name := range b3Headers {
		var ok bool
		if got.trace[i], ok = in.forwardable(c, name); !ok {
			clear(got.trace[:]) // a part of a trace would mislead
			break
		}
	}
	if got.requestID, _ = in.forwardable(c, requestIDHeader); got != (b3Values{}) {
		kept := got
		in.b3 = &kept
	}
}

// forwardable returns a copy of a header's value, or false if that would not be
// legal on every transport.
func (in *inbound) forwardable(c Carrier, name string) (string, bool) {
	values := c.Values(name)
	if len(values) == 0 {
		return "", true
	}
	value := in.pick(values)
	if err := idtext.Check(value); err != nil {
		in.drop(name, reasonFor(err))
		return "", false
	}
	return strings.Clone(value), true
}

// readB3Decision notes a caller's "do not sample", for a trace that starts here.
func (in *inbound) readB3Decision(c Carrier) {
	values := c.Values(b3Header)
	if len(values) == 0 {
		values = c.Values(b3SampledHeader)
	}
	if len(values) > 0 && foreign.B3Decision(in.text(in.pick(values))) == "0" {
		in.b3 = cmp.Or(in.b3, new(b3Values))
		in.b3.unsampled = true
	}
}

func writeB3(c Carrier, values *b3Values) {
	if values == nil {
		return
	}
	has := func(name string) bool { return len(c.Values(name)) > 0 }
	if values.requestID != "" && !has(requestIDHeader) {
		c.Set(requestIDHeader, values.requestID)
	}
	if slices.ContainsFunc(b3Headers[:], has) {
		return
	}
	for i, value := range values.trace {
		if value != "" {
			c.Set(b3Headers[i], value)
		}
	}
}
