package fibermw

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/gofiber/fiber/v3"
	"github.com/valyala/fasthttp"

	"github.com/corrid/corrid/correlation"
)

// operation names a request by its method and path. It leaves out the query, and
// parameters such as ;jsessionid=, since they may be secret.
func operation(c fiber.Ctx) string {
	path, _, _ := bytes.Cut(c.Request().URI().PathOriginal(), []byte(";"))
	return c.Method() + " " + cmp.Or(string(path), "/")
}

// route names a request by its method and route, or returns "" if it has none.
func route(c fiber.Ctx) string {
	// After a route has passed the request on to a Use, Fiber reports the Use's prefix.
	if r := c.Route(); c.Matched() && (!c.IsMiddleware() || len(r.Handlers) > 1) {
		return c.Method() + " " + r.Path
	}
	return ""
}

// record ends the call with its hop record, and panics again if there was a panic.
func (x *exchange) record(err error, panicked any) {
	o := correlation.Outcome{Err: err, Panic: panicked}
	if response := x.timeoutResponse(); response != nil {
		o.Status = response.StatusCode()
		x.call.End(o)
		return
	}
	c := x.c
	o.Operation, o.Status = route(c), c.Response().StatusCode()
	switch {
	case panicked != nil: // written now, since it may end the process
		cause, _ := panicked.(error)
		o.Status = defaultStatus(cause)
	case err == nil && c.Matched():
	case x.call.Source() != correlation.SourceOuter && hasServer(c.RequestCtx()):
		// Fiber's error handler may yet choose the status, after all middleware has returned.
		if err != nil { // its text may point into c, which is reused by then
			o.Err = errors.New(strings.Clone(fmt.Sprint(err)))
		}
		pending := &pendingRecord{x.began, x.call, o, c.RequestCtx()}
		c.Locals(pending, pending)
		return
	case err != nil:
		o.Status = defaultStatus(err)
	}
	x.call.End(o)
}

// defaultStatus returns the status that Fiber's own error handler sends for err.
func defaultStatus(err error) int {
	if known := new(fiber.Error); errors.As(err, &known) && known != nil {
		return known.Code
	}
	return fiber.StatusInternalServerError
}

// hasServer reports whether a fasthttp server is serving the request, and not an
// adaptor or a test that calls the handler. A server numbers a connection and its
// requests together, once it has read one. RequestCtx.Init numbers only the connection.
func hasServer(request *fasthttp.RequestCtx) bool {
	return request.Conn() != nil && (request.ConnRequestNum() > 0 || request.ConnID() == 0)
}

// A pendingRecord waits for the response to be sent. A fasthttp server then
// closes each of the request's values that is an io.Closer.
type pendingRecord struct {
	ctx     context.Context
	call    correlation.Call
	outcome correlation.Outcome
	request *fasthttp.RequestCtx
}

func (r *pendingRecord) Close() error {
	if r.outcome.Status = r.request.Response.StatusCode(); r.unread() {
		r.outcome = correlation.Outcome{}
		correlation.Annotate(r.ctx, slog.String("error", "the server refused the request as too large, too slow or malformed"))
	}
	r.call.End(r.outcome)
	return nil
}

// unread reports whether the server could not read the request. Fiber still runs
// the middleware, as for a path with no route. But the server clears the response
// as soon as it is sent, so its status is lost, as is the length that sending sets.
func (r *pendingRecord) unread() bool {
	h := &r.request.Response.Header
	blank := h.StatusCode() == fiber.StatusOK && h.ContentLength() == 0 && len(h.Peek(fiber.HeaderContentLength)) == 0
	return blank && !r.request.Hijacked() && (r.outcome.Err != nil || !r.request.IsHead())
}
