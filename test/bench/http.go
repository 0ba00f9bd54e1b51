package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/gin-contrib/requestid"
	"github.com/gin-gonic/gin"
	chi "github.com/go-chi/chi/v5/middleware"
	"github.com/labstack/echo/v4"
	echomiddleware "github.com/labstack/echo/v4/middleware"
	labkit "gitlab.com/gitlab-org/labkit/correlation"

	"github.com/corrid/corrid/echomw"
	"github.com/corrid/corrid/ginmw"
	"github.com/corrid/corrid/httpmw"
)

// inboundID is what a caller sends wherever an ID is adopted.
const inboundID = "01ARZ3NDEKTSV4RRFFQ69G5FAV"

func init() {
	gin.SetMode(gin.ReleaseMode)
	noContent := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	ours := httpmw.Handler(noContent)
	theirs := labkit.InjectCorrelationID(noContent, labkit.WithPropagation(), labkit.WithSetResponseHeader())
	must, aim := limits{ratio(0.7), allocs(5)}, limits{ratio(0.4)}
	register(
		comparison{
			name: "HTTP request, minting", peer: "LabKit",
			setup: pair(serveRequests(ours, ""), serveRequests(theirs, "")), must: must, aim: aim,
		},
		comparison{
			name: "HTTP request, adopting", peer: "LabKit",
			setup: pair(serveRequests(ours, "Correlation-Id"), serveRequests(theirs, "X-Request-ID")), must: must, aim: aim,
		},
		comparison{
			name: "HTTP request, minting", peer: "chi RequestID",
			setup: pair(serveRequests(ours, ""), serveRequests(chi.RequestID(noContent), "")),
			must:  limits{ratio(1.2)},
		},
		comparison{
			name: "HTTP request, adopting", peer: "chi RequestID",
			setup: pair(serveRequests(ours, "Correlation-Id"), serveRequests(chi.RequestID(noContent), "X-Request-Id")),
			must:  limits{ratio(1.2)},
		},
		comparison{
			name: "Gin request, minting", peer: "gin-contrib/requestid",
			setup: pair(serveRequests(ginWith(ginmw.Middleware()), ""), serveRequests(ginWith(requestid.New()), "")),
		},
		comparison{
			name: "Echo request, minting", peer: "Echo RequestID",
			setup: pair(serveRequests(echoWith(echomw.Middleware()), ""), serveRequests(echoWith(echomiddleware.RequestID()), "")),
			aim:   limits{ratio(1)},
		},
		comparison{
			name: "Real HTTP server, 16 connections", peer: "no middleware",
			setup: func(tb testing.TB) (trial, trial) { return requestRate(tb, ours), requestRate(tb, noContent) },
		},
	)
}

func ginWith(middleware gin.HandlerFunc) http.Handler {
	engine := gin.New()
	engine.GET("/", middleware, func(c *gin.Context) { c.Status(http.StatusNoContent) })
	return engine
}

func echoWith(middleware echo.MiddlewareFunc) http.Handler {
	e := echo.New()
	e.Use(middleware)
	e.GET("/", func(c echo.Context) error { return c.NoContent(http.StatusNoContent) })
	return e
}

// headerWriter is a response writer that costs nothing itself.
type headerWriter http.Header

func (w headerWriter) Header() http.Header       { return http.Header(w) }
func (headerWriter) Write(p []byte) (int, error) { return len(p), nil }
func (headerWriter) WriteHeader(int)             {}

// serveRequests calls h with a usual request, which has an ID under idHeader unless that is "".
func serveRequests(h http.Handler, idHeader string) func(*testing.B) {
	return func(b *testing.B) {
		w, r := headerWriter{}, httptest.NewRequest(http.MethodGet, "/", nil)
		r.Header = http.Header{"Accept": {"*/*"}, "Accept-Encoding": {"gzip"}, "User-Agent": {"bench"}}
		if idHeader != "" {
			r.Header.Set(idHeader, inboundID)
		}
		headers := len(r.Header)
		for b.Loop() {
			h.ServeHTTP(w, r)
			clear(w)
			if len(r.Header) > headers {
				delete(r.Header, "X-Request-Id") // Gin's middleware writes it there, and would adopt it next time
			}
		}
	}
}

// requestRate measures a loopback server and its client, which share the processors.
func requestRate(tb testing.TB, h http.Handler) trial {
	const connections = 16
	server := httptest.NewServer(h)
	tb.Cleanup(server.Close)
	server.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = connections
	perRequest := onCores(2, loop(func(b *testing.B) {
		b.SetParallelism(connections / 2)
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				response, err := server.Client().Get(server.URL)
				if err != nil {
					b.Error(err)
					continue
				}
				_, _ = io.Copy(io.Discard, response.Body)
				response.Body.Close()
			}
		})
	}))
	return func(tb testing.TB) sample {
		s := perRequest(tb)
		s.value, s.unit = 1e9/s.value, "requests/s"
		return s
	}
}
