// Command otel joins corrid to the OpenTelemetry SDK, so that a log record
// leads to its trace and a span to its log records.
package main

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/otelbridge"
)

func main() {
	if err := corrid.Setup(slog.NewTextHandler(os.Stdout, nil)); err != nil {
		log.Fatal(err)
	}

	exporter := tracetest.NewInMemoryExporter() // stands in for yours
	otel.SetTracerProvider(sdktrace.NewTracerProvider(
		sdktrace.WithIDGenerator(otelbridge.IDGenerator()),     // a new trace's ID is the ULID's 128 bits
		sdktrace.WithSpanProcessor(otelbridge.SpanProcessor()), // every span has correlation_id
		sdktrace.WithSyncer(exporter)))
	otel.SetTextMapPropagator(propagation.NewCompositeTextMapPropagator(
		propagation.TraceContext{}, otelbridge.TextMapPropagator(nil)))
	tracer := otel.Tracer("example")

	// The two calls to the propagator are what an instrumented client and server make.
	headers := propagation.MapCarrier{}
	ctx, sending := tracer.Start(correlation.Start(context.Background()), "send")
	slog.InfoContext(ctx, "sent")
	otel.GetTextMapPropagator().Inject(ctx, headers)
	sending.End()

	ctx, receiving := tracer.Start(otel.GetTextMapPropagator().Extract(context.Background(), headers), "receive")
	slog.InfoContext(ctx, "received")
	receiving.End()

	for _, span := range exporter.GetSpans() {
		fmt.Printf("span %s trace_id=%s", span.Name, span.SpanContext.TraceID())
		for _, a := range span.Attributes {
			fmt.Printf(" %s=%s", a.Key, a.Value.AsString())
		}
		fmt.Println()
	}
}
