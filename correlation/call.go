package correlation

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/baggage"

	"github.com/corrid/corrid/internal/logattr"
	"github.com/corrid/corrid/internal/w3c"
)

// CallInfo is what an adapter knows about an inbound call, besides its headers.
// The zero CallInfo describes an ordinary call from a trusted caller.
type CallInfo struct {
	// Operation names the call in its hop record. Leave out anything secret. The
	// default is Method and the path of Target.
	Operation string

	// Method and Target are those of the HTTP request line, such as GET and
	// /orders/7?full=1. They tell a second middleware around the same request from
	// another request that is served while this one runs. Without them a call is
	// taken for the one that is running, unless it brings another ID.
	Method, Target string

	// Middleware is a pointer that stands for the middleware that begins the call.
	// One that meets a running call for the second time has a new request.
	Middleware any

	// Stream says that the call is a stream from its start. See [Call.MarkStream].
	Stream bool

	// ID is an ID that the adapter found elsewhere in the request, such as a
	// webhook's delivery ID. If it is valid, it ranks above every header.
	ID string

	// Untrusted gives the call a new ID, whatever the caller sent. The caller's ID
	// is logged as client_correlation_id, its trace and baggage are removed from
	// the context, and corrid's headers are deleted from the carrier.
	Untrusted bool

	// Provisional is for code that reads headers on a tracer's behalf, before the
	// tracer starts a span. Spans are left to the tracer, [DebugHeader] is ignored,
	// and a middleware that handles the same call, outside or inside, has the last
	// word on the ID. A provisional call need not be ended.
	Provisional bool
}

// A Call is a call that has begun, inbound or outbound. The zero Call does nothing.
type Call struct {
	state   *state
	record  *record // nil if there is none to write
	inbound bool
	inner   bool // an outer middleware ends the hop
	sentID  bool
}

// BeginCall returns the context in which to serve a request, whose headers are
// c. It never fails. Call [Call.End] when the handler has returned.
//
// The ID is found as by [Propagator.Extract], with these differences:
//
//   - A request that an outer corrid middleware has begun keeps that one's ID,
//     and has one record.
//   - Of repeated values the first counts.
//   - A request that brings no ID, and is served in the context of a running one,
//     inherits that one's. It has a record and a hop of its own.
//   - Any other that brings none takes the trace ID of a span that began with it,
//     before one is minted.
//
// The context holds copies of what it needs, and nothing else of the request.
func (p *Propagator) BeginCall(ctx context.Context, c Carrier, info CallInfo) (context.Context, Call) {
	p = p.orDefault()
	s, from := derive(ctx)
	in := inbound{isCall: true}
	p.read(&in, c)
	h := &hop{
		p: p, middleware: info.Middleware, brought: fingerprint(in.id), request: requestPrint(info.Method, info.Target),
		untrusted: info.Untrusted, provisional: info.Provisional,
	}
	if info.Stream {
		h.mark(streaming)
	}

	kin := stranger
	if from != &noState {
		kin = kinOf(s, from, h, &in, c)
	}
	if info.Provisional {
		if kin == sameRequest {
			return ctx, Call{}
		}
		h.role, in.debug = message, false
	}
	if info.ID != "" && (kin == stranger || !from.hop.untrusted) {
		in.prefer(info.ID, SourceRequest)
	}
	call := Call{state: s, inbound: true, sentID: in.id != "" || kin == sameRequest && from.hop.brought != 0}

	span := s.local.span // even an untrusted caller's is marked with the ID
	if info.Untrusted {
		p.distrust(s, &in, c)
	} else if p.baggage {
		s.addBaggage(&in)
	}
	ownsSpan := span != nil && !info.Provisional && traceBeganWith(s.Context)

	switch {
	case kin == sameRequest:
		in.source = SourceOuter
		if in.clientID == from.id { // the outer middleware put it in the request's header
			in.clientID = ""
		}
		in.debug = in.debug || s.debug
		call.inner = from.hop.record != nil || !p.LogsHops()
		h.continues(from.hop)
		h.brought, h.untrusted = from.hop.brought, h.untrusted || from.hop.untrusted
	case kin == readByTracer && (in.id == s.id || in.id == "" && from.hop.brought == 0):
		in.source = SourceOuter
		s.lineage = &noLineage // the tracer trusted the caller
		in.hopID = from.lineage.hopID
		h.continues(from.hop)
	case kin == parentRequest && !info.Untrusted && (in.id == "" || in.id == s.id):
		in.source, in.debug = cmp.Or(in.source, SourceParent), in.debug || s.debug
		in.causationID = cmp.Or(in.causationID, s.lineage.hopID)
		if s.lineage = &noLineage; in.traceparent == "" {
			in.traceparent, in.tracestate = from.lineage.traceparent, from.lineage.tracestate
		}
		h.continues(from.hop)
		h.untrusted = from.hop.untrusted
	default:
		if in.id == "" && ownsSpan && !info.Untrusted && (from.id == "" || kin == readByTracer) && span.SpanContext().IsValid() {
			in.id, in.source = span.SpanContext().TraceID().String(), SourceSpan
		}
		p.settleID(s, &in)
	}

	if !call.inner {
		s.hop = h
	}
	p.complete(s, &in)
	if !call.inner && !info.Provisional && p.LogsHops() {
		h.record = p.newRecord(HopServer, info.Operation)
		h.record.method, h.record.target = info.Method, info.Target
		h.record.watch(s)
	}
	if call.record = s.hop.record; info.Stream {
		call.MarkStream()
	}
	if ownsSpan && span.IsRecording() && kin != parentRequest {
		// This span began before the ID was settled, so no span processor could mark it.
		span.SetAttributes(attribute.String(logattr.IDKey, s.id))
	}
	if len(p.observers) > 0 && in.source != SourceOuter {
		p.report(s, &in)
	}
	return s, call
}

// kin says what the work in a request's context has to do with that request.
type kin uint8

const (
	stranger      kin = iota // there is none, or it is other work
	sameRequest              // an outer middleware has begun this request
	readByTracer             // a tracer has read this request's headers
	parentRequest            // the request is served in-process, while another runs
)

// kinOf answers the question "which request is this?" for the hop h, whose state
// s is derived from from. If that is other work's, s loses its span and baggage.
// In doubt the answer is stranger: a new ID is a gap, but another request's is a lie.
func kinOf(s, from *state, h *hop, in *inbound, c Carrier) kin {
	outer, base := from.hop, isBase(s.Context, from)
	over := outer != nil && outer.role == served && outer.is(ended)
	switch {
	case outer == nil || base || from.detached:
	case outer.provisional:
		if !h.provisional && outer.mark(taken) {
			return readByTracer
		}
	case outer.role != served:
	case over:
		// An inner middleware can start after a timeout further out has answered.
		if errors.Is(s.Err(), context.DeadlineExceeded) && isSameRequest(from, h, in, c) {
			return sameRequest
		}
	case outer.is(streaming) && !h.is(streaming) && !h.provisional: // it may carry anyone's requests, as h2c's does
	case isSameRequest(from, h, in, c):
		return sameRequest
	case !outer.is(streaming) && !h.provisional:
		return parentRequest
	}
	if span := spanContextOf(s.local.span); base || over || from.lineage.traceparent.Names(span) {
		if span.Equal(spanContextOf(from.local.span)) {
			s.setSpan(nil)
		}
		if h.p.baggage && baggage.FromContext(from).Len() > 0 {
			s.dropBaggage()
		}
	}
	return stranger
}

func isSameRequest(from *state, h *hop, in *inbound, c Carrier) bool {
	outer := from.hop
	if h.request != outer.request && h.request != 0 && outer.request != 0 {
		return false
	}
	if in.causationID != "" && in.causationID == from.lineage.hopID { // sent by the outer hop itself
		return false
	}
	id := in.id
	if h.p != outer.p { // which headers hold an ID is for the outer middleware to say
		again := inbound{isCall: true}
		outer.p.read(&again, c)
		id = again.id
	}
	return (id == "" || id == from.id || fingerprint(id) == outer.brought) && outer.join(h.middleware)
}

// distrust removes all that an untrusted caller sent: its headers from c, and
// from s the span and baggage that an outer tracer made of them.
func (p *Propagator) distrust(s *state, in *inbound, c Carrier) {
	*in = inbound{clientID: in.id, faults: in.faults}
	if span := spanContextOf(s.local.span); span.IsRemote() {
		s.setSpan(nil)
	} else if span.IsValid() {
		// A tracer may accept a header that we refuse or do not read, so look at the raw text.
		if slices.ContainsFunc(traceHeaders, func(name string) bool { return mentions(c.Values(name), span.TraceID()) }) {
			s.setSpan(nil)
		}
	}
	s.dropBaggage()
	for _, name := range p.names {
		remove(c, name)
	}
	remove(c, DebugHeader) // even if p ignores it, or a proxy would hand it to services that trust this one
}

// addBaggage puts the call's baggage under any that outer middleware added. Of a
// bad header a tracer keeps some members, so then all must go.
func (s *state) addBaggage(in *inbound) {
	switch {
	case in.badBaggage:
		s.dropBaggage()
	case in.baggage.Len() > 0:
		s.setBaggage(w3c.MergeBaggage(in.baggage, baggage.FromContext(s)))
	}
}

// ID returns the call's correlation ID.
func (c Call) ID() string { return cmp.Or(c.state, &noState).id }

// Inner reports whether an outer middleware has begun the same request, and ends
// it. Then [Call.End] only leaves notes for that one, and may be called many times.
func (c Call) Inner() bool { return c.inner }

// CallerSentID reports whether the caller sent a valid ID, even one that was
// not adopted. An adapter that requires an ID refuses the call if it did not.
func (c Call) CallerSentID() bool { return c.sentID }

// MarkStream says that the call is a stream, or has taken over its connection.
// Its record then has stream=true, and it is never slow. Requests that are served
// in its context no longer inherit its ID.
func (c Call) MarkStream() {
	if c.inbound {
		c.state.hop.mark(streaming)
	}
	if c.record != nil {
		c.record.markStream()
	}
}

// End notes that the call is over, and writes its hop record if there is one. If
// an outer middleware writes the request's record, that one gets the route,
// error, gRPC status and panic of o instead.
//
// A later End adds a second record, which has no hop_kind, only if o has a Panic
// or says that the call is Broken.
//
// To record a panic, call End from a deferred function:
//
//	defer func() { call.End(correlation.Outcome{Err: err, Panic: recover()}) }()
func (c Call) End(o Outcome) {
	if c.inbound && !c.inner {
		c.state.hop.mark(ended)
	}
	if c.record != nil {
		c.record.end(c.state, o, c.inner)
	}
	if o.Panic != nil {
		panic(o.Panic)
	}
}
