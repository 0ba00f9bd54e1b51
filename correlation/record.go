package correlation

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/corrid/corrid/internal/httprule"
	"github.com/corrid/corrid/internal/logattr"
)

// The keys of a hop record, besides the usual ones.
const (
	kindKey       = "hop_kind"
	operationKey  = "operation"
	durationKey   = "duration_ms"
	statusKey     = "status"
	grpcStatusKey = "grpc_status"
	bytesKey      = "response_bytes"
	streamKey     = "stream"
	peerKey       = "peer"
	errorKey      = "error"
	panicKey      = "panic"
	stackKey      = "stack"
	callerKey     = "caller"
	countKey      = "count"
	ageKey        = "age_ms"
	droppedKey    = "dropped_records"
)

// A record is a hop record that has not been written yet. It does not hold its
// context, which a detached one would then keep alive.
type record struct {
	p      *Propagator
	kind   HopKind
	start  time.Time
	peer   string
	caller string // set for an outbound call with no ID

	backlog *Backlog // nil without WithDebugOnFailure, and for an outbound call
	alarm   *alarm   // nil without WithSlowThreshold, and for an outbound call

	mu             sync.Mutex
	ended          bool
	operation      string
	method, target string // of a request that has no operation yet; dropped when it ends
	notes          *notes // nil until the first
}

func (p *Propagator) newRecord(kind HopKind, operation string) *record {
	return &record{p: p, kind: kind, operation: shorten(operation, maxName), start: time.Now()}
}

// name returns the best name for the hop so far. The caller holds r.mu.
func (r *record) name(route string) string {
	name := cmp.Or(cmp.Or(r.notes, &noNotes).operation, route, r.operation)
	if name == "" && r.method != "" {
		name = httprule.Operation(r.method, r.target)
	}
	return printable(name, maxName)
}

// end writes the record. An inner middleware's outcome is only noted. After the
// end, nothing else would record a panic or a broken answer, so they are written too.
func (r *record) end(s *state, o Outcome, inner bool) {
	p := describePanic(o.Panic)
	if inner && r.note(func(n *notes) { n.addInner(o, p) }) {
		return
	}
	r.mu.Lock()
	n, again := *cmp.Or(r.notes, &noNotes), r.ended
	if n.inner != nil {
		o.fillFrom(n.inner)
	}
	o.Operation = r.name(o.Operation)
	r.ended, r.operation, r.method, r.target, r.notes = true, o.Operation, "", "", nil // the context may live on
	r.mu.Unlock()

	if !again {
		r.alarm.stop()
	}
	if n.panicked = cmp.Or(n.panicked, p); !again || p != nil || o.Broken != nil && !inner {
		r.write(s, &o, &n, again)
	}
}

func (n *notes) addInner(o Outcome, p *panicked) {
	if n.inner != nil {
		o.fillFrom(n.inner)
	}
	n.inner, n.panicked = &o, cmp.Or(n.panicked, p)
}

// write judges the outcome, and logs it. A follow-up has no hop_kind, so that
// the hop counts once.
func (r *record) write(s *state, o *Outcome, n *notes, followUp bool) {
	defer func() { // a logger, a filter or an error's method must not fail the work
		if recover() != nil {
			r.backlog.end()
		}
	}()

	took := time.Since(r.start)
	level, message := judge(s, r.kind, o, n.panicked)
	if r.caller != "" && level < slog.LevelWarn {
		level, message = slog.LevelWarn, "call made without a correlation ID"
	}
	summary := HopSummary{r.kind, o.Operation, level, took, s.id, o.Status, o.GRPCStatus, r.peer}
	for _, choose := range r.p.hopLevels {
		summary.Level = choose(summary)
	}
	// The hop has gone wrong if it has failed, or one of its calls has, or it is slow and its alarm is late.
	if summary.Level >= slog.LevelError || r.alarm != nil && took >= r.p.slowThreshold && !n.stream {
		cmp.Or(r.backlog, BacklogOf(s)).Flush()
	}
	r.backlog.end()
	handler := r.p.hopHandler()
	if !r.p.logsHops || !handler.Enabled(s, summary.Level) ||
		slices.ContainsFunc(r.p.hopFilters, func(keep func(HopSummary) bool) bool { return !keep(summary) }) {
		return
	}

	var room [12]slog.Attr
	attrs := room[:0]
	if !followUp {
		attrs = append(attrs, slog.String(kindKey, string(r.kind)))
	}
	attrs = r.appendOutcome(attrs, took, o, n)
	entry := slog.NewRecord(r.start.Add(took), summary.Level, message, 0)
	if r.caller != "" {
		r.logUnidentified(s, handler, entry, attrs)
	} else {
		logHop(s, handler, entry, attrs, n.annotations)
	}
}

func (p *Propagator) hopHandler() slog.Handler { return cmp.Or(p.hopLogger, slog.Default()).Handler() }

func (r *record) appendOutcome(attrs []slog.Attr, took time.Duration, o *Outcome, n *notes) []slog.Attr {
	attrs = append(attrs, slog.String(operationKey, o.Operation), milliseconds(durationKey, took))
	if o.Status != 0 {
		attrs = append(attrs, slog.Int(statusKey, o.Status))
	}
	attrs = appendText(attrs, 0, grpcStatusKey, o.GRPCStatus)
	if r.kind == HopServer && (o.Status != 0 && o.ResponseBytes == 0 || o.ResponseBytes > 0) {
		attrs = append(attrs, slog.Int64(bytesKey, o.ResponseBytes))
	}
	if n.stream {
		attrs = append(attrs, slog.Bool(streamKey, true))
	}
	attrs = appendText(attrs, 0, peerKey, r.peer)
	attrs = appendText(attrs, 0, errorKey, errorText(n.cause, o.Err, o.Broken))
	if n.panicked != nil {
		attrs = append(attrs, slog.String(panicKey, n.panicked.text))
		attrs = appendText(attrs, 0, stackKey, n.panicked.stack)
	}
	return r.appendDropped(attrs)
}

func (r *record) appendDropped(attrs []slog.Attr) []slog.Attr {
	if lost := r.backlog.lost(); lost > 0 {
		return append(attrs, slog.Int(droppedKey, lost))
	}
	return attrs
}

func milliseconds(key string, d time.Duration) slog.Attr {
	return slog.Float64(key, float64(d.Microseconds())/1000)
}

// logHop hands handler an entry of corrid's own, with each key once. Its own
// attributes beat all others, so that a field called status displaces nothing.
// An annotation beats a field, as a value that the caller logs does.
func logHop(s *state, handler slog.Handler, entry slog.Record, own, annotations []slog.Attr) {
	attrs := AppendAttrs(s, own)
	if len(annotations) > 0 || s.local != &noLocal || s.lineage.loggedBaggage != nil { // or else no key can come twice
		others := logattr.Merge(annotations, attrs[len(own):], logattr.IDKey)
		attrs = append(attrs[:len(own)], slices.DeleteFunc(others, func(a slog.Attr) bool { return logattr.HasKey(own, a.Key) })...)
	}
	entry.AddAttrs(attrs...)
	ctx := InLogger(s)
	if backlog := BacklogOf(s); backlog != nil && !handler.Enabled(ctx, entry.Level) { // a call's record, below the logger's level
		backlog.Hold(maxText, &heldCall{context.WithoutCancel(ctx), handler, entry})
		return
	}
	if ctx.Err() != nil { // a handler may send the record with it
		ctx = context.WithoutCancel(ctx)
	}
	_ = handler.Handle(ctx, entry)
}
