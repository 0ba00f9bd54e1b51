package ginmw_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/ginmw"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/logctx"
)

// What Gin shares with net/http and Echo is tested in internal/httpcall/adapters.

func init() { gin.SetMode(gin.TestMode) }

func request(h http.Handler, path, id string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
	r.Header.Set("Correlation-Id", id)
	r.Header.Set("Baggage", "tenant=acme")
	h.ServeHTTP(w, r)
	return w
}

func TestEveryFormOfGinsContextGivesTheSame(t *testing.T) {
	p, err := correlation.New(correlation.WithBaggage())
	if err != nil {
		t.Fatal(err)
	}
	want := correlation.MapCarrier{
		"Correlation-Id": "A", "baggage": "tenant=acme", "traceparent": "00-01000000000000000000000000000000-0200000000000000-00",
	}
	for _, fallback := range []bool{false, true} {
		engine := gin.New()
		engine.ContextWithFallback = fallback
		engine.Use(ginmw.Middleware(ginmw.WithPropagator(p)), func(c *gin.Context) {
			span := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}})
			c.Request = c.Request.WithContext(trace.ContextWithSpanContext(c.Request.Context(), span))
		})
		engine.GET("/", func(c *gin.Context) {
			timed, cancel := context.WithTimeout(c, time.Hour)
			defer cancel()
			for i, ctx := range []context.Context{
				c, c.Request.Context(), timed, c.Copy(), correlation.Detach(c), correlation.WithScope(c, "s"), correlation.Ensure(c),
			} {
				got := correlation.MapCarrier{}
				if p.Inject(ctx, got); !maps.Equal(got, want) || correlation.FromContext(ctx) != "A" {
					t.Errorf("with fallback %v, context %d sent %v", fallback, i, got)
				}
			}
			c.Status(http.StatusNoContent)
		})
		if w := request(engine, "/", "A"); w.Code != http.StatusNoContent {
			t.Errorf("status %d", w.Code)
		}
	}
}

func TestAContextMadeFromGinsMayGoBackInTheRequest(t *testing.T) {
	for _, fallback := range []bool{false, true} {
		engine := gin.New()
		engine.ContextWithFallback = fallback
		engine.GET("/", ginmw.Middleware(), func(c *gin.Context) {
			c.Set("user", "u7")
			cancellable, cancel := context.WithCancel(c.Request.Context())
			c.Request = c.Request.WithContext(cancellable)
			c.Request = c.Request.WithContext(correlation.WithScope(c, "s"))
			cancel()
			if ctx := c.Request.Context(); ctx.Err() == nil || ctx.Value("user") != "u7" || ctx.Value(t) != nil {
				t.Errorf("with fallback %v, got the error %v and the user %v", fallback, ctx.Err(), ctx.Value("user"))
			}
			if !fallback { // with it, Gin itself would recurse
				c.Request = c.Request.WithContext(context.WithoutCancel(c))
			}
			c.String(http.StatusOK, "%s", correlation.FromContext(c.Request.Context()))
		})
		if got := request(engine, "/", "A").Body.String(); got != "A" {
			t.Errorf("with fallback %v, the ID became %q", fallback, got)
		}
	}
}

func TestRequestsOnOneH2CConnectionHaveTheirOwnIDs(t *testing.T) {
	engine := gin.New()
	engine.UseH2C = true
	engine.GET("/", ginmw.Middleware())
	server := httptest.NewServer(httpmw.Handler(engine.Handler()))
	defer server.Close()
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	for _, id := range []string{"A", "B"} {
		ctx, _ := correlation.WithID(t.Context(), id)
		response, err := httpmw.Transport(transport).RoundTrip(httptest.NewRequestWithContext(ctx, http.MethodGet, server.URL, nil))
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if got := response.Header.Get("Correlation-Id"); got != id || response.ProtoMajor != 2 {
			t.Errorf("sent %s, and got %q over %s", id, got, response.Proto)
		}
	}
}

func TestWhatIsKeptOutlivesThePooledContext(t *testing.T) {
	var out bytes.Buffer
	var detached context.Context
	var logger *slog.Logger
	engine := gin.New()
	engine.Use(ginmw.Middleware())
	engine.GET("/keep", func(c *gin.Context) {
		detached, logger = correlation.Detach(c), logctx.Logger(c, slog.New(slog.NewTextHandler(&out, nil)))
	})
	request(engine, "/keep", "A")

	const requests = 1000
	var wg sync.WaitGroup
	wg.Add(1)
	go func() {
		defer wg.Done()
		for i := range requests {
			request(engine, "/", fmt.Sprint(i))
		}
	}()
	for range requests {
		if id := correlation.FromContext(detached); id != "A" {
			t.Errorf("the detached context has the ID %q", id)
		}
		logger.Info("late")
	}
	wg.Wait()
	if n := strings.Count(out.String(), "correlation_id=A\n"); n != requests {
		t.Errorf("%d of %d records have the ID", n, requests)
	}
}

func TestGinWrappedInHTTPMW(t *testing.T) {
	engine := gin.New()
	engine.Use(gin.RecoveryWithWriter(io.Discard), ginmw.Middleware())
	engine.GET("/panic", func(*gin.Context) { panic("oops") })
	engine.GET("/stream", func(c *gin.Context) {
		c.Stream(func(w io.Writer) bool {
			fmt.Fprint(w, correlation.FromContext(c))
			return false
		})
	})
	if w := request(engine, "/panic", "A"); w.Code != http.StatusInternalServerError || w.Header().Get("Correlation-Id") != "A" {
		t.Errorf("a panic gave %d with %v", w.Code, w.Header())
	}
	if w := request(httpmw.Handler(engine), "/stream/", "A"); w.Code != http.StatusMovedPermanently || w.Header().Get("Correlation-Id") != "A" {
		t.Errorf("Gin's redirect gave %d with %v", w.Code, w.Header())
	}

	server := httptest.NewServer(httpmw.Handler(engine))
	defer server.Close()
	response, err := server.Client().Get(server.URL + "/stream")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); len(body) != 26 || string(body) != response.Header.Get("Correlation-Id") {
		t.Errorf("streamed %q with %v", body, response.Header)
	}
}
