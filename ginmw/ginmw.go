// Package ginmw carries correlation IDs into Gin handlers.
//
// Behind [Middleware], corrid's functions take a *gin.Context, or a context derived from one, in
// place of c.Request.Context(), with or without the engine's
// ContextWithFallback. Gin reuses a *gin.Context for later requests, so give a
// goroutine that outlives the handler correlation.Detach(c).
//
// Gin answers its trailing-slash and fixed-path redirects without running any
// middleware. To give those an ID too, wrap the engine in [httpmw.Handler],
// with the same options.
package ginmw

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/framework"
	"github.com/corrid/corrid/internal/httpcall"
)

// An Option is a setting for [Middleware]. Every [httpmw.Option] is one.
type Option = httpmw.Option

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) Option { return httpmw.WithPropagator(p) }

// Middleware is [httpmw.Handler] for Gin. Add it after Recovery and before any other.
func Middleware(opts ...Option) gin.HandlerFunc {
	m := httpcall.New(opts)
	return func(c *gin.Context) {
		_ = m.Serve(c.Writer, c.Request, func(x *httpcall.Exchange, refusal string) error {
			w := &writer{c.Writer, x}
			c.Request, c.Writer = &x.Request, w
			c.Set(framework.Key, request{x.Request.Context()})
			x.Route(c.FullPath())
			if refusal != "" {
				c.Abort()
				c.String(http.StatusBadRequest, "%s\n", refusal)
				return nil
			}
			defer func() { x.Handled(c.Request) }()
			c.Next()
			x.Answers(c.Writer.Status(), max(w.Size(), 0)) // as after c.Status alone, or the engine's HandleContext
			errs := make([]error, len(c.Errors))
			for i, e := range c.Errors {
				errs[i] = e.Err
			}
			return errors.Join(errs...)
		})
	}
}

// writer tells the exchange what Gin sends. WriteHeader sends nothing: Gin only
// notes the status.
type writer struct {
	gin.ResponseWriter
	x *httpcall.Exchange
}

func (w *writer) Exchange() *httpcall.Exchange       { return w.x }
func (w *writer) Header() http.Header                { return w.x.Header() }
func (w *writer) Unwrap() http.ResponseWriter        { return w.ResponseWriter }
func (w *writer) CloseNotify() <-chan bool           { return w.x.CloseNotify() }
func (w *writer) SetReadDeadline(t time.Time) error  { return w.x.SetReadDeadline(t) }
func (w *writer) SetWriteDeadline(t time.Time) error { return w.x.SetWriteDeadline(t) }

func (w *writer) WriteHeaderNow() {
	if !w.Written() {
		w.x.Sending(w.Status())
	}
	w.ResponseWriter.WriteHeaderNow()
}

// sendingBody is called before the body. If what Gin sent was a 1xx, or nothing
// after a hijack that failed, net/http sends 200.
func (w *writer) sendingBody() {
	if !w.Written() {
		w.x.Sending(w.Status())
	}
	w.x.Sending(http.StatusOK)
}

func (w *writer) Write(p []byte) (int, error) {
	w.sendingBody()
	n, err := w.ResponseWriter.Write(p)
	w.x.Wrote(int64(n), err)
	return n, err
}

func (w *writer) WriteString(s string) (int, error) {
	w.sendingBody()
	n, err := w.ResponseWriter.WriteString(s)
	w.x.Wrote(int64(n), err)
	return n, err
}

func (w *writer) Flush() {
	w.sendingBody()
	_ = w.x.Flush()
}

func (w *writer) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return w.x.Hijack(w.ResponseWriter.Hijack)
}
