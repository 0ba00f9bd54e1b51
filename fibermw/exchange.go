package fibermw

import (
	"context"
	"sync/atomic"

	"github.com/gofiber/fiber/v3"
	"github.com/valyala/fasthttp"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/framework"
)

// An exchange is the state of one request. The request's context does not point to it.
type exchange struct {
	settings *settings
	c        fiber.Ctx
	request  headers
	call     correlation.Call
	id       string
	refused  bool

	began    context.Context
	last     context.Context // the request's context when the handlers returned
	returned atomic.Bool     // last is set, and c may soon be another request's
}

func begin(s *settings, c fiber.Ctx) *exchange {
	x := &exchange{settings: s, c: c, request: headers{&c.Request().Header, c.App().Server().DisableHeaderNamesNormalizing}}
	info := correlation.CallInfo{Untrusted: s.trusted != nil && !s.trusted(c)}
	if s.idFrom != nil {
		info.ID = s.idFrom(c)
	}
	if s.propagator.LogsHops() {
		info.Operation = operation(c)
	}
	x.began, x.call = s.propagator.BeginCall(c.Context(), &x.request, info)
	x.id = correlation.FromContext(x.began)
	x.refused = s.needsID != nil && !x.call.CallerSentID() && s.needsID(c)

	c.SetContext(x.began) // left in place, for the error handler
	if request := c.RequestCtx(); request.UserValue(framework.Key) == nil {
		request.SetUserValue(framework.Key, x) // c.Locals would allocate
	}
	if s.requestHeader {
		x.request.Set(s.idHeader, x.id)
	}
	x.stamp(c.Response()) // for handlers that read it
	return x
}

// Context returns the request's context; see [framework.Key].
func (x *exchange) Context() context.Context {
	if x.returned.Load() {
		return x.last
	}
	// A handler can set a context that is not derived from ours, such as context.WithValue(c, k, v).
	if current := x.c.Context(); current == x.began || correlation.FromContext(withoutRequest{current}) != "" {
		return current
	}
	return x.began
}

// Contexts implements [framework.Request].
func (x *exchange) Contexts(context.Context) (current, began context.Context) {
	return x.Context(), x.began
}

// Parent implements [framework.Request].
func (x *exchange) Parent(ctx context.Context) context.Context { return ctx }

// withoutRequest keeps a lookup that began in [exchange.Context] from coming back to it.
type withoutRequest struct{ context.Context }

func (w withoutRequest) Value(key any) any {
	if key == framework.Key {
		return nil
	}
	return w.Context.Value(key)
}

// timeoutResponse returns what is sent for a request that has timed out, or nil.
// Such a request's handler is still running, so c is not ours to read or write.
func (x *exchange) timeoutResponse() *fasthttp.Response {
	return x.c.RequestCtx().LastTimeoutErrorResponse()
}

// finish runs when the handlers have returned or panicked.
func (x *exchange) finish() {
	if response := x.timeoutResponse(); response != nil {
		x.stamp(response)
		return
	}
	x.stamp(x.c.Response()) // again, since a proxy replaces the whole response
	x.last = x.Context()
	x.returned.Store(true)
}

// stamp leaves exactly one ID in the response's header.
func (x *exchange) stamp(response *fasthttp.Response) {
	s, h := x.settings, headers{&response.Header, x.request.anyCase}
	if s.noResponseHeader {
		h.Del(s.idHeader) // a proxied backend's
		return
	}
	if h.Set(s.idHeader, x.id); s.expose {
		h.addToList(fiber.HeaderAccessControlExposeHeaders, s.idHeader)
	}
}
