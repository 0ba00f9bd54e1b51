package httpcall

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

// Writer returns a response writer that tells the exchange what is sent.
//
// Handlers choose what to do by whether a writer is an [http.Flusher] or an
// [http.Hijacker], so the result is each only if the writer given to Serve
// is. Over net/http's own writers it matches in the other interfaces too.
// Every type here holds just a pointer, so none is allocated.
func (x *Exchange) Writer() http.ResponseWriter {
	w := writer{x}
	_, flushes := x.w.(http.Flusher)
	_, notifies := x.w.(closeNotifier)
	switch hijacks := canHijack(x.w); {
	case flushes && hijacks && notifies:
		return http1Writer{flushHijackWriter{flushWriter{w}}}
	case flushes && hijacks:
		return flushHijackWriter{flushWriter{w}}
	case flushes && notifies:
		return http2Writer{flushWriter{w}}
	case flushes:
		return flushWriter{w}
	case hijacks:
		return hijackWriter{w}
	default:
		return w
	}
}

// unwrap returns the writer that w wraps, as [http.ResponseController] finds it, or nil.
func unwrap(w http.ResponseWriter) http.ResponseWriter {
	if wrapper, ok := w.(interface{ Unwrap() http.ResponseWriter }); ok {
		return wrapper.Unwrap()
	}
	return nil
}

func innermost(w http.ResponseWriter) http.ResponseWriter {
	for inner := w; inner != nil; inner = unwrap(inner) {
		w = inner
	}
	return w
}

// canHijack looks as deep as [http.ResponseController] does, which would
// otherwise unwrap our writer and hijack without our knowing.
func canHijack(w http.ResponseWriter) bool {
	for ; w != nil; w = unwrap(w) {
		if _, ok := w.(http.Hijacker); ok {
			return true
		}
	}
	return false
}

// wrote reports whether w is, or wraps, a writer that m made.
func (m *Middleware) wrote(w http.ResponseWriter) bool {
	for ; w != nil; w = unwrap(w) {
		if ours, ok := w.(interface{ Exchange() *Exchange }); ok && ours.Exchange().m == m {
			return true
		}
	}
	return false
}

type writer struct{ x *Exchange }

func (w writer) Exchange() *Exchange                { return w.x }
func (w writer) Header() http.Header                { return w.x.Header() }
func (w writer) Unwrap() http.ResponseWriter        { return w.x.w }
func (w writer) FlushError() error                  { return w.x.Flush() }
func (w writer) SetReadDeadline(t time.Time) error  { return w.x.SetReadDeadline(t) }
func (w writer) SetWriteDeadline(t time.Time) error { return w.x.SetWriteDeadline(t) }

func (w writer) WriteHeader(status int) {
	w.x.Sending(status)
	w.x.w.WriteHeader(status)
}

func (w writer) Write(p []byte) (int, error) {
	w.x.Sending(http.StatusOK)
	n, err := w.x.w.Write(p)
	w.x.Wrote(int64(n), err)
	return n, err
}

func (w writer) WriteString(s string) (int, error) {
	w.x.Sending(http.StatusOK)
	n, err := io.WriteString(w.x.w, s)
	w.x.Wrote(int64(n), err)
	return n, err
}

func (w writer) hijack() (net.Conn, *bufio.ReadWriter, error) {
	return w.x.Hijack(http.NewResponseController(w.x.w).Hijack)
}

type hijackWriter struct{ writer }

func (w hijackWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) { return w.hijack() }

type flushWriter struct{ writer }

func (w flushWriter) Flush() { _ = w.FlushError() }

type flushHijackWriter struct{ flushWriter }

func (w flushHijackWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) { return w.hijack() }

// ReadFrom keeps sendfile working. An empty source sends no header.
func (w flushHijackWriter) ReadFrom(r io.Reader) (int64, error) {
	from, ok := w.x.w.(io.ReaderFrom)
	if !ok {
		return io.Copy(w.writer, r)
	}
	w.x.stamp()
	n, err := from.ReadFrom(r)
	if n > 0 {
		w.x.sent(http.StatusOK)
	}
	if w.x.status != 0 { // or else nothing was sent, and the handler can still answer
		w.x.Wrote(n, writeError(err))
	}
	return n, err
}

// writeError returns the error of a ReadFrom, unless it is the source's. The client
// learns nothing of that one.
func writeError(err error) error {
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		switch cause := cause.(type) { //nolint:errorlint // the loop unwraps, and the outermost of these decides
		case *os.SyscallError: // of sendfile
			return err
		case *net.OpError:
			if cause.Op == "write" {
				return err
			} else if cause.Op != "readfrom" {
				return nil
			}
		}
	}
	if errors.Is(err, http.ErrContentLength) {
		return err
	}
	return nil
}

type http1Writer struct{ flushHijackWriter }

func (w http1Writer) CloseNotify() <-chan bool { return w.x.CloseNotify() }

type http2Writer struct{ flushWriter }

func (w http2Writer) CloseNotify() <-chan bool { return w.x.CloseNotify() }

func (w http2Writer) Push(target string, opts *http.PushOptions) error {
	if pusher, ok := w.x.w.(http.Pusher); ok {
		return pusher.Push(target, opts)
	}
	return http.ErrNotSupported
}
