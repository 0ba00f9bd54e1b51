package correlation_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/oklog/ulid/v2"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/internal/w3c"
)

func TestAStartedTraceHasTheBitsOfAULIDMintedHere(t *testing.T) {
	p := newPropagator(t, correlation.WithTraceParticipation(1))
	ctx := p.Start(t.Context())
	id := correlation.FromContext(ctx)
	bits := ulid.MustParse(id)
	want := hex.EncodeToString(bits[:])
	if got := logged(ctx); !strings.HasSuffix(got, " trace_id="+want+"]") {
		t.Errorf("before any call, logged %s, want trace %s", got, want)
	}
	if got := injected(ctx, p)["traceparent"]; got[:36] != "00-"+want+"-" || got[52:] != "-01" {
		t.Errorf("sent %s, want trace %s, sampled", got, want)
	}

	adopted, _ := p.Extract(t.Context(), carrier{"Correlation-Id": id})
	sent := injected(adopted, p)["traceparent"]
	if _, ok := w3c.ParseTraceparent(sent); !ok || strings.Contains(sent, want) {
		t.Errorf("for an adopted ULID, sent %s", sent)
	}
}

func TestATraceStartedByTheFirstCallServesTheRest(t *testing.T) {
	p := newPropagator(t, correlation.WithTraceParticipation(0))
	ctx := newPropagator(t, correlation.WithGenerator(idgen.KSUID())).Start(t.Context())
	first, second := injected(ctx, p)["traceparent"], injected(correlation.Detach(ctx), p)["traceparent"]
	if first[:36] != second[:36] || first == second || first[52:] != "-00" {
		t.Errorf("sent %s and %s, want one unsampled trace and two parents", first, second)
	}
}

func TestSamplingAgreesWithOpenTelemetry(t *testing.T) {
	for _, ratio := range []float64{0, 0.25, 1} {
		p, sampler := newPropagator(t, correlation.WithTraceParticipation(ratio)), sdktrace.TraceIDRatioBased(ratio)
		for range 500 {
			sent := w3c.Traceparent(injected(p.Start(t.Context()), p)["traceparent"]).SpanContext()
			want := sampler.ShouldSample(sdktrace.SamplingParameters{TraceID: sent.TraceID()}).Decision == sdktrace.RecordAndSample
			if sent.IsSampled() != want {
				t.Fatalf("at %v, trace %s is sampled: %v, want %v", ratio, sent.TraceID(), sent.IsSampled(), want)
			}
		}
	}
}
