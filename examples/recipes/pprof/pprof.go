// Package pprof puts the correlation ID in the labels of CPU and goroutine profiles.
package pprof

import (
	"context"
	"net/http"
	"runtime/pprof"

	"github.com/corrid/corrid/correlation"
)

// Do labels f, and the goroutines that it starts, with the ID in ctx.
func Do(ctx context.Context, f func(context.Context)) {
	pprof.Do(ctx, pprof.Labels("correlation_id", correlation.FromContext(ctx)), f)
}

// Handler labels each request. Put it inside httpmw.Handler.
func Handler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		Do(r.Context(), func(context.Context) { next.ServeHTTP(w, r) })
	})
}
