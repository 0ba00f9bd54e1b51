package correlation

import (
	"context"
	"errors"

	"github.com/corrid/corrid/internal/idtext"
)

// Source says where an ID came from.
type Source string

// The sources, in the order that they are tried.
const (
	SourceOuter       Source = "outer"       // an outer corrid middleware, on the same request
	SourceRequest     Source = "request"     // CallInfo.ID, as from httpmw.WithIDFrom
	SourceHeader      Source = "header"      // the ID header or an alias
	SourceBaggage     Source = "baggage"     // see [WithIDInBaggage]
	SourceTraceparent Source = "traceparent" // its trace ID
	SourceFallback    Source = "fallback"    // a fallback header, or a transport's own field
	SourceParent      Source = "parent"      // the running request in whose context this one is served
	SourceSpan        Source = "span"        // the trace ID of a span in the context; HTTP and gRPC only
	SourceMinted      Source = "minted"      // the generator
)

// The sources of [Propagator.StartFromFileName] and [Propagator.StartFromEnv].
const (
	SourceFileName Source = "file_name"
	SourceEnv      Source = "env"
)

// EventKind says what an [Event] reports.
type EventKind string

// The kinds of event. Each request, message or job gives one EventAdopted or
// one EventMinted, after any others.
const (
	EventAdopted  EventKind = "adopted"   // an ID was taken from Source
	EventMinted   EventKind = "minted"    // an ID was minted
	EventRejected EventKind = "rejected"  // Source held no valid ID, for Reason
	EventDropped  EventKind = "dropped"   // a tracestate, baggage, Causation-Id or B3 header was refused, for Reason
	EventFellBack EventKind = "fell_back" // the generator failed with Err, so the ID is a ULID
)

// Reason says what was wrong with an inbound value.
type Reason string

// The reasons.
const (
	ReasonEmpty       Reason = "empty"
	ReasonTooLong     Reason = "too_long"
	ReasonCharacter   Reason = "bad_character"
	ReasonPlaceholder Reason = "placeholder" // such as null, which strangers would share
	ReasonMalformed   Reason = "malformed"   // a W3C header broke its grammar or its limits, or a decoder found no ID
)

// Event is what an observer is told; see [WithObserver]. It never holds the
// bytes of an inbound value. Fields that do not apply to its Kind are zero.
type Event struct {
	Kind   EventKind
	Source Source
	Header string // the header concerned, as configured
	Reason Reason
	Err    error
}

func reasonFor(err error) Reason {
	switch {
	case errors.Is(err, idtext.ErrEmpty):
		return ReasonEmpty
	case errors.Is(err, idtext.ErrTooLong):
		return ReasonTooLong
	case errors.Is(err, errPlaceholder):
		return ReasonPlaceholder
	default:
		return ReasonCharacter
	}
}

// report tells the observers how the ID in ctx came about.
func (p *Propagator) report(ctx context.Context, in *inbound) {
	for _, observe := range p.observers {
		for _, fault := range in.faults {
			observe(ctx, fault)
		}
		outcome := Event{Kind: EventAdopted, Source: in.source, Header: in.header}
		if in.source == SourceMinted {
			outcome.Kind = EventMinted
		}
		observe(ctx, outcome)
	}
}
