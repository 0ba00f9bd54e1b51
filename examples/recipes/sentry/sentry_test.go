package sentry

import (
	"errors"
	"net/http"
	"testing"

	"github.com/getsentry/sentry-go"

	"github.com/corrid/corrid/examples/recipes/internal/recipetest"
)

func TestEventsHaveTheirOwnRequestsID(t *testing.T) {
	transport := new(sentry.MockTransport) // keeps events in the process
	recipetest.Check(t, sentry.Init(sentry.ClientOptions{Dsn: "http://key@127.0.0.1/1", Transport: transport}))
	log := recipetest.Setup(t)
	h := Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		sentry.GetHubFromContext(r.Context()).CaptureException(errors.New("no database"))
		panic("no stock")
	}))
	for _, id := range []string{"A", "B"} {
		func() {
			defer func() { recipetest.Equal(t, "the panic", recover(), "no stock") }()
			recipetest.Get(h, "/", id)
		}()
		recipetest.Equal(t, "the record", recipetest.Next(t, log),
			recipetest.Record{ID: id, Kind: "server", Operation: "GET /", Level: "ERROR", Panic: "no stock", Error: "the handler ended without finishing its answer"})
	}
	sentry.CaptureMessage("outside any request")

	var tags []string
	for _, event := range transport.Events() {
		tags = append(tags, event.Tags["correlation_id"])
	}
	recipetest.Equal(t, "the tags", tags, []string{"A", "A", "B", "B", ""})
}
