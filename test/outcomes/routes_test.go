package outcomes_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	chimiddleware "github.com/go-chi/chi/v5/middleware"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/ginmw"
	"github.com/corrid/corrid/httpmw"
)

func mux(pattern string, h http.Handler) *http.ServeMux {
	m := http.NewServeMux()
	m.Handle(pattern, h)
	return m
}

func TestTheOperationIsTheRoute(t *testing.T) {
	ok := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	type middleware = func(http.Handler) http.Handler
	chiWith := func(uses ...middleware) http.Handler {
		r := chi.NewRouter()
		r.Use(uses...)
		r.Route("/api", func(r chi.Router) { r.Get("/orders/{id}", ok) })
		return r
	}
	const route, path = "GET /api/orders/{id}", "GET /api/orders/7"
	for name, tc := range map[string]struct {
		build func(ours middleware) http.Handler
		want  string
	}{
		"a mux":                   {func(ours middleware) http.Handler { return ours(mux(route, ok)) }, route},
		"inside a mux":            {func(ours middleware) http.Handler { return mux(route, ours(ok)) }, route},
		"nested muxes":            {func(ours middleware) http.Handler { return ours(mux("/api/", mux(route, ok))) }, route},
		"a mount, and no router":  {func(ours middleware) http.Handler { return ours(mux("/api/", ok)) }, path},
		"the root, and no router": {func(ours middleware) http.Handler { return ours(mux("/", ok)) }, path},
		"a stripped prefix": {func(ours middleware) http.Handler {
			return ours(mux("/api/", http.StripPrefix("/api", mux("GET /orders/{id}", ok))))
		}, path},
		"inside a stripped prefix": {func(ours middleware) http.Handler {
			return http.StripPrefix("/api", ours(mux("GET /orders/{id}", ok)))
		}, path},
		"http.TimeoutHandler": {func(ours middleware) http.Handler { return ours(http.TimeoutHandler(mux(route, ok), time.Hour, "")) }, route},
		"a mounted TimeoutHandler": {func(ours middleware) http.Handler {
			return ours(mux("/api/", http.TimeoutHandler(mux(route, ok), time.Hour, "")))
		}, route},
		"twice, around a middleware that copies the request": {func(ours middleware) http.Handler {
			return ours(chimiddleware.WithValue("user", "ann")(ours(mux(route, ok))))
		}, route},
		"around chi":                 {func(ours middleware) http.Handler { return ours(chiWith()) }, route},
		"around chi's Timeout":       {func(ours middleware) http.Handler { return ours(chiWith(chimiddleware.Timeout(time.Hour))) }, route},
		"in chi":                     {func(ours middleware) http.Handler { return chiWith(ours) }, route},
		"in chi, before its Timeout": {func(ours middleware) http.Handler { return chiWith(ours, chimiddleware.Timeout(time.Hour)) }, route},
		"in chi, after its Timeout":  {func(ours middleware) http.Handler { return chiWith(chimiddleware.Timeout(time.Hour), ours) }, route},
		"chi, mounted in a mux":      {func(ours middleware) http.Handler { return ours(mux("/api/", chiWith())) }, route},
		"SetOperation": {func(ours middleware) http.Handler {
			return ours(mux("/", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { correlation.SetOperation(r.Context(), "GetOrder") })))
		}, "GetOrder"},
	} {
		t.Run(name, func(t *testing.T) {
			records := newRecords(t)
			records.expect(t, get(t, tc.build(httpmw.Middleware(httpmw.WithPropagator(records.propagator)))), fields{"operation": tc.want, "status": "200"})
		})
	}
}

func TestAllOfGinsErrorsAreKept(t *testing.T) {
	records := newRecords(t)
	engine := gin.New()
	engine.GET("/api/orders/:id", ginmw.Middleware(ginmw.WithPropagator(records.propagator)), func(c *gin.Context) {
		_ = c.Error(errors.New("the cache is down"))
		_ = c.AbortWithError(http.StatusBadGateway, errStock)
	})
	records.expect(t, get(t, engine), fields{"status": "502", "error": "the cache is down; out of stock"})
}

func TestGinHandlesARequestAgainUnderAnotherPath(t *testing.T) {
	records := newRecords(t)
	engine := gin.New()
	engine.Use(ginmw.Middleware(ginmw.WithPropagator(records.propagator)))
	engine.GET("/v2/orders", func(c *gin.Context) { c.String(http.StatusBadGateway, "later") })
	engine.GET("/api/orders/:id", func(c *gin.Context) {
		c.Request.URL.Path = "/v2/orders"
		engine.HandleContext(c)
	})
	id := get(t, engine)
	for range 2 { // each pass is a hop
		records.expect(t, id, fields{"status": "502", "response_bytes": "5"})
	}
}

// get asks h for an order, and returns the request's ID.
func get(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	defer server.Close()
	response, err := server.Client().Get(server.URL + "/api/orders/7")
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	return response.Header.Get("Correlation-Id")
}
