package httpcall

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/httprule"
)

// An answer is what is known of a response on its way out, for the hop record.
type answer struct {
	server *http.Server // nil if the request is served in-process
	start  time.Time    // zero unless the server has a timeout
	route  string
	chi    *chiWatcher

	pending  int   // see Answers
	length   int64 // of the body, as the header declared it, or -1
	written  int64
	writeErr error // the first
	flushed  bool  // the header has left the process
	buffered bool  // something was written since the last flush
	late     bool  // the context was done before the header was written
	lost     bool  // the server has said that the connection is lost, which it does only once

	notifies                    atomic.Bool // the handler has asked for CloseNotify
	readDeadline, writeDeadline deadline

	errorHandler *errorHandler
	amend        func(*correlation.Outcome)
}

// watch returns the answer for a request, and the context to serve it in.
func watch(ctx context.Context, m *Middleware) (*answer, context.Context) {
	a := &answer{length: -1}
	if a.server, _ = ctx.Value(http.ServerContextKey).(*http.Server); a.server != nil && max(a.server.ReadTimeout, a.server.WriteTimeout) > 0 {
		a.start = time.Now()
	}
	if _, isMux := m.Next.(*http.ServeMux); m.Next != nil && !isMux {
		a.chi = &chiWatcher{Context: ctx}
		ctx = a.chi
	}
	return a, ctx
}

// A deadline is one of the connection's, which a handler may set from any goroutine.
type deadline struct{ at atomic.Pointer[time.Time] }

func (d *deadline) set(at time.Time) { d.at.Store(&at) }

// passed goes by the server's timeout, unless the handler has set the deadline.
func (d *deadline) passed(start time.Time, timeout time.Duration) bool {
	if at := d.at.Load(); at != nil {
		return !at.IsZero() && !time.Now().Before(*at)
	}
	return timeout > 0 && time.Since(start) >= timeout
}

// pastDeadline reports whether it is too late to write.
func (a *answer) pastDeadline() bool {
	return a.server != nil && a.writeDeadline.passed(a.start, a.server.WriteTimeout)
}

func (a *answer) fail(err error) {
	// After these the client gets what it would have got anyway.
	if err != nil && a.writeErr == nil &&
		!errors.Is(err, http.ErrBodyNotAllowed) && !errors.Is(err, http.ErrHijacked) && !errors.Is(err, http.ErrNotSupported) {
		a.writeErr = err
	}
}

// serverBuffer is the most that net/http holds back of a response, over HTTP/2.
const serverBuffer = 4 << 10

// begun reports whether the client has been sent the header.
func (a *answer) begun() bool { return a.flushed || a.written > serverBuffer }

// delivered reports whether the client has been sent all that it waits for, even
// if the handler is still running.
func (a *answer) delivered() bool {
	return a.length >= 0 && !a.wrongLength() && a.writeErr == nil && a.begun() && (!a.buffered || a.written > serverBuffer)
}

// wrongLength reports whether the body is not as long as the header declared.
func (a *answer) wrongLength() bool { return a.length > 0 && a.written != a.length }

func (x *Exchange) sentHeader(h http.Header) {
	a := x.answer
	a.buffered = true
	if x.Request.Method == http.MethodHead || x.status == http.StatusNoContent || x.status == http.StatusNotModified {
		a.length = 0
	} else if declared := h["Content-Length"]; len(declared) > 0 {
		if length, err := strconv.ParseInt(declared[0], 10, 64); err == nil {
			a.length = length
		}
	}
	if x.status == http.StatusSwitchingProtocols || a.length != 0 && httprule.IsEventStream(h["Content-Type"]) {
		x.call.MarkStream()
	}
	if a.errorHandler != nil && (a.length == 0 || h["Content-Type"] == nil) { // no body will follow
		x.errorHandled()
	}
}

func (x *Exchange) wroteBody(n int64, err error) {
	a := x.answer
	a.written, a.buffered = a.written+n, true
	if a.fail(err); a.errorHandler != nil {
		a.length = min(a.length, a.written) // any more is yet to come
		x.errorHandled()
	}
}

func (x *Exchange) flushed(err error) {
	a := x.answer
	if err == nil && a.pastDeadline() { // Gin's writer, like many a wrapper, hides the error
		err = http.NewResponseController(innermost(x.w)).Flush()
	}
	a.flushed, a.buffered = a.flushed || err == nil, err != nil
	a.fail(err)
}

// Route names the request by a router's pattern, if that is a route.
func (x *Exchange) Route(pattern string) {
	a := x.answer
	if a == nil || a.route != "" || pattern == "" {
		return
	}
	if a.route = httprule.Route(x.Request.Method, pattern, target(&x.Request)); x.call.Inner() {
		x.call.End(correlation.Outcome{Operation: a.route}) // an inner middleware only leaves notes
	}
}

// An errorHandler is a framework's, which will answer for an error after all
// middleware has returned. The hop record waits for it.
type errorHandler struct {
	outcome correlation.Outcome
	gaveUp  *time.Timer
}

// errorHandlerWait is how long a record waits. An outer middleware may swallow
// the error, and then nothing is written.
const errorHandlerWait = 2 * time.Second

// Returned is for a framework whose error handler runs after all middleware, and
// answers for err through the exchange's writer. It also gives the route, which a
// middleware that runs before routing has only now, and the last request.
func (x *Exchange) Returned(err error, pattern string, last *http.Request) {
	x.Route(pattern)
	x.Handled(last)
	if err != nil && x.answer != nil && x.status == 0 && !x.hijacked && !x.call.Inner() {
		x.answer.errorHandler = new(errorHandler)
	}
}

func (x *Exchange) errorHandled() {
	if e := x.answer.errorHandler; e.gaveUp != nil && e.gaveUp.Stop() {
		o := e.outcome
		x.describeWrites(&o)
		x.call.End(o)
	}
}
