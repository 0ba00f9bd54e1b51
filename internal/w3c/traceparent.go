// Package w3c reads and writes the headers of W3C Trace Context and Baggage.
//
// OpenTelemetry's own Trace Context parser cannot serve here: it refuses
// unknown flags and tracestate keys that a forwarder has to pass on.
package w3c

import (
	"encoding/hex"
	"strings"

	"go.opentelemetry.io/otel/trace"
)

// The header names, in the lower case that the specifications ask for.
const (
	TraceparentHeader = "traceparent"
	TracestateHeader  = "tracestate"
	BaggageHeader     = "baggage"
)

// optionalSpace may surround a header value or a list member.
const optionalSpace = " \t"

// Traceparent is a valid traceparent of version 00, or empty for none.
type Traceparent string

const shape = "xx-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-xxxxxxxxxxxxxxxx-xx"

// ParseTraceparent reports whether s is a valid traceparent. A later version
// is rewritten as version 00, as the specification asks of whoever cuts its tail.
func ParseTraceparent(s string) (Traceparent, bool) {
	s = strings.Trim(s, optionalSpace)
	if len(s) < len(shape) || s[:2] == "ff" {
		return "", false
	}
	if len(s) > len(shape) && (s[:2] == "00" || s[len(shape)] != '-') {
		return "", false
	}
	for i := range len(shape) {
		c := s[i]
		lowerHex := '0' <= c && c <= '9' || 'a' <= c && c <= 'f'
		if shape[i] == 'x' && !lowerHex || shape[i] == '-' && c != '-' {
			return "", false
		}
	}
	t := Traceparent(s[:len(shape)])
	if allZero(t.TraceID()) || allZero(t.SpanID()) {
		return "", false
	}
	if s[:2] != "00" {
		span := t.SpanContext()
		t = NewTraceparent(span.TraceID(), span.SpanID(), span.TraceFlags())
	}
	return t, true
}

func allZero(digits string) bool { return strings.TrimLeft(digits, "0") == "" }

// NewTraceparent spells version 00, with the sampled and random flags alone.
func NewTraceparent(id trace.TraceID, parent trace.SpanID, flags trace.TraceFlags) Traceparent {
	text := append(make([]byte, 0, len(shape)), "00-"...)
	text = append(hex.AppendEncode(text, id[:]), '-')
	text = append(hex.AppendEncode(text, parent[:]), '-')
	return Traceparent(hex.AppendEncode(text, []byte{byte(flags & knownFlags)}))
}

// flagRandom is trace.FlagsRandom, which OpenTelemetry for Go has only since 1.42.
const flagRandom = 0x02

const knownFlags = trace.FlagsSampled | flagRandom

// TraceID returns the trace ID as 32 hex digits, or "" if t is empty.
func (t Traceparent) TraceID() string {
	if t == "" {
		return ""
	}
	return string(t[3:35])
}

// SpanID returns the span's ID as 16 hex digits, or "" if t is empty.
func (t Traceparent) SpanID() string {
	if t == "" {
		return ""
	}
	return string(t[36:52])
}

// SpanContext returns the remote span that t names; it is invalid if t is empty.
func (t Traceparent) SpanContext() trace.SpanContext {
	if t == "" {
		return trace.SpanContext{}
	}
	config := trace.SpanContextConfig{Remote: true}
	var flags [1]byte
	// A Traceparent holds only valid hex.
	_, _ = hex.Decode(config.TraceID[:], []byte(t.TraceID()))
	_, _ = hex.Decode(config.SpanID[:], []byte(t.SpanID()))
	_, _ = hex.Decode(flags[:], []byte(t[53:]))
	config.TraceFlags = trace.TraceFlags(flags[0]) & knownFlags
	return trace.NewSpanContext(config)
}

// Names reports whether span is the very span that t names.
func (t Traceparent) Names(span trace.SpanContext) bool {
	named := t.SpanContext()
	return t != "" && named.TraceID() == span.TraceID() && named.SpanID() == span.SpanID()
}
