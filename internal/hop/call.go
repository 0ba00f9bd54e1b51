package hop

import (
	"context"
	"reflect"
	"sync/atomic"
)

// Call is an inbound HTTP or gRPC call. It has room for the call's context
// and hop, so that an adapter can allocate them with its own state.
type Call struct {
	Context Context
	Hop     Hop

	// Headers tells the same request from another after it has ended. It may be nil.
	Headers map[string][]string
	// Untrusted says that nothing the caller sent may be adopted.
	Untrusted bool
	// Provisional says that a tracer is reading the headers, before it starts a
	// span: the tracer sees to spans, and a middleware further in has the last word.
	Provisional bool
	ended       atomic.Bool

	// AnsweredAs is the gRPC metadata key under which this interceptor, or one
	// further out, answers with the ID; nil if none does.
	AnsweredAs *string
}

// CallCarrier is a correlation.Carrier over the headers of a [Call]. Extract
// applies the rules for calls to it, and those for messages to any other.
type CallCarrier interface {
	// Call returns the call, for Extract to fill in.
	Call() *Call
	// Within reports whether ctx was made after the call arrived, as opposed
	// to being the server's base context.
	Within(ctx context.Context) bool
}

// End notes that the handler has returned.
func (c *Call) End() { c.ended.Store(true) }

// Encloses reports whether inner, whose context descends from c's, is the same
// request. http.TimeoutHandler can let the outer middleware return before the
// inner one runs, hence the look at the headers.
func (c *Call) Encloses(inner *Call) bool {
	return !c.ended.Load() ||
		c.Headers != nil && reflect.ValueOf(c.Headers).Pointer() == reflect.ValueOf(inner.Headers).Pointer()
}
