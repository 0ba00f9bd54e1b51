package correlation

import (
	"cmp"
	"context"
	"errors"

	"go.opentelemetry.io/otel/trace"
)

// Extract returns the context in which to handle a message, and where its ID
// came from. The first valid source wins: the ID header and its aliases, the
// trace ID of a traceparent, the fallbacks, a newly minted ID. Of repeated or
// comma-joined values the last counts. Extract never fails and never edits c.
//
// The result has the deadline, values and fields of ctx. A message never
// inherits the ID, trace or hop of the context used to poll for it. The
// message's own trace becomes the parent of any span started from the result.
//
// For a request that is served, use [Propagator.BeginCall].
func (p *Propagator) Extract(ctx context.Context, c Carrier) (context.Context, Source) {
	p = p.orDefault()
	s, _ := derive(ctx)
	var in inbound
	p.read(&in, c)

	// A local span in the message's own trace is a tracer's span for this message.
	sender, span := in.traceparent.SpanContext(), spanContextOf(s.local.span)
	if tracerRan := span.TraceID() == sender.TraceID() && !span.IsRemote(); !tracerRan {
		if s.setSpan(nil); sender.IsValid() {
			list, _ := trace.ParseTraceState(in.tracestate) // one that it refuses is still forwarded, from the lineage
			s.setSpan(trace.SpanFromContext(trace.ContextWithSpanContext(s, sender.WithTraceState(list))))
		}
	}
	if p.baggage {
		s.setBaggage(in.baggage)
	}
	return p.begin(s, message, &in), in.source
}

// Ensure is [Propagator.Ensure] with the [Default] propagator.
func Ensure(ctx context.Context) context.Context { return Default().Ensure(ctx) }

// Ensure returns ctx if it has a correlation ID, and otherwise p.Start(ctx).
func (p *Propagator) Ensure(ctx context.Context) context.Context {
	if FromContext(ctx) != "" {
		return ctx
	}
	return p.Start(ctx)
}

// Start is [Propagator.Start] with the [Default] propagator.
func Start(ctx context.Context) context.Context { return Default().Start(ctx) }

// Start returns a context with a newly minted ID, for one run of a job. Any ID
// in ctx is replaced, along with the inbound trace and the hop that came with it.
func (p *Propagator) Start(ctx context.Context) context.Context { return p.startJob(ctx, new(inbound)) }

// startJob returns the context for work that no caller's trace reaches.
func (p *Propagator) startJob(ctx context.Context, in *inbound) *state {
	s, _ := derive(ctx)
	if s.lineage.traceparent.Names(spanContextOf(s.local.span)) {
		s.setSpan(nil)
	}
	return p.orDefault().begin(s, job, in)
}

// begin makes s the state of a new message or job.
func (p *Propagator) begin(s *state, r role, in *inbound) *state {
	s.hop = &hop{role: r}
	p.settleID(s, in)
	p.complete(s, in)
	p.report(s, in)
	return s
}

// complete adds to a state that has its ID and hop what else came in, and what
// p's options call for. What an outer middleware has set stays.
func (p *Propagator) complete(s *state, in *inbound) {
	if in.traceparent != "" || in.clientID != "" || in.b3 != nil || p.causality || len(p.loggedBaggage) > 0 {
		p.extendLineage(s.editLineage(), in)
	}
	s.debug, s.detached, s.inLogger = in.debug, false, false

	// Started now and not at the first outbound call, so that every record has it.
	if p.participates && !spanContextOf(s.local.span).IsValid() {
		p.ensureTrace(s)
	}
}

func (p *Propagator) extendLineage(l *lineage, in *inbound) {
	if l.traceparent == "" {
		l.traceparent, l.tracestate = in.traceparent, in.tracestate
	}
	if p.causality && l.hopID == "" {
		if l.hopID, l.causationID = in.hopID, in.causationID; l.hopID == "" {
			l.hopID = newHopID()
		}
	}
	if len(p.loggedBaggage) > 0 {
		l.loggedBaggage = &p.loggedBaggage
	}
	l.clientID, l.b3 = cmp.Or(l.clientID, in.clientID), cmp.Or(l.b3, in.b3)
}

// Run is [Propagator.Run] with the [Default] propagator.
func Run(ctx context.Context, name string, f func(context.Context) error) error {
	return Default().Run(ctx, name, f)
}

var errExited = errors.New("the goroutine exited before the work returned")

// Run calls f to handle one message or job, and returns its error. With
// [WithHopLog] it then writes a hop record, even if f panics. The panic goes on.
//
// In a context from Extract, the record's hop_kind is consumer. Otherwise it is
// job. If ctx has no ID, Run starts one. Inside a request or another Run, the job
// keeps the ID, and is a hop of its own below that one. A second Run in the same
// message's context is another attempt, beside the first.
func (p *Propagator) Run(ctx context.Context, name string, f func(context.Context) error) (err error) {
	p = p.orDefault()
	s, _ := derive(p.Ensure(ctx))
	outer, kind := s.hop, HopJob
	if outer.role == message {
		kind = HopConsumer
	}
	if p.causality || s.lineage.hopID != "" {
		l := s.editLineage()
		if waiting := outer.role == message || outer.role == job; !waiting {
			l.hopID, l.causationID = newHopID(), l.hopID
		} else if first := outer.mark(taken); !first || l.hopID == "" {
			l.hopID = newHopID()
		}
	}
	s.hop, s.detached = &hop{role: run}, false
	s.hop.continues(outer)
	if !p.LogsHops() {
		return f(s)
	}

	s.hop.record = p.newRecord(kind, name)
	s.hop.record.watch(s)
	returned := false
	defer func() {
		o := Outcome{Err: err, Panic: recover()}
		if !returned && o.Panic == nil {
			o.Broken = errExited
		}
		Call{state: s, record: s.hop.record}.End(o)
	}()
	err = f(s)
	returned = true
	return err
}
