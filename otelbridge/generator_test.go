package otelbridge_test

import (
	"fmt"
	"maps"
	"testing"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/idgen/snowflake"
	"github.com/corrid/corrid/otelbridge"
)

func TestObserveGenerator(t *testing.T) {
	reader := sdkmetric.NewManualReader()
	provider := sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))
	want := func(want map[string]int64) {
		t.Helper()
		var collected metricdata.ResourceMetrics
		if err := reader.Collect(t.Context(), &collected); err != nil {
			t.Fatal(err)
		}
		got := map[string]int64{}
		for _, m := range collected.ScopeMetrics[0].Metrics {
			for _, point := range m.Data.(metricdata.Sum[int64]).DataPoints {
				if name, _ := point.Attributes.Value("generator"); point.Value != 0 {
					got[fmt.Sprint(m.Name, " ", name.AsString())] = point.Value
				}
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("collected %v, want %v", got, want)
		}
	}

	orders, err := snowflake.New(t.Context(), snowflake.Twitter(), snowflake.Static(1))
	if err != nil {
		t.Fatal(err)
	}
	defer orders.Close()
	if _, err := otelbridge.ObserveGenerator(provider, "orders", orders.Stats); err != nil {
		t.Fatal(err)
	}
	busy, err := otelbridge.ObserveGenerator(provider, "busy", func() idgen.Stats {
		return idgen.Stats{Issued: 1, Saturations: 2, ClockRegressions: 3, BufferWaits: 4, WorkerConflicts: 5}
	})
	if err != nil {
		t.Fatal(err)
	}
	want(map[string]int64{
		"corrid.generator.issued busy":            1,
		"corrid.generator.saturations busy":       2,
		"corrid.generator.clock_regressions busy": 3,
		"corrid.generator.buffer_waits busy":      4,
		"corrid.generator.worker_conflicts busy":  5,
	})

	if err := busy.Unregister(); err != nil {
		t.Fatal(err)
	}
	if _, err := orders.Next(t.Context()); err != nil {
		t.Fatal(err)
	}
	want(map[string]int64{"corrid.generator.issued orders": 1})
}
