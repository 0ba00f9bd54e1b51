package otelbridge

import (
	"context"
	"fmt"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/corrid/corrid/correlation"
)

// Observer returns a function, for [correlation.WithObserver], that counts
// events. A nil provider means the global one. The counters and their attributes:
//
//	corrid.ids.adopted      source
//	corrid.ids.minted
//	corrid.ids.rejected     source, reason
//	corrid.ids.fell_back
//	corrid.headers.dropped  header, reason
func Observer(provider metric.MeterProvider) (func(context.Context, correlation.Event), error) {
	counters := map[correlation.EventKind]metric.Int64Counter{}
	for _, c := range []struct {
		kind                    correlation.EventKind
		name, unit, description string
	}{
		{correlation.EventAdopted, "corrid.ids.adopted", "{id}", "IDs taken from a request or message"},
		{correlation.EventMinted, "corrid.ids.minted", "{id}", "IDs minted for work that brought none"},
		{correlation.EventRejected, "corrid.ids.rejected", "{id}", "Invalid inbound IDs"},
		{correlation.EventFellBack, "corrid.ids.fell_back", "{id}", "ULIDs minted because the generator failed"},
		{correlation.EventDropped, "corrid.headers.dropped", "{header}", "Invalid tracestate, baggage and Causation-Id headers"},
	} {
		counter, err := meter(provider).Int64Counter(c.name, metric.WithUnit(c.unit), metric.WithDescription(c.description))
		if err != nil {
			return nil, fmt.Errorf("otelbridge: creating %s: %w", c.name, err)
		}
		counters[c.kind] = counter
	}
	return func(ctx context.Context, e correlation.Event) {
		if counter, ok := counters[e.Kind]; ok {
			counter.Add(ctx, 1, metric.WithAttributes(eventAttributes(e)...))
		}
	}, nil
}

func eventAttributes(e correlation.Event) []attribute.KeyValue {
	source, reason := attribute.String("source", string(e.Source)), attribute.String("reason", string(e.Reason))
	switch e.Kind {
	case correlation.EventAdopted:
		return []attribute.KeyValue{source}
	case correlation.EventRejected:
		return []attribute.KeyValue{source, reason}
	case correlation.EventDropped:
		return []attribute.KeyValue{attribute.String("header", e.Header), reason}
	default:
		return nil
	}
}

// meter returns this package's meter from provider, or from the global one if that is nil.
func meter(provider metric.MeterProvider) metric.Meter {
	if provider == nil {
		provider = otel.GetMeterProvider()
	}
	return provider.Meter("github.com/corrid/corrid/otelbridge")
}
