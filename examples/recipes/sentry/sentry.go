// Package sentry tags Sentry's events with the correlation ID.
package sentry

import (
	"cmp"
	"context"
	"net/http"

	"github.com/getsentry/sentry-go"
	sentryhttp "github.com/getsentry/sentry-go/http"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
)

// WithHub returns a context with a hub of its own, whose events have the ID in ctx.
func WithHub(ctx context.Context) context.Context {
	hub := cmp.Or(sentry.GetHubFromContext(ctx), sentry.CurrentHub()).Clone()
	hub.Scope().SetTag("correlation_id", correlation.FromContext(ctx))
	return sentry.SetHubOnContext(ctx, hub)
}

// Handler reports the panics of next to Sentry, and then to the hop record.
func Handler(next http.Handler) http.Handler {
	reporting := sentryhttp.New(sentryhttp.Options{Repanic: true}).Handle(next)
	return httpmw.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reporting.ServeHTTP(w, r.WithContext(WithHub(r.Context())))
	}))
}
