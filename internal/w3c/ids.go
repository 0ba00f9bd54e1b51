package w3c

import (
	"encoding/binary"
	"math/rand/v2"

	"go.opentelemetry.io/otel/trace"
)

// NewTraceID returns a random, valid trace ID.
func NewTraceID() (id trace.TraceID) {
	high, low := NewSpanID(), NewSpanID()
	copy(id[:8], high[:])
	copy(id[8:], low[:])
	return id
}

// NewSpanID returns a random, valid span ID.
func NewSpanID() (id trace.SpanID) {
	for !id.IsValid() {
		binary.BigEndian.PutUint64(id[:], rand.Uint64())
	}
	return id
}
