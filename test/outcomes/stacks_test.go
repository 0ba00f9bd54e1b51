// These tests end requests in every way that we know, note what a real client on
// a real socket saw, and compare the hop record with that.
package outcomes_test

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	chimiddleware "github.com/go-chi/chi/v5/middleware"
	"github.com/labstack/echo/v4"
	echomiddleware "github.com/labstack/echo/v4/middleware"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/echomw"
	"github.com/corrid/corrid/ginmw"
	"github.com/corrid/corrid/httpmw"
)

// A call is a request, as a handler of any framework has it.
type call struct {
	ctx  context.Context
	send func(status int, body string)
	fail func(error) // in the framework's own way, which answers 500

	w http.ResponseWriter // nil if the framework is not built on net/http
	r *http.Request
}

// A setting is how the server around the handler is set up.
type setting struct {
	recovers     bool // the framework's recovery middleware is outside ours
	writeTimeout time.Duration
	outerTimeout time.Duration // of an http.TimeoutHandler around everything
	base         context.Context
}

// A server serves /orders/ID, for any method.
type server struct {
	url    string
	client *http.Client
	drop   func() // closes every connection, as when the process is told to stop now
}

// A stack is a framework with corrid's middleware.
type stack struct {
	name    string
	route   string
	netHTTP bool
	http2   bool
	start   func(t *testing.T, p *correlation.Propagator, s setting, handle func(call)) server
}

type buildHandler func(p *correlation.Propagator, recovers bool, handle func(call)) http.Handler

var stacks []stack

func init() {
	gin.SetMode(gin.ReleaseMode)
	addNetHTTPStack("net/http", "/orders/{id}", plainHandler)
	addNetHTTPStack("Gin", "/orders/:id", ginHandler)
	addNetHTTPStack("Echo", "/orders/:id", echoHandler)
}

// addNetHTTPStack adds a framework that net/http serves, over HTTP/1.1 and HTTP/2.
func addNetHTTPStack(name, route string, build buildHandler) {
	for http2, suffix := range map[bool]string{false: "", true: " over HTTP2"} {
		stacks = append(stacks, stack{name + suffix, route, true, http2, func(t *testing.T, p *correlation.Propagator, s setting, handle func(call)) server {
			return startNetHTTP(t, build(p, s.recovers, handle), s, http2)
		}})
	}
}

// connKey finds the connection in a request's context.
type connKey struct{}

func startNetHTTP(t *testing.T, h http.Handler, s setting, http2 bool) server {
	if s.outerTimeout > 0 {
		h = http.TimeoutHandler(h, s.outerTimeout, "")
	}
	ts := httptest.NewUnstartedServer(h)
	ts.Config.WriteTimeout, ts.Config.ErrorLog = s.writeTimeout, log.New(io.Discard, "", 0)
	ts.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, conn)
	}
	if s.base != nil {
		ts.Config.BaseContext = func(net.Listener) context.Context { return s.base }
	}
	transport := &http.Transport{Protocols: new(http.Protocols), DisableKeepAlives: !http2} // or a broken request is sent again
	transport.Protocols.SetHTTP1(!http2)
	transport.Protocols.SetUnencryptedHTTP2(http2)
	ts.Config.Protocols = transport.Protocols
	ts.Start()
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		ts.Close()
	})
	return server{ts.URL, &http.Client{Transport: transport}, ts.CloseClientConnections}
}

func plainHandler(p *correlation.Propagator, recovers bool, handle func(call)) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/orders/{id}", func(w http.ResponseWriter, r *http.Request) {
		send := func(status int, body string) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
		fail := func(err error) {
			correlation.SetError(r.Context(), err)
			send(http.StatusInternalServerError, "sorry")
		}
		handle(call{r.Context(), send, fail, w, r})
	})
	h := httpmw.Handler(mux, httpmw.WithPropagator(p))
	if recovers {
		quiet := &chimiddleware.DefaultLogFormatter{Logger: log.New(io.Discard, "", 0)}
		h = chimiddleware.RequestLogger(quietPanics{quiet})(chimiddleware.Recoverer(h))
	}
	return h
}

// quietPanics keeps chi's Recoverer from printing stacks.
type quietPanics struct{ chimiddleware.LogFormatter }

type quietEntry struct{ chimiddleware.LogEntry }

func (q quietPanics) NewLogEntry(r *http.Request) chimiddleware.LogEntry {
	return quietEntry{q.LogFormatter.NewLogEntry(r)}
}

func (quietEntry) Panic(any, []byte) {}

func ginHandler(p *correlation.Propagator, recovers bool, handle func(call)) http.Handler {
	engine := gin.New()
	if recovers {
		engine.Use(gin.RecoveryWithWriter(io.Discard))
	}
	engine.Use(ginmw.Middleware(ginmw.WithPropagator(p)))
	engine.Any("/orders/:id", func(c *gin.Context) {
		send := func(status int, body string) { c.String(status, "%s", body) }
		fail := func(err error) { _ = c.AbortWithError(http.StatusInternalServerError, err) }
		handle(call{c.Request.Context(), send, fail, c.Writer, c.Request})
	})
	return engine
}

func echoHandler(p *correlation.Propagator, recovers bool, handle func(call)) http.Handler {
	e := echo.New()
	e.Logger.SetOutput(io.Discard)
	if recovers {
		e.Use(echomiddleware.Recover())
	}
	e.Use(echomw.Middleware(echomw.WithPropagator(p)))
	e.Any("/orders/:id", func(c echo.Context) (err error) {
		send := func(status int, body string) { _ = c.String(status, body) }
		handle(call{c.Request().Context(), send, func(failure error) { err = failure }, c.Response().Writer, c.Request()})
		return err
	})
	return e
}
