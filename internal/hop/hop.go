// Package hop holds what corrid keeps in a context. A hop is one service's
// handling of one request, message or job. Package correlation decides what
// goes in; the adapters and loggers read it from here.
package hop

import (
	"sync/atomic"

	"github.com/oklog/ulid/v2"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/internal/w3c"
)

// Facts are what is known of a hop. They never change once a context holds them.
type Facts struct {
	ID          string
	Traceparent w3c.Traceparent // as it came in
	Tracestate  string
	*Extras          // nil unless a feature needs them, to keep a request small
	Brought     bool // the caller sent a valid ID, adopted or not
	Minted      bool // the ID was minted on this hop
	RandomULID  bool // and is a ULID whose low 80 bits are random
}

// Extras are the facts that only optional features supply.
type Extras struct {
	HopID         string
	CausationID   string
	ClientID      string
	LoggedBaggage []string
}

// Extra returns a copy of the hop's Extras, which may be empty.
func (f *Facts) Extra() Extras {
	if f.Extras == nil {
		return Extras{}
	}
	return *f.Extras
}

// IDBits returns the ID as a trace ID, if it is a random ULID minted on this
// hop. Other IDs have fixed or chosen bits, which would bias a ratio sampler.
func (f *Facts) IDBits() (trace.TraceID, bool) {
	if !f.RandomULID {
		return trace.TraceID{}, false
	}
	bits, err := ulid.Parse(f.ID)
	return trace.TraceID(bits), err == nil
}

// Hop is a hop's facts, and what its goroutines work out later and share.
type Hop struct {
	Facts
	started  atomic.Pointer[w3c.Traceparent]
	spelled  atomic.Pointer[spelledTraceID]
	rootSpan atomic.Pointer[atomic.Bool] // made on demand, and shared with copies
}

type spelledTraceID struct {
	id   trace.TraceID
	text string
}

// CopyFrom makes h the same hop as from, with no pointer to it.
func (h *Hop) CopyFrom(from *Hop) {
	h.Facts = from.Facts
	h.started.Store(from.started.Load())
	if from.RandomULID {
		h.rootSpan.Store(from.rootSpanClaim())
	}
}

// Trace returns the inbound trace, else the one started on this hop, else "".
func (h *Hop) Trace() w3c.Traceparent {
	if started := h.started.Load(); h.Traceparent == "" && started != nil {
		return *started
	}
	return h.Traceparent
}

// StartTrace gives the hop the trace t, unless another goroutine was first.
func (h *Hop) StartTrace(t w3c.Traceparent) { h.started.CompareAndSwap(nil, &t) }

// ClaimRootSpan reports true once, so that a second root span gets a trace of its own.
func (h *Hop) ClaimRootSpan() bool { return h.rootSpanClaim().CompareAndSwap(false, true) }

func (h *Hop) rootSpanClaim() *atomic.Bool {
	if h.rootSpan.Load() == nil {
		h.rootSpan.CompareAndSwap(nil, new(atomic.Bool))
	}
	return h.rootSpan.Load()
}

// spell returns id in hex, allocating once for a trace and not for each record.
func (h *Hop) spell(id trace.TraceID) string {
	last := h.spelled.Load()
	if last == nil || last.id != id {
		last = &spelledTraceID{id, id.String()}
		h.spelled.Store(last)
	}
	return last.text
}
