package otelbridge_test

import (
	"context"
	"fmt"

	"go.opentelemetry.io/otel/propagation"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/corrid/corrid/otelbridge"
)

func Example() {
	spans := tracetest.NewInMemoryExporter()
	provider := sdktrace.NewTracerProvider(
		sdktrace.WithIDGenerator(otelbridge.IDGenerator()),
		sdktrace.WithSpanProcessor(otelbridge.SpanProcessor()),
		sdktrace.WithSyncer(spans))
	propagator := propagation.NewCompositeTextMapPropagator(propagation.TraceContext{}, otelbridge.TextMapPropagator(nil))

	// This is what an instrumented server does with a request.
	ctx := propagator.Extract(context.Background(), propagation.MapCarrier{"Correlation-Id": "order-1042"})
	_, span := provider.Tracer("shop").Start(ctx, "checkout")
	span.End()

	attribute := spans.GetSpans()[0].Attributes[0]
	fmt.Println(attribute.Key, attribute.Value.AsString())
	// Output: correlation_id order-1042
}
