package httpcall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"reflect"
	"syscall"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/httprule"
)

// statusClientClosed is nginx's status for a request whose client left before any answer.
const statusClientClosed = 499

var (
	errWriteTimeout = errors.New("the answer came after the write deadline, such as the server's WriteTimeout")
	errOuterTimeout = errors.New("a timeout further out has answered: context deadline exceeded")
	errServerClosed = errors.New("the server closed the connection")
	errUnanswered   = errors.New("no error handler was seen to answer")
)

// record ends the call with what the client saw, and panics again if o has a panic.
func (x *Exchange) record(o correlation.Outcome, returned bool) {
	a := x.answer
	x.Route(a.chi.pattern())
	if x.Route(x.Request.Pattern); a.route == "" {
		x.Route(routeIn(x.m.Next, &x.Request))
	}
	o.Operation = a.route

	switch {
	case x.call.Inner(): // the outer middleware sees more of the response
	case x.hijacked:
		x.describeHijack(&o)
	case a.errorHandler != nil && !errors.Is(x.Request.Context().Err(), context.DeadlineExceeded) && x.cancellation() == clientStayed:
		call, unanswered := x.call, o
		unanswered.Broken = errUnanswered
		a.errorHandler.outcome, a.errorHandler.gaveUp = o, time.AfterFunc(errorHandlerWait, func() { call.End(unanswered) })
		return
	case !returned:
		x.describeAbort(&o)
	default:
		x.describeReturn(&o)
	}
	if a.amend != nil {
		amended := o // so that o stays on the stack for all other requests
		a.amend(&amended)
		o = amended
	}
	x.call.End(o)
}

// describeHijack is for a handler that took over the connection.
func (x *Exchange) describeHijack(o *correlation.Outcome) {
	if o.Status = int(x.status); o.Status == 0 && x.Request.Header["Upgrade"] != nil {
		o.Status = http.StatusSwitchingProtocols
	}
	if o.Status == 0 { // which is no failure, so it is not the outcome's error
		correlation.Annotate(x.Request.Context(), slog.String("error", "the handler took over the connection, so the answer is not known"))
	}
}

// describeAbort is for a handler that panicked or called runtime.Goexit.
func (x *Exchange) describeAbort(o *correlation.Outcome) {
	a, aborted := x.answer, o.Panic == any(http.ErrAbortHandler)
	o.ResponseBytes = a.written
	switch {
	case aborted && x.cancellation() == clientLeft: // as a reverse proxy does then
		x.left(o)
	case o.Panic != nil && !aborted && httprule.WillRecover("httpcall"):
		o.Status = cmp.Or(int(x.status), http.StatusInternalServerError)
	case a.delivered():
		o.Status = int(x.status)
	default:
		x.broke(o, httprule.ErrAbandoned)
	}
}

// describeReturn is for a handler that returned.
func (x *Exchange) describeReturn(o *correlation.Outcome) {
	a, ctxErr := x.answer, x.Request.Context().Err()
	x.describeWrites(o)
	switch {
	case ctxErr == nil || a.writeErr != nil:
	case errors.Is(ctxErr, context.DeadlineExceeded):
		// chi's Timeout answers only if nothing was sent. http.TimeoutHandler has answered already.
		if x.status == 0 && o.Status == http.StatusOK || reflect.TypeOf(innermost(x.w)).String() == "*http.timeoutWriter" {
			*o = correlation.Outcome{Operation: o.Operation, Err: o.Err, Broken: errOuterTimeout}
		}
	case a.delivered() && !a.late:
	case x.Request.ProtoMajor == 2 && a.pastDeadline(): // which cancels the context too
	default:
		switch x.cancellation() {
		case clientLeft:
			if x.left(o); o.Err == nil {
				o.Err = context.Canceled
			}
		case serverClosed:
			x.broke(o, errServerClosed)
		}
	}
}

// describeWrites says what became of the response that was written.
func (x *Exchange) describeWrites(o *correlation.Outcome) {
	a := x.answer
	o.Status = cmp.Or(int(x.status), a.pending, http.StatusOK)
	if x.Request.Method != http.MethodHead {
		o.ResponseBytes = a.written
	}
	switch err := a.writeErr; {
	case errors.Is(err, http.ErrHandlerTimeout):
		o.Status, o.ResponseBytes, o.Broken = 0, 0, err
	case a.delivered():
	case errors.Is(err, os.ErrDeadlineExceeded), a.pastDeadline() && x.flushFails():
		x.broke(o, errWriteTimeout)
	case errors.Is(err, net.ErrClosed):
		x.broke(o, errServerClosed)
	case err != nil && errors.Is(x.Request.Context().Err(), context.Canceled), isDisconnect(err):
		x.left(o)
		o.Err = errors.Join(o.Err, err)
	case err != nil:
		o.Broken = err
	case a.wrongLength():
		o.Broken = fmt.Errorf("the body has %d bytes, but Content-Length declares %d", a.written, a.length)
	}
}

// isDisconnect reports whether a write failed because the client has gone. With
// sendfile or HTTP/2, whose errors have no exported value, that can come before the
// context is canceled.
func isDisconnect(err error) bool {
	return err != nil && (errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) ||
		err.Error() == "client disconnected" || err.Error() == "http2: stream closed")
}

// left says that the client left. It saw the status only if that had gone out.
func (x *Exchange) left(o *correlation.Outcome) {
	if o.Status, o.Canceled, o.Broken = int(x.status), true, nil; x.answer.late || !x.answer.begun() {
		o.Status, o.ResponseBytes = statusClientClosed, 0
	}
}

// broke says that the client saw a broken connection, after the status at best.
func (x *Exchange) broke(o *correlation.Outcome, why error) {
	if o.Status, o.Broken = 0, why; x.answer.flushed {
		o.Status = int(x.status)
	}
}

// flushFails checks that a deadline which seems to have passed really has. An
// outer middleware may have moved it.
func (x *Exchange) flushFails() bool {
	if x.status == 0 || !x.answer.buffered || x.answer.errorHandler != nil {
		return true
	}
	_ = http.NewResponseController(x.w).Flush() // first, since a wrapper may be holding the header back
	return http.NewResponseController(innermost(x.w)).Flush() != nil
}
