package correlation_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/heaptest"
)

func TestAContextKeepsNoneOfTheCarriersMemory(t *testing.T) {
	p := newPropagator(t, correlation.WithCausality(), correlation.WithBaggage("k"), correlation.WithB3Forwarding())
	begin := map[string]func(correlation.Carrier) context.Context{
		"message": func(c correlation.Carrier) context.Context { ctx, _ := p.Extract(t.Context(), c); return ctx },
		"call": func(c correlation.Carrier) context.Context {
			ctx, _ := p.BeginCall(t.Context(), c, correlation.CallInfo{})
			return ctx
		},
		"untrusted call": func(c correlation.Carrier) context.Context {
			ctx, _ := p.BeginCall(t.Context(), c, correlation.CallInfo{Untrusted: true})
			return ctx
		},
		"WithID": func(c correlation.Carrier) context.Context {
			return withID(t.Context(), t, c.Values("Causation-Id")[0])
		},
	}
	for name, begin := range begin {
		for _, headers := range []carrier{
			{"Correlation-Id": "A", "Causation-Id": "c", "baggage": "k=v", "b3": "1"},
			{"Causation-Id": "c", "traceparent": traceparent, "tracestate": "a=1"},
			{"Causation-Id": "c", "traceparent": traceparent, "tracestate": "a=" + strings.Repeat("1", 256)},
		} {
			var buffers [][]byte // as fasthttp has them
			c := carrier{}
			for key, value := range headers {
				buffer := []byte(value)
				buffers, c[key] = append(buffers, buffer), unsafe.String(&buffer[0], len(buffer))
			}
			ctx := begin(c)
			before := fmt.Sprint(logged(ctx), injected(ctx, p))
			for _, buffer := range buffers {
				clear(buffer)
			}
			if after := fmt.Sprint(logged(ctx), injected(ctx, p)); after != before {
				t.Errorf("%s: %q became %q", name, before, after)
			}
		}
	}
}

// counting counts the lookups that get as far as the bottom of a chain of contexts.
type counting struct {
	context.Context
	lookups *int
}

func (c counting) Value(key any) any {
	*c.lookups++
	return c.Context.Value(key)
}

func TestAContextDoesNotGrowInALoop(t *testing.T) {
	p := newPropagator(t, correlation.WithBaggage(), correlation.WithCausality())
	message := carrier{"traceparent": traceparent, "baggage": "k=v"}
	for name, step := range map[string]func(context.Context, int) context.Context{
		"Extract": func(ctx context.Context, _ int) context.Context { ctx, _ = p.Extract(ctx, message); return ctx },
		"Start":   func(ctx context.Context, _ int) context.Context { return p.Start(ctx) },
		"WithID":  func(ctx context.Context, i int) context.Context { return withID(ctx, t, fmt.Sprint("job-", i)) },
		"WithFields": func(ctx context.Context, i int) context.Context {
			return correlation.WithFields(ctx, slog.Int(fmt.Sprint(i%100), i))
		},
	} {
		const steps = 10_000
		ctx := t.Context()
		if held := heaptest.Growth(func() {
			for i := range steps {
				ctx = step(ctx, i)
			}
		}); held > steps*16 {
			t.Errorf("%s: the last context holds %d bytes", name, held)
		}
		runtime.KeepAlive(ctx)

		// With the application's own contexts in between, the chain grows, but corrid does not walk it.
		lookups := 0
		ctx = t.Context()
		for i := range 1000 {
			ctx = counting{step(ctx, i), &lookups}
		}
		if lookups > 20*1000 {
			t.Errorf("%s: 1,000 steps made %d lookups", name, lookups)
		}
	}
}

func TestFieldsKeepTheirFirstPlaceAndLastValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	contexts, wants := []context.Context{t.Context()}, [][]slog.Attr{nil}
	for i := range 2000 {
		parent := max(0, i-random.IntN(3))
		field := slog.Int(fmt.Sprint(random.IntN(150)), i)
		want := slices.Clone(wants[parent])
		if at := slices.IndexFunc(want, func(a slog.Attr) bool { return a.Key == field.Key }); at >= 0 {
			want[at] = field
		} else {
			want = append(want, field)
		}
		contexts, wants = append(contexts, correlation.WithFields(contexts[parent], field)), append(wants, want)
	}
	for i, ctx := range contexts {
		if got := correlation.AppendAttrs(ctx, nil); !slices.EqualFunc(got, wants[i], slog.Attr.Equal) {
			t.Fatalf("context %d logs %v, want %v", i, got, wants[i])
		}
	}
}
