package transports_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
)

func TestARequestThatAWSsSignerSignedStaysValid(t *testing.T) {
	const payload = "UNSIGNED-PAYLOAD"
	key, now := aws.Credentials{AccessKeyID: "id", SecretAccessKey: "secret"}, time.Now()
	sign := func(r *http.Request) string {
		if err := v4.NewSigner().SignHTTP(t.Context(), key, r, payload, "s3", "eu-west-1", now); err != nil {
			t.Error(err)
		}
		return r.Header.Get("Authorization")
	}

	// The server signs again the headers that the signature names, as AWS does.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, names, _ := strings.Cut(r.Header.Get("Authorization"), "SignedHeaders=")
		names, _, _ = strings.Cut(names, ",")
		again, _ := http.NewRequest(r.Method, "http://"+r.Host+r.RequestURI, nil)
		for name := range strings.SplitSeq(names, ";") {
			if values := r.Header.Values(name); values != nil {
				again.Header[http.CanonicalHeaderKey(name)] = values
			}
		}
		if w.Header().Set("Got", r.Header.Get("Correlation-Id")); sign(again) != r.Header.Get("Authorization") {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()

	p, err := correlation.New(correlation.WithCausality(), correlation.WithTraceParticipation(1), correlation.WithBaggage())
	if err != nil {
		t.Fatal(err)
	}
	ctx, _ := p.Extract(t.Context(), correlation.MapCarrier{"Correlation-Id": "ours", "baggage": "user=ann"})
	copied := http.Header{
		"Correlation-Id": {"signed"}, "Causation-Id": {"signed"}, "Baggage": {"a=b"}, "Tracestate": {"a=b"},
		"Traceparent": {"00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"},
	}
	for name, tc := range map[string]struct {
		header http.Header
		hosts  httpmw.TransportOption
		want   string
	}{
		"none of our headers is signed": {http.Header{}, nil, "ours"},
		"all are":                       {copied, nil, "signed"},
		"the host is not allowed":       {copied, httpmw.WithAllowedHosts("stock"), "signed"},
	} {
		r, _ := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/bucket/key", nil)
		r.Header = tc.header.Clone()
		sign(r)
		response, err := httpmw.Transport(nil, httpmw.WithPropagator(p), tc.hosts).RoundTrip(r)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != http.StatusOK || response.Header.Get("Got") != tc.want {
			t.Errorf("%s: the server answered %d, and got the ID %q", name, response.StatusCode, response.Header.Get("Got"))
		}
	}
}
