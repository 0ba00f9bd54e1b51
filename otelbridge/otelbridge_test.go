package otelbridge_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/oklog/ulid/v2"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/otelbridge"
)

// The test module runs this package with otelhttp and otelgrpc.

func TestOnlyTheFirstRootOfAMintedULIDHasItsBits(t *testing.T) {
	tracer := sdktrace.NewTracerProvider(sdktrace.WithIDGenerator(otelbridge.IDGenerator())).Tracer("")
	minted := correlation.Start(t.Context())
	id := correlation.FromContext(minted)
	adopted, _ := correlation.WithID(t.Context(), id)
	for i, ctx := range []context.Context{correlation.WithScope(minted, "s"), minted, correlation.Detach(minted), adopted, t.Context()} {
		_, span := tracer.Start(ctx, "root")
		if got := span.SpanContext(); !got.IsValid() || (got.TraceID() == trace.TraceID(ulid.MustParse(id))) != (i == 0) {
			t.Errorf("root %d of %s has the trace ID %s", i, id, got.TraceID())
		}
	}
}

// opaque is a carrier that matches keys exactly and cannot delete.
type opaque struct{ propagation.MapCarrier }

func TestThePropagatorLeavesOneIDInAnyCarrier(t *testing.T) {
	bridge := otelbridge.TextMapPropagator(nil)
	for _, c := range []propagation.TextMapCarrier{
		propagation.MapCarrier{"correlation-id": "old"},
		propagation.HeaderCarrier{"Correlation-Id": {"old", "older"}},
		opaque{propagation.MapCarrier{"CORRELATION-ID": "old"}},
	} {
		ctx := bridge.Extract(correlation.Start(t.Context()), c)
		if got := correlation.FromContext(ctx); got != "old" {
			t.Errorf("read %q from %v", got, c)
		}
		ctx, _ = correlation.WithID(ctx, "new")
		if bridge.Inject(ctx, c); len(c.Keys()) != 1 || correlation.FromContext(bridge.Extract(t.Context(), c)) != "new" {
			t.Errorf("after Inject the carrier is %v", c)
		}
	}
	if !slices.Contains(bridge.Fields(), "Correlation-Id") {
		t.Errorf("the fields are %q", bridge.Fields())
	}
}

func TestInsideTheMiddlewareOnlyAnotherMessageChangesTheID(t *testing.T) {
	bridge := otelbridge.TextMapPropagator(nil)
	httpmw.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if bridge.Extract(r.Context(), propagation.HeaderCarrier(r.Header)) != r.Context() {
			t.Error("the request's own headers changed its context")
		}
		const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
		for want, message := range map[string]propagation.MapCarrier{
			"B": {"Correlation-Id": "B"}, traceID: {"traceparent": "00-" + traceID + "-00f067aa0ba902b7-01"},
		} {
			if got := correlation.FromContext(bridge.Extract(r.Context(), message)); got != want {
				t.Errorf("another message got the ID %q, want %q", got, want)
			}
		}
	})).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
}

func TestTheObserverCounts(t *testing.T) {
	reader := sdkmetric.NewManualReader()
	observer, err := otelbridge.Observer(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)))
	if err != nil {
		t.Fatal(err)
	}
	failing := idgen.Func(func(context.Context) (string, error) { return "", errors.New("down") })
	p, err := correlation.New(correlation.WithObserver(observer), correlation.WithGenerator(failing), correlation.WithBaggage())
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{"A", "B", "not valid"} {
		p.Extract(t.Context(), correlation.MapCarrier{"Correlation-Id": id, "baggage": "?"})
	}

	var data metricdata.ResourceMetrics
	if err := reader.Collect(t.Context(), &data); err != nil {
		t.Fatal(err)
	}
	got := map[string]int64{}
	for _, m := range data.ScopeMetrics[0].Metrics {
		for _, point := range m.Data.(metricdata.Sum[int64]).DataPoints {
			got[fmt.Sprintf("%s{%s}", m.Name, point.Attributes.Encoded(attribute.DefaultEncoder()))] = point.Value
		}
	}
	want := map[string]int64{
		"corrid.ids.adopted{source=header}": 2, "corrid.ids.minted{}": 1, "corrid.ids.fell_back{}": 1,
		"corrid.ids.rejected{reason=bad_character,source=header}": 1, "corrid.headers.dropped{header=baggage,reason=malformed}": 3,
	}
	if !maps.Equal(got, want) {
		t.Errorf("counted %v, want %v", got, want)
	}
}
