// Package franzmw carries correlation IDs through a franz-go client's hooks.
package franzmw

import (
	"context"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka"
	"github.com/corrid/corrid/kafka/internal/records"
)

// An Option is a setting for [Hook].
type Option = kafka.Option

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) Option { return kafka.WithPropagator(p) }

// Hook returns a hook for [kgo.WithHooks].
//
// A produced record that has no identity of its own gets the ID in its Context,
// which the client sets to the context given to Produce if it is nil. With hop
// records on, it leaves one when the broker has answered. That is logged from the
// client's own goroutine, so the logger must not wait for the same client.
//
// A fetched record gets a Context with its own ID. If it has none it gets a new
// one, which is added to its Headers, so that [kafka.Extract] finds the same. If the
// record has an identity that the propagator does not read, such as b3, the new ID goes
// in Correlation-Minted-Id. A relay drops that header, and the record keeps its identity.
//
// A record keeps both its Context and its Headers after Produce, so clear them
// before using it again for another request.
func Hook(opts ...Option) kgo.Hook { return &hook{opts} }

type hook struct{ opts []Option }

var _ interface {
	kgo.HookProduceRecordBuffered
	kgo.HookProduceRecordUnbuffered
	kgo.HookFetchRecordBuffered
	kgo.HookFetchRecordUnbuffered
} = (*hook)(nil)

type carrier = records.Carrier[kgo.RecordHeader]

// publishing has the correlation.Call of each *kgo.Record that awaits its result.
// All hooks share it, so that two on one client write one hop record.
var publishing sync.Map

func (h *hook) OnProduceRecordBuffered(r *kgo.Record) {
	p, c := records.Propagator(h.opts), &carrier{List: r.Headers}
	p.InjectIfAbsent(r.Context, c)
	if r.Headers = c.List; p.LogsHops() {
		publishing.Store(r, records.BeginPublish(r.Context, p, r.Topic, c))
	}
}

func (*hook) OnProduceRecordUnbuffered(r *kgo.Record, err error) {
	if call, ok := publishing.LoadAndDelete(r); ok {
		call.(correlation.Call).End(records.Outcome(err))
	}
}

// missingHeader is the context key for the name of an ID header that a record lacks.
type missingHeader struct{}

func (h *hook) OnFetchRecordBuffered(r *kgo.Record) {
	// Anything in the Context is an earlier hook's work on this very record.
	if r.Context == nil {
		r.Context = context.Background()
	}
	p, c := records.Propagator(h.opts), &carrier{List: r.Headers}
	var missing bool
	if correlation.FromContext(r.Context) != "" {
		missing = c.Values(p.IDHeader()) == nil
	} else {
		span := trace.SpanFromContext(r.Context)
		ctx, source := p.Extract(r.Context, c)
		if r.Context, missing = ctx, source == correlation.SourceMinted; span.SpanContext().IsValid() {
			r.Context = trace.ContextWithSpan(ctx, span) // its tracer looks here to end it
		}
	}
	if missing {
		r.Context = context.WithValue(r.Context, missingHeader{}, p.IDHeader())
	}
}

// OnFetchRecordUnbuffered adds the header only now, because the client counts the
// bytes of a record as it enters the buffer and as it leaves.
func (*hook) OnFetchRecordUnbuffered(r *kgo.Record, polled bool) {
	if !polled || r.Context == nil {
		return
	}
	if name, ok := r.Context.Value(missingHeader{}).(string); ok {
		c := &carrier{List: r.Headers}
		c.Remember(name, correlation.FromContext(r.Context))
		r.Headers = c.List
	}
}
