// Package otelbridge joins corrid to the OpenTelemetry SDK.
//
// corrid works beside OpenTelemetry without it: outbound calls get the current
// span's traceparent, and logs get its trace_id. This package adds the rest:
// [TextMapPropagator] makes instrumented libraries carry the ID,
// [SpanProcessor] puts the ID on every span, [IDGenerator] makes a new trace's
// ID the same 128 bits as the ULID, [Observer] counts where IDs come from,
// and [ObserveGenerator] exports a generator's counters.
package otelbridge
