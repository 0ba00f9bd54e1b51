package httpmw_test

import (
	"context"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/hoptest"
)

// debugged returns the context of a request that brought an ID, a trace, baggage and the debug header.
func debugged(t *testing.T, opts ...correlation.Option) (context.Context, httpmw.SharedOption) {
	p, err := correlation.New(append(opts, correlation.WithBaggage(), correlation.WithDebugHeader())...)
	if err != nil {
		t.Fatal(err)
	}
	ctx, _ := p.Extract(t.Context(), correlation.MapCarrier{
		"Correlation-Id": "A", "traceparent": "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01",
		"baggage": "user=ann", correlation.DebugHeader: "1",
	})
	return ctx, httpmw.WithPropagator(p)
}

func TestBaggageAndTheDebugHeaderStayInside(t *testing.T) {
	server := headerPrinter(t)
	toLoopback := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}}
	ctx, with := debugged(t)
	check := func(transport http.RoundTripper, host string, inside bool) {
		t.Helper()
		got := fetch(ctx, transport, "http://"+host, http.Header{correlation.DebugHeader: {"1"}}) // as otelbridge sets it
		if strings.Contains(got, "user=ann") != inside || strings.Contains(got, correlation.DebugHeader) != inside ||
			!strings.Contains(got, "Correlation-Id:[A]") || !strings.Contains(got, "Traceparent") {
			t.Errorf("%s got %s", host, got)
		}
	}
	for host, inside := range map[string]bool{
		"127.0.0.1": true, "[::1]:80": true, "stock": true, "stock.shop.svc": true, "stock.shop.svc.cluster.local": true, "DB.Internal.": true,
		"api.example.com": false, "internal.example.com": false, "svc.example": false,
	} {
		check(httpmw.Transport(toLoopback, with), host, inside)
	}
	check(httpmw.Transport(toLoopback, with, httpmw.WithAllowedHosts("api.example.com")), "api.example.com", true)
}

func TestAHeaderThatASignatureNamesIsLeftAlone(t *testing.T) {
	server := headerPrinter(t)
	ctx, with := debugged(t)
	for name, value := range map[string]string{
		"Signature-Input": `sig1=("@method" "correlation-id");created=1`,
		"Signature":       `keyId="k",headers="date correlation-id",signature="c2ln"`,
		"Authorization":   "AWS4-HMAC-SHA256 Credential=k, SignedHeaders=correlation-id;host, Signature=00",
	} {
		got := fetch(ctx, httpmw.Transport(nil, with), server.URL, http.Header{name: {value}, "Correlation-Id": {"signed"}})
		if !strings.Contains(got, "Correlation-Id:[signed]") || !strings.Contains(got, "Traceparent") {
			t.Errorf("with %s the server got %s", name, got)
		}
	}
}

func TestOfTwoTransportsTheOuterDecides(t *testing.T) {
	records := hoptest.New()
	ctx, outer := debugged(t, records.Option(), correlation.WithHeader("X-Outer"))
	_, inner := debugged(t, records.Option(), correlation.WithHeader("X-Inner"))
	got := fetch(ctx, httpmw.Transport(httpmw.Transport(nil, inner), outer), headerPrinter(t).URL, nil)
	if !strings.Contains(got, "X-Outer") || strings.Contains(got, "X-Inner") {
		t.Errorf("the server got %s", got)
	}
	records.Expect(t, "hop_kind", "client")
	records.ExpectNone(t)
}
