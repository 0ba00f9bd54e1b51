package correlationtest_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/httpmw"
)

// printsFailures stands for a test's *testing.T.
type printsFailures struct{ testing.TB }

func (printsFailures) Helper()                           {}
func (printsFailures) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func (printsFailures) Context() context.Context { return context.Background() }

func ExampleContext() {
	t := printsFailures{}
	ctx := correlationtest.Context(t, "order-1")
	fmt.Println(correlation.FromContext(ctx))
	// Output: order-1
}

func ExampleRecorder() {
	var recorder correlationtest.Recorder
	logger, client := recorder.Logger(), &http.Client{Transport: httpmw.Transport(&recorder)}

	handler := httpmw.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		logger.InfoContext(r.Context(), "charging")
		req, _ := http.NewRequestWithContext(context.TODO(), http.MethodPost, "http://billing/charge", nil) // a mistake
		if resp, err := client.Do(req); err == nil {
			resp.Body.Close()
		}
	}))
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header.Set("Correlation-Id", "order-1")
	handler.ServeHTTP(httptest.NewRecorder(), r)

	recorder.Check(printsFailures{}, "order-1")
	// Output:
	// correlationtest: POST http://billing/charge was sent with the IDs [], want only order-1
}
