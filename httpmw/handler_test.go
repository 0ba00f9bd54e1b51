package httpmw_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
)

// What the handler does is tested in internal/httpcall/adapters, with Gin's and Echo's.

const traceparent = "00-12345678901234567890123456789012-1234567890123456-01"

func withOptions(t *testing.T, opts ...correlation.Option) httpmw.SharedOption {
	t.Helper()
	p, err := correlation.New(opts...)
	if err != nil {
		t.Fatal(err)
	}
	return httpmw.WithPropagator(p)
}

func TestAllocationsPerRequest(t *testing.T) {
	for name, tc := range map[string]struct {
		header http.Header
		opt    httpmw.Option
	}{
		"minting":  {},
		"adopting": {header: http.Header{"Correlation-Id": {"A"}}},
		"trusted":  {opt: httpmw.WithTrust(func(*http.Request) bool { return true })},
		"features off": {
			header: http.Header{"Correlation-Id": {"A"}, "Baggage": {"a=1"}, "Causation-Id": {"c"}},
			opt:    httpmw.WithPropagator(nil),
		},
	} {
		h := httpmw.Handler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), tc.opt)
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
		r.Header = tc.header
		if got := testing.AllocsPerRun(100, func() { h.ServeHTTP(w, r) }); got > 5 {
			t.Errorf("%s: %v allocations, want at most 5", name, got)
		}
	}
}
