package hop

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"sync/atomic"

	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/trace"
)

// Context is the one context value that corrid adds.
type Context struct {
	context.Context
	Hop         *Hop
	Diagnostics *Diagnostics // nil if there are none
	Call        *Call        // the call being served; nil for a message or a job

	// Handlers lets package logctx keep its work for as long as the context lives.
	Handlers atomic.Pointer[[]PreparedHandler]
}

// Diagnostics are the fields and scope. They are replaced, never edited.
type Diagnostics struct {
	Fields []slog.Attr
	Scope  string
}

// PreparedHandler is the handler that Owner made to log Attrs with every record.
type PreparedHandler struct {
	Owner   slog.Handler
	Attrs   []slog.Attr
	Handler slog.Handler
}

type contextKey struct{}

// Value implements [context.Context].
func (c *Context) Value(key any) any {
	if _, ok := key.(contextKey); ok {
		return c
	}
	return c.Context.Value(key)
}

// String keeps a printed context from reading fields that other goroutines write.
func (c *Context) String() string { return "correlation.Context(" + c.Hop.ID + ")" }

// New returns a context below parent with an empty hop, in one allocation.
func New(parent context.Context, diagnostics *Diagnostics) *Context {
	both := new(struct {
		context Context
		hop     Hop
	})
	c := &both.context
	c.Context, c.Hop, c.Diagnostics = parent, &both.hop, diagnostics
	return c
}

// Framework sees through a web framework's own context type. Package ginmw
// sets it as it is initialised, so that nothing else has to import Gin.
var Framework interface {
	// Hidden returns the request's context that ctx hides, or nil.
	Hidden(ctx context.Context) context.Context
	// Parent returns what to derive a context from in place of ctx.
	Parent(ctx context.Context) context.Context
}

// Find returns the innermost Context in ctx, or nil, with no help from [Framework].
func Find(ctx context.Context) *Context {
	c, _ := ctx.Value(contextKey{}).(*Context)
	return c
}

// View is what a context holds of ours. At four words it stays in registers.
type View struct {
	Found *Context // nil if it holds nothing
	ctx   context.Context
	hides bool // ctx hides a request's context; see Framework
}

// Look finds what ctx holds. A nil ctx holds nothing.
func Look(ctx context.Context) View {
	v := View{ctx: ctx}
	if ctx == nil {
		return v
	}
	if v.Found = Find(ctx); v.Found == nil && Framework != nil {
		if request := Framework.Hidden(ctx); request != nil {
			v.Found, v.hides = Find(request), true
		}
	}
	return v
}

// request returns the context that the one looked at hides.
func (v View) request() context.Context { return cmp.Or(Framework.Hidden(v.ctx), v.ctx) }

// ID returns the correlation ID, or "".
func (v View) ID() string {
	if v.Found == nil {
		return ""
	}
	return v.Found.Hop.ID
}

// Diagnostics returns the fields and scope, or nil.
func (v View) Diagnostics() *Diagnostics {
	if v.Found == nil {
		return nil
	}
	return v.Found.Diagnostics
}

// noSpan is the type of what OpenTelemetry finds in a context without a span.
// Comparing types costs less than asking that one for its SpanContext.
var noSpan = reflect.TypeOf(trace.SpanFromContext(context.Background()))

// Span returns the current span, or nil if there is no valid one.
func (v View) Span() trace.Span {
	span := trace.SpanFromContext(v.ctx)
	if v.hides && reflect.TypeOf(span) == noSpan {
		span = trace.SpanFromContext(v.request())
	}
	if reflect.TypeOf(span) == noSpan || !span.SpanContext().IsValid() {
		return nil
	}
	return span
}

// SpanContext returns that of the current span; it is invalid if there is none.
func (v View) SpanContext() trace.SpanContext {
	if span := v.Span(); span != nil {
		return span.SpanContext()
	}
	return trace.SpanContext{}
}

// Baggage returns the current baggage.
func (v View) Baggage() baggage.Baggage {
	bag := baggage.FromContext(v.ctx)
	if v.hides && bag.Len() == 0 {
		return baggage.FromContext(v.request())
	}
	return bag
}

// Parent returns the context to put a new [Context] under: the one looked at,
// with the span and baggage that it hid made plain.
func (v View) Parent() context.Context {
	switch {
	case v.hides:
		return v.CopyTracing(Framework.Parent(v.ctx))
	case v.Found != nil && Framework != nil:
		return Framework.Parent(v.ctx)
	default:
		return v.ctx
	}
}

// CopyTracing returns ctx with the view's span and baggage.
func (v View) CopyTracing(ctx context.Context) context.Context {
	if span := v.Span(); span != nil {
		ctx = trace.ContextWithSpan(ctx, span)
	}
	if bag := v.Baggage(); bag.Len() > 0 {
		ctx = baggage.ContextWithBaggage(ctx, bag)
	}
	return ctx
}
