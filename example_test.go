package corrid_test

import (
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/httpmw"
)

func Example() {
	steady := &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey || a.Key == "duration_ms" || a.Key == "hop_id" {
			return slog.Attr{} // these differ on every run
		}
		return a
	}}
	if err := corrid.Setup(slog.NewTextHandler(os.Stdout, steady)); err != nil {
		log.Fatal(err)
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /orders/{id}", func(w http.ResponseWriter, r *http.Request) {
		slog.InfoContext(r.Context(), "looking up the order")
		w.WriteHeader(http.StatusNotFound)
	})
	request := httptest.NewRequest(http.MethodGet, "/orders/7", nil)
	request.Header.Set("Correlation-Id", "checkout-42")
	httpmw.Handler(mux).ServeHTTP(httptest.NewRecorder(), request)

	// Output:
	// level=INFO msg="looking up the order" correlation_id=checkout-42
	// level=INFO msg="request served" hop_kind=server operation="GET /orders/{id}" status=404 response_bytes=0 correlation_id=checkout-42
}
