package adapters_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/baggage"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
)

func outsiderHeaders() http.Header {
	return http.Header{
		idHeader: {"theirs"}, "X-Request-Id": {"theirs"}, "Causation-Id": {"theirs"},
		"Traceparent": {traceparent}, "Tracestate": {"a=theirs"}, "Baggage": {"a=theirs"}, "Own": {"kept"},
	}
}

func TestNothingOfAnUntrustedCallerIsAdoptedOrForwarded(t *testing.T) {
	backend := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header) }))
	eachStack(t, func(t *testing.T, stack stack) {
		shared := fresh(t, correlation.WithFallbacks("X-Request-Id"), correlation.WithBaggage("a"))
		proxy := proxyTo(t, backend)
		proxy.Transport = httpmw.Transport(nil, shared)
		inner := tracing(stack(func(w http.ResponseWriter, r *http.Request) {
			attrs := slog.GroupValue(correlation.AppendAttrs(r.Context(), nil)...)
			if got, want := attrs.String(), "[correlation_id=fresh client_correlation_id=theirs]"; got != want {
				t.Errorf("logged %s, want %s", got, want)
			}
			proxy.ServeHTTP(w, r)
		}, shared, httpmw.WithTrust(httpmw.FromNetworks(netip.MustParsePrefix("192.0.2.0/24"))), httpmw.WithRequiredID(nil)))

		server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			bag, _ := baggage.Parse(r.Header.Get("Baggage"))
			inner.ServeHTTP(w, r.WithContext(baggage.ContextWithBaggage(r.Context(), bag)))
			if r.Header.Get(idHeader) != "theirs" {
				t.Error("the outer request's headers were edited")
			}
		}))
		got := get(t, server, outsiderHeaders())
		got.check(t, 200, "fresh")
		if strings.Contains(got.body, "theirs") || strings.Contains(got.body, traceID) ||
			!strings.Contains(got.body, "Own:[kept]") || !strings.Contains(got.body, "Correlation-Id:[fresh]") {
			t.Errorf("the backend got %s", got.body)
		}
	})
}

func TestATrustedCallerIsAdopted(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		trust := httpmw.WithTrust(httpmw.FromNetworks(netip.MustParsePrefix("127.0.0.0/8")))
		get(t, serve(t, stack(writeID, trust)), outsiderHeaders()).check(t, 200, "theirs")
	})
}

func TestFromNetworks(t *testing.T) {
	trusted := httpmw.FromNetworks(netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("2001:db8::/32"))
	for addr, want := range map[string]bool{
		"192.0.2.1:80": true, "192.0.2.1": true, "[::ffff:192.0.2.1]:80": true, "[2001:db8::1%eth0]:80": true,
		"198.51.100.1:80": false, "@": false, "": false,
	} {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.RemoteAddr = addr
		if trusted(r) != want || httpmw.FromNetworks()(r) {
			t.Errorf("%q is trusted: %v, want %v", addr, trusted(r), want)
		}
	}
}

func TestFromNetworksBehindAProxy(t *testing.T) {
	trust := httpmw.WithTrust(httpmw.FromNetworks(netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("192.0.2.0/24")))
	server := serve(t, plainStack(writeID, fresh(t), trust))
	for _, tc := range []struct{ name, value, want string }{
		{"X-Forwarded-For", "192.0.2.7, 127.0.0.1", "theirs"},
		{"X-Forwarded-For", "192.0.2.7, 198.51.100.1", "fresh"},
		{"X-Forwarded-For", "unknown", "fresh"},
		{"X-Real-Ip", "198.51.100.1", "fresh"},
		{"Forwarded", `for="192.0.2.7:80";proto=https`, "theirs"},
		{"Forwarded", `for=192.0.2.7, For="[2001:db8::1]:80"`, "fresh"},
		{"Forwarded", "for=_hidden", "fresh"},
	} {
		if got := get(t, server, http.Header{idHeader: {"theirs"}, tc.name: {tc.value}}); got.body != tc.want {
			t.Errorf("%+v: the ID is %q", tc, got.body)
		}
	}
}

func TestWithIDFromLetsInNothingThatTrustRefused(t *testing.T) {
	fromHeader := httpmw.WithIDFrom(func(r *http.Request) string { return r.Header.Get("Delivery") })
	nobody, sent := httpmw.WithTrust(httpmw.FromNetworks()), http.Header{"Delivery": {"theirs"}}
	eachStack(t, func(t *testing.T, stack stack) {
		get(t, serve(t, stack(writeID, fresh(t), fromHeader, nobody)), sent).check(t, 200, "fresh")
		get(t, serve(t, httpmw.Handler(stack(writeID, fresh(t), fromHeader), fresh(t), nobody)), sent).check(t, 200, "fresh")
	})
}

func TestOnlyAPrivateCallerTurnsOnDebugByDefault(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		server := serve(t, stack(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, correlation.DebugEnabled(r.Context()), r.Header[correlation.DebugHeader])
		}, fresh(t, correlation.WithDebugHeader())))
		for from, want := range map[string]string{"127.0.0.1": "true [1]", "198.51.100.1": "false []"} {
			if got := get(t, server, http.Header{correlation.DebugHeader: {"1"}, "X-Forwarded-For": {from}}); got.body != want {
				t.Errorf("for %s the handler saw %s", from, got.body)
			}
		}
	})
}

func TestAPlaceholderIsNoID(t *testing.T) {
	server := serve(t, plainStack(writeID, fresh(t)))
	for _, placeholder := range []string{"null", "undefined", "None", "-", "00000000-0000-0000-0000-000000000000"} {
		get(t, server, http.Header{idHeader: {placeholder}}).check(t, 200, "fresh")
	}
}
