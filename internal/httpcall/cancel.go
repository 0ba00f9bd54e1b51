package httpcall

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"runtime"
	"time"
)

// A cancellation is why a request's context was canceled.
type cancellation int

const (
	clientStayed cancellation = iota // it was not, or the program did it, as when it shuts down
	clientLeft
	serverClosed
)

func (x *Exchange) cancellation() cancellation {
	a, r := x.answer, &x.Request
	if !errors.Is(r.Context().Err(), context.Canceled) {
		return clientStayed
	}
	w, status := innermost(x.w), cmp.Or(int(x.status), a.pending)
	if a.errorHandler != nil {
		status = http.StatusInternalServerError // for all that is known yet
	}
	notifier, canAsk := w.(closeNotifier)
	switch {
	case a.server == nil:
		return clientLeft
	case status >= http.StatusBadRequest && x.readMayHaveTimedOut():
		return clientStayed // the server gave up on a slow body, and still sends the answer
	case !canAsk && status >= http.StatusInternalServerError && (a.server.BaseContext != nil || a.server.ConnContext != nil):
		return clientStayed // in doubt, do not hide a failure
	case canAsk && !a.notifies.Load() && a.writeErr == nil && !a.connectionLost(notifier):
		return clientStayed
	case r.ProtoMajor == 1 && errors.Is(http.NewResponseController(w).SetReadDeadline(time.Now()), net.ErrClosed):
		return serverClosed
	default:
		return clientLeft
	}
}

// readMayHaveTimedOut is for HTTP/1, where net/http takes any read that fails for a lost connection.
func (x *Exchange) readMayHaveTimedOut() bool {
	a, timeout := x.answer, time.Duration(0)
	if x.Request.ContentLength != 0 {
		timeout = a.server.ReadTimeout * 9 / 10 // its clock started before the header came
	}
	return x.Request.ProtoMajor == 1 && a.readDeadline.passed(a.start, timeout)
}

// notifyTurns is how many times we wait a millisecond for the server to report a lost
// connection, which another goroutine does just after the context is canceled. One
// long wait could run out on a busy machine before that goroutine had run at all.
const notifyTurns = 100

func (a *answer) connectionLost(notifier closeNotifier) bool {
	defer func() { _ = recover() }() // it panics if a middleware further out has returned already
	if a.lost {
		return true
	}
	closed := notifier.CloseNotify()
	for range notifyTurns {
		select {
		case <-closed:
			a.lost = true
			return true
		case <-time.After(time.Millisecond):
			runtime.Gosched()
		}
	}
	return false
}
