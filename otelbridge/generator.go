package otelbridge

import (
	"context"
	"fmt"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/corrid/corrid/idgen"
)

// ObserveGenerator reports the counts of a generator from package snowflake or
// sequence, whose Stats method is stats, until the registration is ended. A nil
// provider means the global one. Each counter has the attribute generator=name:
//
//	corrid.generator.issued
//	corrid.generator.saturations
//	corrid.generator.clock_regressions
//	corrid.generator.buffer_waits
//	corrid.generator.worker_conflicts
func ObserveGenerator(provider metric.MeterProvider, name string, stats func() idgen.Stats) (metric.Registration, error) {
	m := meter(provider)
	instruments := make([]metric.Observable, len(generatorCounters))
	counters := make([]metric.Int64ObservableCounter, len(generatorCounters))
	for i, c := range generatorCounters {
		counter, err := m.Int64ObservableCounter(c.name, metric.WithUnit(c.unit), metric.WithDescription(c.description))
		if err != nil {
			return nil, fmt.Errorf("otelbridge: creating %s: %w", c.name, err)
		}
		instruments[i], counters[i] = counter, counter
	}
	generator := metric.WithAttributes(attribute.String("generator", name))
	registration, err := m.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		s := stats()
		for i, c := range generatorCounters {
			o.ObserveInt64(counters[i], int64(c.count(s)), generator)
		}
		return nil
	}, instruments...)
	if err != nil {
		return nil, fmt.Errorf("otelbridge: observing generator %q: %w", name, err)
	}
	return registration, nil
}

var generatorCounters = []struct {
	name, unit, description string
	count                   func(idgen.Stats) uint64
}{
	{"corrid.generator.issued", "{id}", "IDs handed out",
		func(s idgen.Stats) uint64 { return s.Issued }},
	{"corrid.generator.saturations", "{tick}", "Ticks in which a caller found the sequence used up",
		func(s idgen.Stats) uint64 { return s.Saturations }},
	{"corrid.generator.clock_regressions", "{step}", "Steps back of the clock",
		func(s idgen.Stats) uint64 { return s.ClockRegressions }},
	{"corrid.generator.buffer_waits", "{call}", "Calls that found the buffers empty",
		func(s idgen.Stats) uint64 { return s.BufferWaits }},
	{"corrid.generator.worker_conflicts", "{conflict}", "Times that another process had the worker number",
		func(s idgen.Stats) uint64 { return s.WorkerConflicts }},
}
