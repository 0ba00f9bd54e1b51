// Package fibermw carries correlation IDs into Fiber (v3) handlers, which find
// the ID in c.Context(). corrid's functions also take c itself.
//
// Fiber reuses c for later requests. Give a goroutine that outlives the handler
// c.Context() or correlation.Detach(c), and never c.
//
// # What Fiber hides from a middleware
//
//   - If the client leaves before a short answer is written, the write may succeed.
//     The hop record then has the answer's status.
//   - If a streamed body fails, and the connection was to close anyway, the record
//     has the answer's status and no error.
//   - If a request is over BodyLimit, or cannot be read, the record has an error
//     and no status.
//   - If the timeout middleware answers, the record has the path and not the route.
//   - If Fiber runs no middleware, as for an unknown method, the request has no ID
//     and no record.
//   - If the ErrorHandler resets the whole response, the response has no ID.
//   - If net/http serves the app through adaptor.FiberApp, an error is recorded with
//     the status of Fiber's default error handler. An httpmw.Handler around the app
//     needs httpmw.WithRequestHeader, or the request gets two IDs.
package fibermw

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/gofiber/fiber/v3"
	"github.com/valyala/fasthttp"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/framework"
	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/httprule"
)

// Middleware gives each request a correlation ID, adopted from its headers or
// newly minted, and answers with that ID, once. Errors and panics pass through
// it unchanged.
//
// Add it with Use, after Fiber's recover middleware and before any other. A
// panic that is recovered further in has no stack in the hop record.
func Middleware(opts ...Option) fiber.Handler {
	s := new(settings)
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(s)
		}
	}
	return s.serve
}

func (s *settings) serve(c fiber.Ctx) (err error) {
	p, request := cmp.Or(s.propagator, correlation.Default()), c.RequestCtx()
	x := &exchange{settings: s, c: c, idHeader: headers.Canonical(p.IDHeader()), header: headerOf(c)}

	// Say what is known of the request. One that has an exchange is the same, even if its path was rewritten.
	info := correlation.CallInfo{Untrusted: s.trusted != nil && !s.trusted(c)}
	outer, target := request.UserValue(framework.Key), string(request.RequestURI())
	if outer == nil {
		info.Method, info.Target, info.Middleware = c.Method(), target, s
	}
	if s.idFrom != nil {
		info.ID = s.idFrom(c)
	}
	if s.trusted == nil && x.header.Values(correlation.DebugHeader) != nil && !callerOf(c).IsPrivate() {
		x.header.Del(correlation.DebugHeader)
	}

	// Settle its ID, and hand it on with that in its context, which stays for the error handler.
	x.began, x.call = p.BeginCall(c.Context(), &x.header, info)
	if c.SetContext(x.began); outer == nil {
		request.SetUserValue(framework.Key, x)
	}
	if s.requestHeader {
		x.header.Set(x.idHeader, x.call.ID())
	}
	x.stamp(&request.Response) // for handlers that read it, or send it themselves

	// However the handlers end, so does the call.
	returned := false
	defer func() {
		// After a timeout the handler is still running, so c is not ours to read or write.
		timeout := request.LastTimeoutErrorResponse()
		if x.stamp(cmp.Or(timeout, &request.Response)); timeout == nil { // again, since a proxy replaces the response
			last := c.Context()
			x.last.Store(&last)
		}
		if p.LogsHops() {
			x.record(p, target, correlation.Outcome{Err: err, Panic: recover()}, returned)
		} else {
			x.call.End(correlation.Outcome{})
		}
	}()
	if s.needsID != nil && !x.call.CallerSentID() && s.needsID(c) {
		err = fiber.NewError(fiber.StatusBadRequest, httprule.Refusal(x.idHeader))
	} else {
		err = c.Next()
	}
	returned = true
	return err
}

// An exchange is the state of one request. The request's context does not point to it.
type exchange struct {
	*settings
	c        fiber.Ctx
	header   carrier // the request's
	idHeader string
	call     correlation.Call
	began    context.Context
	last     atomic.Pointer[context.Context] // set when the handlers return, since c may soon be another request's
}

// Contexts implements [framework.Request].
func (x *exchange) Contexts(context.Context) (current, began context.Context) {
	if last := x.last.Load(); last != nil {
		return *last, x.began
	}
	return x.c.Context(), x.began
}

// Parent implements [framework.Request].
func (x *exchange) Parent(ctx context.Context) context.Context { return ctx }

// stamp leaves exactly one ID in the response's header.
func (x *exchange) stamp(response *fasthttp.Response) {
	h := carrier{&response.Header, x.header.anyCase}
	if x.noResponseHeader {
		h.Del(x.idHeader) // a proxied backend's
	} else if h.Set(x.idHeader, x.call.ID()); x.expose {
		h.Set(httprule.ExposeHeader, httprule.Expose(h.Values(httprule.ExposeHeader), x.idHeader))
	}
}
