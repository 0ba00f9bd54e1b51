package httpmw_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
)

// What the handler does is tested in internal/httpcall, with Gin's and Echo's.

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
		want   float64
	}{
		"minting":  {want: 2},
		"adopting": {header: http.Header{"Correlation-Id": {"A"}}, want: 1},
		"traced":   {header: http.Header{"Traceparent": {traceparent}, "Tracestate": {"a=1,b=2"}}, want: 1},
		"renamed":  {opt: withOptions(t, correlation.WithHeader("x-id"), correlation.WithFallbacks("X-Request-ID")), want: 2},
		"trusted":  {opt: httpmw.WithTrust(func(*http.Request) bool { return true }), want: 2},
		"features off": {
			header: http.Header{"Correlation-Id": {"A"}, "Baggage": {"a=1"}, "Causation-Id": {"c"}},
			opt:    httpmw.WithPropagator(nil), want: 1,
		},
	} {
		h := httpmw.Handler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), tc.opt)
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
		r.Header = tc.header
		if got := testing.AllocsPerRun(100, func() { h.ServeHTTP(w, r) }); got > tc.want {
			t.Errorf("%s: %v allocations, want %v", name, got, tc.want)
		}
	}
}
