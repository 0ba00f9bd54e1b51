package correlation

import (
	"context"

	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/trace"
)

// Other packages' context keys are private, so they are learned by asking.
var (
	spanKey    = keyUsedBy(func(ctx context.Context) { trace.SpanFromContext(ctx) })
	baggageKey = keyUsedBy(func(ctx context.Context) { baggage.FromContext(ctx) })

	// Under cancelKey, a context returns its nearest ancestor that can be canceled.
	cancelKey = keyUsedBy(func(ctx context.Context) { _ = context.Cause(ctx) })
)

func keyUsedBy(lookUp func(context.Context)) any {
	r := &keyRecorder{Context: context.Background()}
	lookUp(r)
	return r.key
}

type keyRecorder struct {
	context.Context
	key any
}

func (r *keyRecorder) Err() error { return context.Canceled } // or Cause would ask nothing

func (r *keyRecorder) Value(key any) any {
	r.key = key
	return nil
}

// spanOf returns the current span, or nil.
func spanOf(ctx context.Context) trace.Span {
	if s, ok := ctx.(*state); ok {
		return s.local.span
	}
	span, _ := ctx.Value(spanKey).(trace.Span)
	return span
}

func spanContextOf(span trace.Span) trace.SpanContext {
	if span == nil {
		return trace.SpanContext{}
	}
	return span.SpanContext()
}
