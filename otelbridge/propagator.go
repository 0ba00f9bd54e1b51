package otelbridge

import (
	"context"
	"slices"

	"go.opentelemetry.io/otel/propagation"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/headers"
)

// TextMapPropagator returns a propagator that carries the correlation ID, by
// p's settings, through anything that OpenTelemetry instruments. A nil p means
// the default propagator. It sets no span's parent, so put it last in a composite with
// [propagation.TraceContext].
//
// Extract adopts or mints an ID. It trusts every caller, so a service at the
// edge also needs corrid's middleware, which has the last word on the ID
// whether it runs outside or inside the instrumentation.
func TextMapPropagator(p *correlation.Propagator) propagation.TextMapPropagator { return textMap{p} }

type textMap struct{ p *correlation.Propagator }

func (t textMap) Fields() []string { return t.p.HeaderNames() }

func (t textMap) Inject(ctx context.Context, c propagation.TextMapCarrier) {
	t.p.Inject(ctx, carrier{c})
}

func (t textMap) Extract(ctx context.Context, c propagation.TextMapCarrier) context.Context {
	ctx, _ = t.p.BeginCall(ctx, carrier{c}, correlation.CallInfo{Provisional: true})
	return ctx
}

// carrier gives OpenTelemetry's carriers what they lack: names in any case,
// repeated values, and deletion.
type carrier struct{ propagation.TextMapCarrier }

// spellings returns the keys under which the carrier holds the header.
func (c carrier) spellings(key string) (found []string) {
	for _, name := range c.Keys() {
		if headers.Same(name, key) && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return found
}

func (c carrier) Values(key string) (values []string) {
	if header, ok := c.TextMapCarrier.(propagation.HeaderCarrier); ok {
		return correlation.HeaderCarrier(header).Values(key)
	}
	// propagation.ValuesGetter, which OpenTelemetry has only since 1.36.
	if getter, ok := c.TextMapCarrier.(interface{ Values(string) []string }); ok {
		if values = getter.Values(key); len(values) > 0 {
			return values
		}
	}
	if value := c.Get(key); value != "" {
		return []string{value}
	}
	for _, name := range c.spellings(key) {
		if value := c.Get(name); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func (c carrier) Set(key, value string) {
	if !c.delete(key) {
		if spellings := c.spellings(key); len(spellings) > 0 {
			key = spellings[0]
		}
	}
	c.TextMapCarrier.Set(key, value)
}

func (c carrier) Del(key string) {
	if !c.delete(key) {
		for _, name := range c.spellings(key) {
			c.TextMapCarrier.Set(name, "") // the nearest that the interface offers
		}
	}
}

// delete removes the header, and reports whether this kind of carrier allows it.
func (c carrier) delete(key string) bool {
	switch m := c.TextMapCarrier.(type) {
	case propagation.HeaderCarrier:
		headers.Delete(m, key)
	case propagation.MapCarrier:
		headers.Delete(m, key)
	default:
		return false
	}
	return true
}
