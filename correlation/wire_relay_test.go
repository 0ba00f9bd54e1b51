package correlation_test

import (
	"context"
	"maps"
	"strings"
	"testing"

	"github.com/corrid/corrid/correlation"
)

const (
	strangersTrace  = "0af7651916cd43dd8448eb211c80319c"
	strangersParent = "00-" + strangersTrace + "-b7ad6b7169203331-01"
)

func TestARelayedMessageKeepsItsIdentity(t *testing.T) {
	relay := withSpan(withID(t.Context(), t, "relay"))
	for _, p := range []*correlation.Propagator{newPropagator(t, correlation.WithCausality()), newPropagator(t, correlation.WithCommonHeaders())} {
		for _, tc := range []struct {
			row carrier
			id  string
		}{
			{carrier{"traceparent": strangersParent, "tracestate": "a=1"}, strangersTrace},
			{carrier{"traceparent": strangersParent, "X-Request-Id": "r-1"}, strangersTrace},
			{carrier{"b3": strangersTrace + "-b7ad6b7169203331-0"}, strangersTrace},
			{carrier{"X-B3-TraceId": strangersTrace}, strangersTrace},
			{carrier{"MT-Activity-Id": strangersParent}, strangersTrace},
			{carrier{"x-request-id": "r-1"}, "r-1"},
			{carrier{"X-Request-Id": "r-1", "traceparent": spanParent}, "r-1"}, // the relay's tracer came first
			{carrier{"traceparent": spanParent}, "relay"},
			{carrier{"traceparent": "00-broken", "b3": "0", "X-Request-Id": "null"}, "relay"},
		} {
			want, got := maps.Clone(tc.row), maps.Clone(tc.row)
			if want["Correlation-Id"] = tc.id; tc.id == "relay" {
				p.Inject(relay, want)
			}
			if p.InjectIfAbsent(relay, got); !maps.Equal(got, want) {
				t.Errorf("%v was sent as %v, want %v", tc.row, got, want)
			}
		}
	}
}

func TestARelayOverwritesNoHeaderOfAStranger(t *testing.T) {
	got := carrier{"traceparent": strangersParent, "X-Request-Id": "r-1"}
	newPropagator(t, correlation.WithExtraHeaders("X-Request-Id")).InjectIfAbsent(withID(t.Context(), t, "relay"), got)
	if got["X-Request-Id"] != "r-1" {
		t.Errorf("sent %v", got)
	}
}

func TestARetryWithCopiedHeadersIsNoStranger(t *testing.T) {
	p, retry := newPropagator(t), carrier{"traceparent": strangersParent, "X-Request-Id": "r-1"}
	ctx, _ := p.Extract(t.Context(), retry)
	if p.InjectIfAbsent(withID(ctx, t, "order-1"), retry); retry["Correlation-Id"] != "order-1" {
		t.Errorf("sent %v", retry)
	}
}

func TestB3SaysNotToSample(t *testing.T) {
	p := newPropagator(t, correlation.WithCommonHeaders(), correlation.WithTraceParticipation(1),
		correlation.WithObserver(func(_ context.Context, e correlation.Event) {
			if e.Reason != "" {
				t.Errorf("a valid header was refused: %+v", e)
			}
		}))
	for _, tc := range []struct{ name, value, flags string }{
		{"b3", "0", "-00"}, {"b3", "1", "-01"}, {"b3", "d", "-01"}, {"X-B3-Sampled", "0", "-00"},
		{"b3", strangersTrace + "-b7ad6b7169203331-0", "-00"}, {"b3", strangersTrace + "-b7ad6b7169203331", "-01"},
	} {
		ctx, _ := p.BeginCall(t.Context(), carrier{tc.name: tc.value}, correlation.CallInfo{})
		if got := injected(ctx, p); !strings.HasSuffix(got["traceparent"], tc.flags) || got[tc.name] != "" {
			t.Errorf("%s: %s led to %v, want the flags %s", tc.name, tc.value, got, tc.flags)
		}
	}
}

func TestEnvoysRequestIDGoesOnUntouched(t *testing.T) {
	const sampled = "fceb3265-4be8-95f0-b410-e4b5ccc39dd4" // the 9 is Envoy's decision
	p, mesh := newPropagator(t, mintsFresh, correlation.WithB3Forwarding()), carrier{"Correlation-Id": "A", "X-Request-Id": sampled, "b3": "0"}
	ctx, _ := p.BeginCall(t.Context(), mesh, correlation.CallInfo{})
	if got := injected(ctx, p); !maps.Equal(got, mesh) {
		t.Errorf("sent %v, want %v", got, mesh)
	}
	own := carrier{"X-Request-Id": "own"}
	if p.Inject(ctx, own); own["X-Request-Id"] != "own" {
		t.Errorf("a call's own header became %v", own)
	}
	ctx, _ = p.BeginCall(t.Context(), mesh, correlation.CallInfo{Untrusted: true})
	if got := injected(ctx, p); len(got) != 1 || len(mesh) != 0 {
		t.Errorf("of an untrusted caller's headers, %v stayed and %v were sent", mesh, got)
	}
}
