package fibermw

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime/debug"

	"github.com/gofiber/fiber/v3"
	"github.com/valyala/fasthttp"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/httprule"
)

var (
	errDropped = errors.New("the connection was closed before the answer was sent")
	errCutOff  = errors.New("the body's stream failed, so the answer was cut off")
)

// record ends the call with what the client saw, or leaves that to a pendingRecord.
// It panics again if o has a panic.
func (x *exchange) record(p *correlation.Propagator, target string, o correlation.Outcome, returned bool) {
	c, request := x.c, x.c.RequestCtx()
	if timeout := request.LastTimeoutErrorResponse(); timeout != nil {
		o.Status, o.ResponseBytes = timeout.StatusCode(), int64(len(timeout.Body()))
		x.call.End(o)
		return
	}
	// After a route has passed the request on to a Use, Fiber reports the Use's prefix.
	if r := c.Route(); c.Matched() && (!c.IsMiddleware() || len(r.Handlers) > 1) {
		o.Operation = httprule.Route(c.Method(), r.Path, target)
	}
	response := &request.Response
	o.Status, o.ResponseBytes = response.StatusCode(), -1
	if returned && (request.Hijacked() || httprule.IsEventStream([]string{string(response.Header.ContentType())})) {
		x.call.MarkStream()
	}

	switch {
	case x.call.Inner(): // the outer middleware sees more of the response
	case !returned && (o.Panic == nil || !httprule.WillRecover("fibermw")):
		o.Status, o.Broken = 0, httprule.ErrAbandoned
	case request.Hijacked() && o.Status != fiber.StatusSwitchingProtocols:
		o.Status = unknown(x.began, "the handler took over the connection, so the answer is not known")
	case request.Hijacked():
		o.ResponseBytes = 0
	case hasServer(request):
		if o.Err != nil { // its text may point into c, which is soon reused
			o.Err = errors.New(fmt.Sprint(o.Err))
		}
		r := &pendingRecord{x.began, x.call, o, request, response.IsBodyStream(), wasWritten(response)}
		if request.SetUserValue(r, r); o.Panic != nil { // an inner call notes the stack
			r.outcome.Panic = nil
			_, inner := p.BeginCall(x.began, correlation.MapCarrier{}, correlation.CallInfo{})
			inner.End(correlation.Outcome{Panic: o.Panic})
		}
		return
	case o.Err != nil || o.Panic != nil: // in an adaptor, so take what Fiber's own error handler sends
		var known *fiber.Error
		errors.As(o.Err, &known)
		o.Status = cmp.Or(known, fiber.ErrInternalServerError).Code
	}
	x.call.End(o)
}

// unknown says why a record has no status, where that is no failure.
func unknown(ctx context.Context, why string) (status int) {
	correlation.Annotate(ctx, slog.String("error", why))
	return 0
}

// hasServer reports whether a fasthttp server is serving the request, and not an
// adaptor or a test that calls the handler. A server numbers a connection and its
// requests together, once it has read one. RequestCtx.Init numbers only the connection.
func hasServer(request *fasthttp.RequestCtx) bool {
	return request.Conn() != nil && (request.ConnRequestNum() > 0 || request.ConnID() == 0)
}

// wasWritten reports whether a response has the length that sending it sets.
func wasWritten(response *fasthttp.Response) bool {
	return response.Header.ContentLength() != 0 || len(response.Header.Peek(fiber.HeaderContentLength)) > 0
}

// A pendingRecord waits for Fiber's error handler, and for the response to be sent.
// A fasthttp server then closes each of the request's values that is an io.Closer.
type pendingRecord struct {
	ctx               context.Context
	call              correlation.Call
	outcome           correlation.Outcome
	request           *fasthttp.RequestCtx
	streamed, written bool // the response, when the handlers returned
}

func (r *pendingRecord) Close() error {
	o, response := r.outcome, &r.request.Response
	o.Status, o.ResponseBytes = response.StatusCode(), int64(response.Header.ContentLength())
	if r.request.IsHead() {
		o.ResponseBytes = 0
	}
	switch err := writeError(r.request.Conn()); {
	case errors.Is(err, net.ErrClosed) && r.written && !r.streamed: // by c.End
		o.Status = r.outcome.Status
	case errors.Is(err, net.ErrClosed): // as by c.Drop
		o.Status, o.ResponseBytes, o.Broken = 0, 0, errDropped
	case o.Status == fiber.StatusOK && !wasWritten(response) && (o.Err != nil || !r.request.IsHead()):
		// Fiber runs the middleware for a request that it cannot read, but the server clears that answer at once.
		o = correlation.Outcome{Status: unknown(r.ctx, "the server refused the request as too large, too slow or malformed")}
	case errors.Is(err, os.ErrDeadlineExceeded):
		o.ResponseBytes, o.Broken = -1, err
	case err != nil:
		if o.Canceled, o.Err = true, errors.Join(o.Err, err); !r.streamed && o.ResponseBytes <= 4<<10 {
			o.Status = 499 // nginx's, for a client that left before any answer
		}
		o.ResponseBytes = -1
	case r.streamed && !response.ConnectionClose() && bytes.Contains(debug.Stack(), []byte("(*Server).releaseCtx")):
		o.ResponseBytes, o.Broken = -1, errCutOff // the server is giving up a connection that it meant to keep
	}
	r.call.End(o)
	return nil
}

// writeError returns why a socket takes no more data, since fasthttp tells nobody
// that a write has failed. Writing nothing finds that out, but would block a pipe.
func writeError(conn net.Conn) (err error) {
	switch conn.LocalAddr().(type) {
	case *net.TCPAddr, *net.UnixAddr:
		_, err = conn.Write(nil)
	}
	return err
}
