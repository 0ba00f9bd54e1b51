package correlation_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/idgen"
)

func TestNewNamesEveryWrongSetting(t *testing.T) {
	wrong := map[string]correlation.Option{
		"WithGenerator: the generator is nil":     correlation.WithGenerator(nil),
		"the generator is nil":                    correlation.WithGenerator(idgen.Func(nil)),
		"WithGeneratorTimeout: 0s":                correlation.WithGeneratorTimeout(0),
		`WithHeader: ""`:                          correlation.WithHeader(""),
		`WithHeader: the header "Content-Length"`: correlation.WithHeader("Content-Length"),
		`WithAliases: "a b"`:                      correlation.WithAliases("fine", "a b"),
		`WithAliases: the header "TraceParent"`:   correlation.WithAliases("TraceParent"),
		`WithFallbacks: the header "id-bin"`:      correlation.WithFallbacks("id-bin"),
		`WithExtraHeaders: the header "grpc-id"`:  correlation.WithExtraHeaders("grpc-id"),
		`WithBaggage: "a,b"`:                      correlation.WithBaggage("a,b"),
		`WithBaggage: ""`:                         correlation.WithBaggage(""),
		`WithBaggage: "hop_id"`:                   correlation.WithBaggage("hop_id"),
		`WithBaggage: "level"`:                    correlation.WithBaggage("level"),
		"ratio 1.5":                               correlation.WithTraceParticipation(1.5),
		"ratio -1":                                correlation.WithTraceParticipation(-1),
		"ratio NaN":                               correlation.WithTraceParticipation(math.NaN()),
		"WithObserver":                            correlation.WithObserver(nil),
	}
	var all []correlation.Option
	for _, opt := range wrong {
		all = append(all, opt)
	}
	_, together := correlation.New(all...)
	for want, opt := range wrong {
		if p, err := correlation.New(opt); p != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		if !strings.Contains(together.Error(), want) {
			t.Errorf("with all options wrong, the error lacks %q", want)
		}
	}
}

func TestNilAndZeroPropagatorsHaveTheDefaults(t *testing.T) {
	for _, p := range []*correlation.Propagator{nil, {}} {
		ctx := p.Ensure(t.Context())
		if got := injected(ctx, p)[p.IDHeader()]; len(got) != 26 || p.IDHeader() != "Correlation-Id" {
			t.Errorf("sent %s: %q", p.IDHeader(), got)
		}
	}
}

func TestARenamedHeaderReplacesTheDefault(t *testing.T) {
	p := newPropagator(t, mintsFresh, correlation.WithHeader("X-Id"), correlation.WithFallbacks("F"), correlation.WithExtraHeaders("F"))
	ctx, _ := p.Extract(t.Context(), carrier{"Correlation-Id": "other"})
	if got := injected(ctx, p); len(got) != 2 || got["X-Id"] != "fresh" {
		t.Errorf("sent %v", got)
	}
	if got, want := p.HeaderNames(), []string{"X-Id", "traceparent", "tracestate", "baggage", "Causation-Id", "F"}; !slices.Equal(got, want) {
		t.Errorf("HeaderNames() = %q, want %q", got, want)
	}
}
