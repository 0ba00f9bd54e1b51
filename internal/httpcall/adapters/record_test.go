package adapters_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/labstack/echo/v4"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/echomw"
	"github.com/corrid/corrid/ginmw"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/hoptest"
)

func TestARequestGetsOneRecord(t *testing.T) {
	answer := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
	}
	for name, tc := range map[string]struct {
		path    string
		handler http.HandlerFunc
		want    []string
	}{
		"writes nothing": {"/", func(http.ResponseWriter, *http.Request) {}, []string{"status", "200", "level", "INFO"}},
		"a body":         {"/?token=secret", writeID, []string{"status", "200", "hop_kind", "server", "correlation_id", "fresh"}},
		"404":            {"/", answer(404), []string{"status", "404", "level", "INFO"}},
		"503":            {"/", answer(503), []string{"status", "503", "level", "ERROR"}},
		"no route":       {"/a%0Ab;jsessionid=secret?secret", writeID, []string{"status", "404", "operation", "GET /a%0Ab"}},
		"annotated": {"/", func(_ http.ResponseWriter, r *http.Request) {
			correlation.Annotate(r.Context(), slog.Int("items", 1), slog.Int("status", 1), slog.Int("correlation_id", 1))
			correlation.Annotate(correlation.Detach(r.Context()), slog.Int("items", 2))
		}, []string{"items", "2", "status", "200", "correlation_id", "fresh"}},
	} {
		t.Run(name, func(t *testing.T) {
			eachStack(t, func(t *testing.T, stack stack) {
				log := hoptest.New()
				server := serve(t, stack(tc.handler, fresh(t, log.Option())))
				send(t, server, http.MethodGet, tc.path, nil, nil)
				if got := log.Expect(t, tc.want...); got["duration_ms"] == "" || strings.Contains(got["operation"], "secret") {
					t.Errorf("logged %v", got)
				}
				server.Close()
				log.ExpectNone(t)
			})
		})
	}
}

var errOops = errors.New("oops")

func panics(http.ResponseWriter, *http.Request) { panic(errOops) }

func aborts(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestAPanicIsRecordedAndGoesOn(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		log := hoptest.New()
		recovered := func(h http.HandlerFunc) (value any) {
			defer func() { value = recover() }()
			stack(h, fresh(t, log.Option())).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
			return nil
		}
		if value := recovered(panics); value != any(errOops) {
			t.Errorf("recovered %v", value)
		}
		got := log.Expect(t, "level", "ERROR", "panic", "oops", "status", "") // nothing answers
		if lines := strings.Split(got["stack"], "\n"); len(lines) < 4 || !strings.Contains(lines[3], "adapters_test.panics") {
			t.Errorf("the stack does not start at the panic:\n%s", got["stack"])
		}
		if value := recovered(aborts); value != any(http.ErrAbortHandler) {
			t.Errorf("recovered %v", value)
		}
		log.Expect(t, "panic", http.ErrAbortHandler.Error(), "stack", "")
		log.ExpectNone(t)
	})
}

func TestEachFrameworksRouteAndError(t *testing.T) {
	log := hoptest.New()
	opt := fresh(t, log.Option())

	mux := http.NewServeMux()
	mux.HandleFunc("GET example.com/orders/{id}", writeID)

	engine := gin.New()
	engine.Use(gin.RecoveryWithWriter(io.Discard), ginmw.Middleware(opt))
	engine.GET("/orders/:id", func(c *gin.Context) { _ = c.AbortWithError(http.StatusBadGateway, errOops) })
	engine.POST("/orders/:id", gin.WrapF(panics))

	e := echo.New()
	e.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			ctx, cancel := context.WithCancel(c.Request().Context())
			defer cancel() // before the error handler runs
			c.SetRequest(c.Request().WithContext(ctx))
			return next(c)
		}
	}, echomw.Middleware(opt))
	e.GET("/orders/:id", func(echo.Context) error { return errOops })
	e.HTTPErrorHandler = func(_ error, c echo.Context) { _ = c.NoContent(http.StatusBadGateway) }

	for _, tc := range []struct {
		h      http.Handler
		method string
		want   []string
	}{
		{httpmw.Handler(mux, opt), http.MethodHead, []string{"operation", "HEAD /orders/{id}"}},
		{engine, http.MethodGet, []string{"operation", "GET /orders/:id", "status", "502", "error", "oops", "level", "ERROR"}},
		{engine, http.MethodPost, []string{"operation", "POST /orders/:id", "status", "500", "panic", "oops"}},
		{e, http.MethodGet, []string{"operation", "GET /orders/:id", "status", "502", "error", "oops", "level", "ERROR"}},
	} {
		outer := http.NewServeMux()
		outer.Handle("/", tc.h)
		// The inner middleware knows the route and the error, whichever writes the record.
		for _, h := range []http.Handler{tc.h, httpmw.Handler(outer, opt), httpmw.Handler(outer)} {
			h.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(tc.method, "/orders/7", nil))
			log.Expect(t, tc.want...)
			log.ExpectNone(t)
		}
	}
}

func TestOnlyATrustedCallerTurnsOnDebug(t *testing.T) {
	backend := serve(t, httpmw.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if correlation.DebugEnabled(r.Context()) {
			_, _ = io.WriteString(w, "debug")
		}
	}), fresh(t, correlation.WithDebugHeader())))
	nobody := httpmw.WithTrust(httpmw.FromNetworks())
	eachStack(t, func(t *testing.T, stack stack) {
		for _, tc := range []struct {
			opts        []httpmw.Option
			here, there bool
		}{
			{[]httpmw.Option{fresh(t, correlation.WithDebugHeader())}, true, true},
			{[]httpmw.Option{fresh(t, correlation.WithDebugHeader()), nobody}, false, false},
			{[]httpmw.Option{nobody}, false, false},
			{nil, false, true}, // a proxy copies the header
		} {
			got := get(t, serve(t, stack(func(w http.ResponseWriter, r *http.Request) {
				if correlation.DebugEnabled(r.Context()) != tc.here {
					t.Errorf("want debug %v with %d options", tc.here, len(tc.opts))
				}
				proxyTo(t, backend).ServeHTTP(w, r)
			}, tc.opts...)), http.Header{correlation.DebugHeader: {"1"}})
			if (got.body == "debug") != tc.there {
				t.Errorf("the backend answered %q with %d options", got.body, len(tc.opts))
			}
		}
	})
}
