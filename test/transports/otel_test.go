package transports_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
)

var wholeBridge = bridge{propagator: true, processor: true, generator: true}

// eachSetup runs test with every protocol, layout and choice of the bridge's parts.
func eachSetup(t *testing.T, test func(*testing.T, protocol, layout, bridge)) {
	for name, over := range protocols {
		for _, l := range []layout{outside, inside} {
			if l == inside && name != "HTTP" {
				continue
			}
			for parts := range 8 {
				b := bridge{parts&1 != 0, parts&2 != 0, parts&4 != 0}
				t.Run(fmt.Sprintf("%s/%s/%+v", name, l, b), func(t *testing.T) { test(t, over, l, b) })
			}
		}
	}
}

func attributeOf(span sdktrace.ReadOnlySpan, key attribute.Key) string {
	set := attribute.NewSet(slices.Clone(span.Attributes())...) // NewSet sorts in place
	value, _ := set.Value(key)
	return value.AsString()
}

func TestOpenTelemetry(t *testing.T) {
	t.Parallel()
	eachSetup(t, func(t *testing.T, over protocol, l layout, b bridge) {
		for name, header := range map[string]http.Header{
			"Nothing": {},
			"ID":      {idHeader: {"order-1"}},
			"Trace":   {"Traceparent": {traceparent}, "Tracestate": {"a=1"}},
			"Both":    {idHeader: {"order-1"}, "Traceparent": {traceparent}},
		} {
			t.Run(name, func(t *testing.T) {
				f := newFleet(t, l, b, sdktrace.AlwaysSample())
				front, back, answer := chain(over, f, f, header)
				id := correlation.FromContext(front.ctx)
				equal(t, "the second service's ID", correlation.FromContext(back.ctx), id)
				equal(t, "the answer", answer, []string{id})
				equal(t, "the tracestate", trace.SpanContextFromContext(back.ctx).TraceState().String(), header.Get("Tracestate"))

				spans := f.spans.Started()
				if len(spans) != 3 {
					t.Fatalf("got %d spans, want a server's, a client's and a server's", len(spans))
				}
				root := spans[0].SpanContext().TraceID()
				parent := trace.SpanID{}.String()
				if header.Get("Traceparent") != "" {
					equal(t, "the trace", root.String(), traceID)
					parent = parentID
				}
				for _, span := range spans {
					equal(t, span.Name()+": the trace", span.SpanContext().TraceID(), root)
					equal(t, span.Name()+": the parent", span.Parent().SpanID().String(), parent)
					parent = span.SpanContext().SpanID().String()
					if b.processor {
						equal(t, span.Name()+": the ID", attributeOf(span, "correlation_id"), id)
					}
				}

				switch {
				case header.Get(idHeader) != "":
					equal(t, "the ID", id, "order-1")
					equal[any](t, "trace_id", logged(t, back.ctx)["trace_id"], root.String())
				case name == "Trace", l == outside && !b.propagator: // the span came before any ID
					equal(t, "the ID", id, root.String())
				default:
					equal(t, "the trace ID is the ULID's bits", trace.TraceID(isULID(t, id)) == root, b.generator)
				}
			})
		}
	})
}

func TestSamplingIsUnchanged(t *testing.T) {
	t.Parallel()
	eachSetup(t, func(t *testing.T, over protocol, l layout, b bridge) {
		for name, c := range map[string]struct {
			root    sdktrace.Sampler
			header  http.Header
			sampled bool
		}{
			"RootDrops":     {sdktrace.NeverSample(), nil, false},
			"CallerDrops":   {sdktrace.AlwaysSample(), http.Header{"Traceparent": {strings.TrimSuffix(traceparent, "1") + "0"}}, false},
			"CallerSamples": {sdktrace.NeverSample(), http.Header{"Traceparent": {traceparent}}, true},
		} {
			f := newFleet(t, l, b, c.root)
			front, back, _ := chain(over, f, f, c.header)
			first, second := trace.SpanContextFromContext(front.ctx), trace.SpanContextFromContext(back.ctx)
			equal(t, name+": sampled", []bool{first.IsSampled(), second.IsSampled()}, []bool{c.sampled, c.sampled})
			equal(t, name+": the trace", second.TraceID(), first.TraceID())
			equal(t, name+": the ID", correlation.FromContext(back.ctx), correlation.FromContext(front.ctx))
		}
	})
}

func TestRouteLabel(t *testing.T) {
	t.Parallel()
	for _, l := range []layout{outside, inside} {
		f := newFleet(t, l, wholeBridge, sdktrace.AlwaysSample())
		f.http(func(visit) {}).plain(nil)
		span := f.spans.Started()[0]
		equal(t, string(l)+": the span's name", span.Name(), "GET /orders/{id}")

		var collected metricdata.ResourceMetrics
		check(t, f.metrics.Collect(t.Context(), &collected))
		var route attribute.Value
		for _, m := range collected.ScopeMetrics[0].Metrics {
			if m.Name == "http.server.request.duration" {
				route, _ = m.Data.(metricdata.Histogram[float64]).DataPoints[0].Attributes.Value("http.route")
			}
		}
		equal(t, string(l)+": http.route", route.AsString(), "/orders/{id}")
	}
}

func TestUntrustedCaller(t *testing.T) {
	t.Parallel()
	eachSetup(t, func(t *testing.T, over protocol, l layout, b bridge) {
		for name, header := range map[string]http.Header{
			"Everything": {
				idHeader: {"claimed"}, "Causation-Id": {"claimed"},
				"Traceparent": {traceparent}, "Tracestate": {"claimed=1"}, "Baggage": {"claimed=1"},
			},
			"Trace":     {"Traceparent": {traceparent}},
			"InBaggage": {"Baggage": {"correlation_id=claimed"}},
		} {
			t.Run(name, func(t *testing.T) {
				inner := newFleet(t, l, b, sdktrace.AlwaysSample(),
					correlation.WithBaggage("claimed"), correlation.WithIDInBaggage(), correlation.WithCausality())
				edge := inner
				edge.untrusting = true
				front, back, answer := chain(over, edge, inner, header)
				id := correlation.FromContext(front.ctx)
				isULID(t, id)
				equal(t, "the second service's ID", correlation.FromContext(back.ctx), id)
				equal(t, "the answer", answer, []string{id})

				record := logged(t, front.ctx)
				claimed := "claimed"
				if name == "Trace" {
					claimed = traceID
				}
				equal[any](t, "client_correlation_id", record["client_correlation_id"], claimed)
				delete(record, "client_correlation_id")
				seen := fmt.Sprint(record, front.header, baggage.FromContext(front.ctx), back.header, logged(t, back.ctx))
				if strings.Contains(seen, "claimed") || strings.Contains(seen, traceID) {
					t.Errorf("something of the caller's was adopted or forwarded: %s", seen)
				}
				for _, span := range inner.spans.Started() {
					if got := attributeOf(span, "correlation_id"); got != "" || b.processor {
						equal(t, span.Name()+": the ID", got, id)
					}
				}
			})
		}
	})
}

func TestBridgeAloneCarriesTheID(t *testing.T) {
	t.Parallel()
	for name, over := range protocols {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, alone, wholeBridge, sdktrace.AlwaysSample())
			_, back, _ := chain(over, f, f, http.Header{idHeader: {"order-1"}})
			equal(t, "the adopted ID", correlation.FromContext(back.ctx), "order-1")

			front, back, _ := chain(over, f, f, nil)
			id := correlation.FromContext(front.ctx)
			equal(t, "the minted ID", correlation.FromContext(back.ctx), id)
			equal(t, "the trace", trace.SpanContextFromContext(back.ctx).TraceID(), trace.TraceID(isULID(t, id)))
		})
	}
}

// A service that has never heard of corrid forwards baggage, and so the ID.
func TestIDCrossesPlainOpenTelemetry(t *testing.T) {
	t.Parallel()
	for name, over := range protocols {
		for _, l := range []layout{outside, inside} {
			t.Run(name+"/"+string(l), func(t *testing.T) {
				ours := newFleet(t, l, bridge{}, sdktrace.AlwaysSample(), correlation.WithIDInBaggage())
				_, sent, _ := chain(over, ours, ours, http.Header{idHeader: {"order/1"}, "Baggage": {"tenant=acme"}})
				plain := newFleet(t, alone, bridge{}, sdktrace.AlwaysSample())
				_, forwarded, _ := chain(over, plain, plain, sent.w3c())
				last, _, _ := chain(over, ours, ours, forwarded.w3c())
				equal(t, "the ID", correlation.FromContext(last.ctx), "order/1")
			})
		}
	}
}

// w3c returns the W3C headers that a service received, to pass to the next.
func (v visit) w3c() http.Header {
	h := http.Header{}
	for name, values := range v.header {
		if name = http.CanonicalHeaderKey(name); name == "Traceparent" || name == "Baggage" {
			h[name] = values
		}
	}
	return h
}
