// Package franzmw carries correlation IDs through a franz-go client's hooks.
package franzmw

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka"
)

// An Option is a setting for [Hook].
type Option = kafka.Option

// WithPropagator uses p's settings. Nil means the defaults.
func WithPropagator(p *correlation.Propagator) Option { return kafka.WithPropagator(p) }

// Hook returns a hook for [kgo.WithHooks].
//
// A produced record that has no valid ID gets the one in its Context, which
// the client sets to the context given to Produce if it is nil. A fetched
// record gets a Context with its own ID, or a new one.
//
// A record keeps both its Context and its Headers after Produce, so clear them
// before using it again for another request.
func Hook(opts ...Option) kgo.Hook { return &hook{opts} }

type hook struct{ opts []Option }

var (
	_ kgo.HookProduceRecordBuffered = (*hook)(nil)
	_ kgo.HookFetchRecordBuffered   = (*hook)(nil)
)

func (h *hook) OnProduceRecordBuffered(r *kgo.Record) {
	r.Headers = kafka.InjectIfAbsent(r.Context, r.Headers, h.opts...)
}

func (h *hook) OnFetchRecordBuffered(r *kgo.Record) {
	// Anything in the Context is an earlier hook's work on this very record.
	if r.Context == nil {
		r.Context = context.Background()
	}
	if correlation.FromContext(r.Context) != "" {
		return
	}
	span := trace.SpanFromContext(r.Context)
	r.Context = kafka.Extract(r.Context, r.Headers, h.opts...)
	if span.SpanContext().IsValid() {
		r.Context = trace.ContextWithSpan(r.Context, span) // its tracer looks here to end it
	}
}
