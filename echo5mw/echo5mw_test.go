package echo5mw_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/labstack/echo/v5"
	"github.com/labstack/echo/v5/middleware"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/echo5mw"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/hoptest"
)

// The ways in which a request can end are tested in test/outcomes.

func TestConformance(t *testing.T) {
	correlationtest.TestTransport(t, correlationtest.Transport{
		Open: open, Call: true, Answers: true,
		Refuses: func(value string) bool {
			return strings.ContainsFunc(value, func(c rune) bool { return c < ' ' && c != '\t' })
		},
	})
}

func open(t *testing.T, p *correlation.Propagator, base func(context.Context) context.Context) correlationtest.Link {
	arrivals := make(chan correlationtest.Arrival, 32)
	e := echo.New()
	e.Use(echo5mw.Middleware(echo5mw.WithPropagator(p)))
	e.GET("/:body", func(c *echo.Context) error {
		r := c.Request()
		arrivals <- correlationtest.Arrival{Context: r.Context(), Body: c.Param("body"), Headers: correlationtest.HeadersFrom(r.Header)}
		return nil
	})
	server := httptest.NewUnstartedServer(e)
	server.Config.BaseContext = func(net.Listener) context.Context { return base(context.Background()) }
	server.Start()
	t.Cleanup(server.Close)
	transport := httpmw.Transport(server.Client().Transport, httpmw.WithPropagator(p))

	compose := func(own correlationtest.Headers) correlationtest.Message {
		header := own.Map()
		return correlationtest.Message{Send: func(ctx context.Context, body string) ([]string, error) {
			r, _ := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/"+body, nil)
			r.Header = header
			response, err := transport.RoundTrip(r)
			if err != nil {
				return nil, err
			}
			return response.Header.Values(p.IDHeader()), response.Body.Close()
		}}
	}
	return correlationtest.Link{Compose: compose, Receive: func() correlationtest.Arrival { return <-arrivals }}
}

// hiding is a writer with no Unwrap method.
type hiding struct{ http.ResponseWriter }

func TestTheRecordHasEchosAnswer(t *testing.T) {
	hide := func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c *echo.Context) error {
			c.SetResponse(hiding{c.Response()})
			return next(c)
		}
	}
	for name, add := range map[string]func(*echo.Echo, echo.MiddlewareFunc){
		"Use":             func(e *echo.Echo, ours echo.MiddlewareFunc) { e.Use(ours) },
		"Pre":             func(e *echo.Echo, ours echo.MiddlewareFunc) { e.Pre(ours, middleware.RemoveTrailingSlash()) },
		"before Gzip":     func(e *echo.Echo, ours echo.MiddlewareFunc) { e.Use(ours, middleware.Gzip()) },
		"after Gzip":      func(e *echo.Echo, ours echo.MiddlewareFunc) { e.Use(middleware.Gzip(), ours) },
		"a hidden writer": func(e *echo.Echo, ours echo.MiddlewareFunc) { e.Use(hide, ours) },
	} {
		t.Run(name, func(t *testing.T) {
			log, e := hoptest.New(), echo.New()
			p, _ := correlation.New(log.Option())
			add(e, echo5mw.Middleware(echo5mw.WithPropagator(p)))
			e.GET("/orders/:id", func(c *echo.Context) error { return c.JSON(http.StatusAccepted, c.Param("id")) })
			e.GET("/unwritable", func(c *echo.Context) error { return c.JSON(http.StatusOK, func() {}) })
			e.GET("/stock", func(*echo.Context) error { return echo.ErrBadGateway.Wrap(errors.New("no stock")) })
			server := httptest.NewServer(e)
			defer server.Close()
			for path, want := range map[string][]string{
				"/orders/7":   {"operation", "GET /orders/:id", "status", "202", "level", "INFO"},
				"/unwritable": {"status", "500", "level", "ERROR"},
				"/stock":      {"status", "502", "level", "ERROR"},
				"/missing":    {"operation", "GET /missing", "status", "404", "level", "INFO"},
			} {
				response, err := server.Client().Get(server.URL + path)
				if err != nil {
					t.Fatal(err)
				}
				response.Body.Close()
				log.Expect(t, append(want, "status", strconv.Itoa(response.StatusCode), "correlation_id", response.Header.Get("Correlation-Id"))...)
			}
		})
	}
}
