package pprof

import (
	"net/http"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/corrid/corrid/examples/recipes/internal/recipetest"
	"github.com/corrid/corrid/httpmw"
)

func TestAProfileNamesTheRequestWhileItRuns(t *testing.T) {
	labelled := func() bool {
		var profile strings.Builder
		recipetest.Check(t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
		return strings.Contains(profile.String(), `"correlation_id":"A"`)
	}
	log, mux, during := recipetest.Setup(t), http.NewServeMux(), false
	mux.HandleFunc("GET /orders/{id}", func(http.ResponseWriter, *http.Request) { during = labelled() })
	recipetest.Get(httpmw.Handler(Handler(mux)), "/orders/7", "A")
	recipetest.Equal(t, "labelled during and after the request", []bool{during, labelled()}, []bool{true, false})
	recipetest.Equal(t, "the route", recipetest.Next(t, log).Operation, "GET /orders/{id}")
}
