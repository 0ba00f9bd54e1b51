package httpcall

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/httprule"
)

// An Exchange is one request and its response. A response writer tells it what is
// sent, through the methods below. The request's context does not point to it, so
// that it can be freed while the context lives.
type Exchange struct {
	// Request is the request to hand on, with the ID in its context.
	Request http.Request

	m        *Middleware
	w        http.ResponseWriter
	call     correlation.Call
	answer   *answer // nil unless the request gets a hop record
	idHeader string  // canonical
	idValue  [1]string
	status   int32 // of the final response; 0 until its header is sent
	hijacked bool
}

// Header returns the response's header, with the ID. After a hijack it stamps
// it again: httputil.ReverseProxy then adds the backend's values, asks for the
// header once more, and writes the 101 response itself.
func (x *Exchange) Header() http.Header {
	h := x.w.Header()
	if x.hijacked || x.idValue[0] == "" && x.status == 0 {
		x.setID(h)
	}
	return h
}

// stamp leaves exactly one ID in the response's header, unless that has gone
// out. It has to run late: a reverse proxy adds the backend's ID to ours, and
// clears the header after a 1xx response.
func (x *Exchange) stamp() {
	if x.status != 0 || x.hijacked {
		return
	}
	if x.setID(x.w.Header()); x.answer != nil {
		x.answer.late = x.Request.Context().Err() != nil
	}
}

func (x *Exchange) setID(h http.Header) {
	if x.idValue[0] = x.call.ID(); len(h) > 0 {
		headers.Delete(h, x.idHeader) // a proxied backend's
	}
	if x.m.Unanswered {
		return
	}
	if h[x.idHeader] = x.idValue[:]; x.m.Expose {
		h[httprule.ExposeHeader] = []string{httprule.Expose(h[httprule.ExposeHeader], x.idHeader)}
	}
}

// Sending is called before a header with status goes out, or would if none had.
func (x *Exchange) Sending(status int) {
	if x.stamp(); x.status != 0 || x.hijacked || status < http.StatusOK && status != http.StatusSwitchingProtocols {
		return
	}
	if status == http.StatusRequestEntityTooLarge || status >= http.StatusBadRequest && mayExceedLimit(&x.Request) {
		closeConnection(x.w)
	}
	x.sent(status)
}

// sent notes the final response's status, unless it has one.
func (x *Exchange) sent(status int) {
	if x.status == 0 && !x.hijacked {
		if x.status = int32(status); x.answer != nil {
			x.sentHeader(x.w.Header())
		}
	}
}

// Answers gives the framework's own account of the response, which counts if the
// exchange has seen none. The framework may send it when all middleware has
// returned, or may have written past the exchange's writer.
func (x *Exchange) Answers(status, bytes int) {
	if a := x.answer; a != nil && x.status == 0 && status >= http.StatusOK {
		a.pending, a.written = status, int64(bytes)
	}
}

// Handled gives the request that the framework's handlers ended with, which may
// be a copy of the exchange's.
func (x *Exchange) Handled(last *http.Request) {
	if last != nil && last != &x.Request {
		shareWithOuter(&x.Request, last)
	}
}

// Wrote is called with the result of each write of the body.
func (x *Exchange) Wrote(n int64, err error) {
	if x.answer != nil {
		x.wroteBody(n, err)
	}
}

// Flush is that of [http.ResponseController].
func (x *Exchange) Flush() error {
	x.stamp()
	err := http.NewResponseController(x.w).Flush()
	if !errors.Is(err, http.ErrNotSupported) {
		if x.sent(http.StatusOK); x.answer != nil {
			x.flushed(err)
		}
	}
	return err
}

// Hijack takes over the connection with hijack. Any requests that the handler
// then reads from there, as h2c's does, are not this one.
func (x *Exchange) Hijack(hijack func() (net.Conn, *bufio.ReadWriter, error)) (net.Conn, *bufio.ReadWriter, error) {
	x.stamp()
	conn, buffers, err := hijack()
	if err == nil {
		x.hijacked = true
		x.call.MarkStream()
	}
	return conn, buffers, err
}

// SetWriteDeadline is that of [http.ResponseController].
func (x *Exchange) SetWriteDeadline(deadline time.Time) error {
	err := http.NewResponseController(x.w).SetWriteDeadline(deadline)
	if err == nil && x.answer != nil {
		x.answer.writeDeadline.set(deadline)
	}
	return err
}

// SetReadDeadline is that of [http.ResponseController].
func (x *Exchange) SetReadDeadline(deadline time.Time) error {
	err := http.NewResponseController(x.w).SetReadDeadline(deadline)
	if err == nil && x.answer != nil {
		x.answer.readDeadline.set(deadline)
	}
	return err
}

// CloseNotify is that of the deprecated http.CloseNotifier, which Gin's Stream needs.
func (x *Exchange) CloseNotify() <-chan bool {
	if x.answer != nil {
		x.answer.notifies.Store(true)
	}
	return x.w.(closeNotifier).CloseNotify()
}

type closeNotifier interface{ CloseNotify() <-chan bool }

var limitedBody = reflect.TypeOf(http.MaxBytesReader(nil, nil, 0))

// mayExceedLimit reports whether r's body is an [http.MaxBytesReader] over more than
// it allows. It does not ask the reader, which a proxy's goroutine may be using.
func mayExceedLimit(r *http.Request) bool {
	if reflect.TypeOf(r.Body) != limitedBody {
		return false
	}
	limit := reflect.ValueOf(r.Body).Elem().FieldByName("i")
	return r.ContentLength < 0 || limit.CanInt() && r.ContentLength > limit.Int()
}

// closeConnection tells the server to close the connection after a body that is
// too large. [http.MaxBytesReader] can do that only with net/http's own writer.
func closeConnection(w http.ResponseWriter) {
	_, _ = http.MaxBytesReader(innermost(w), io.NopCloser(strings.NewReader("x")), 0).Read(make([]byte, 1))
}
