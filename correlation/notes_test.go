package correlation_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/hoptest"
)

func TestSetErrorAndSetOperation(t *testing.T) {
	log := hoptest.New()
	p := newPropagator(t, log.Option())
	for status, level := range map[int]string{402: "INFO", 500: "ERROR"} {
		ctx, call := p.BeginCall(t.Context(), carrier{}, correlation.CallInfo{Method: "GET", Target: "/orders/7"})
		correlation.SetError(ctx, errors.New("replaced"))
		correlation.SetError(ctx, errors.New("declined"))
		correlation.SetError(ctx, nil)
		correlation.SetOperation(ctx, "GetOrder")
		call.End(correlation.Outcome{Status: status, Operation: "GET /orders/{id}"})
		log.Expect(t, "level", level, "error", "declined", "operation", "GetOrder")
		correlation.SetError(ctx, errors.New("too late"))
	}
	correlation.SetError(t.Context(), errors.New("in no hop"))
	log.ExpectNone(t)
}

func TestWithHopLevelRunsBeforeTheFilter(t *testing.T) {
	log := hoptest.New()
	var seen correlation.HopSummary
	p := newPropagator(t, mintsFresh, log.Option(),
		correlation.WithHopFilter(func(h correlation.HopSummary) bool { seen = h; return h.Level > slog.LevelInfo }),
		correlation.WithHopLevel(func(h correlation.HopSummary) slog.Level {
			if h.Status == 429 {
				return slog.LevelWarn
			}
			return h.Level
		}))
	for _, status := range []int{200, 429} {
		p.BeginOutbound(p.Start(t.Context()), "GET /", "stock:80").End(correlation.Outcome{Status: status})
	}
	log.Expect(t, "level", "WARN", "status", "429")
	if log.ExpectNone(t); seen.ID != "fresh" || seen.Peer != "stock:80" || seen.Kind != correlation.HopClient {
		t.Errorf("the filter saw %+v", seen)
	}
}

func TestEveryRunHasAHopAndTheRightParent(t *testing.T) {
	log := hoptest.New()
	p := newPropagator(t, log.Option(), correlation.WithCausality())
	request, call := p.BeginCall(t.Context(), carrier{}, correlation.CallInfo{})
	call.End(correlation.Outcome{Status: 202})
	parent := log.Expect(t)["hop_id"]
	named, _ := correlation.WithID(t.Context(), "order-1")
	renamed, _ := correlation.WithID(request, "order-2")

	hops := map[string]bool{"": true, parent: true}
	for _, tc := range []struct {
		ctx    context.Context
		parent string
	}{
		{t.Context(), ""}, {named, ""}, {named, ""}, {correlation.Start(t.Context()), ""}, {p.Start(request), ""},
		{renamed, parent}, {correlation.Detach(request), parent},
	} {
		_ = p.Run(tc.ctx, "job", succeed)
		hop := log.Expect(t, "hop_kind", "job", "causation_id", tc.parent)["hop_id"]
		if hops[hop] {
			t.Errorf("the hop of %v is %q", tc.ctx, hop)
		}
		hops[hop] = true
	}
}

func TestSecretsInAPathOrAnAnnotationAreRedacted(t *testing.T) {
	log := hoptest.New()
	secret := "xJ3kQ9vLm2" + "Zp8RtY5wNb7CdF"
	ctx, call := newPropagator(t, log.Option()).BeginCall(t.Context(), carrier{}, correlation.CallInfo{Method: "POST", Target: "/hooks/" + secret + "?key=" + secret})
	correlation.Annotate(ctx, slog.String("api_key", secret), slog.String("stripe_key", secret), slog.Group("db", slog.String("url", "postgres://shop:"+secret+"@db/shop")))
	call.End(correlation.Outcome{Status: 500, Err: errors.New(`bad reply {"password":"` + secret + `"}` + strings.Repeat(" and more", 1<<20))})
	for key, value := range log.Expect(t, "operation", "POST /hooks/REDACTED") {
		if strings.Contains(value, secret) || len(value) > 4096 {
			t.Errorf("%s is %.200s", key, value)
		}
	}
}

func TestAnAnnotationIsRedactedAsALoggerWouldShowIt(t *testing.T) {
	type login struct{ Password string }
	type config struct{ DB *login }
	type tagged struct {
		P string `json:"password"`
	}
	log, secret := hoptest.New(), "hunter"+"2"
	for _, value := range []any{config{&login{secret}}, tagged{secret}, []byte("password=" + secret), errors.New("password=" + secret)} {
		_ = newPropagator(t, log.Option()).Run(t.Context(), "job", func(ctx context.Context) error {
			correlation.Annotate(ctx, slog.Any("value", value), slog.Any("sizes", []int{1, 2}))
			return nil
		})
		if got := log.Expect(t, "sizes", "[1 2]")["value"]; strings.Contains(got, secret) || !strings.Contains(got, "REDACTED") {
			t.Errorf("a %T was logged as %s", value, got)
		}
	}
}

func TestASecretInAJoinedErrorHidesNoOtherError(t *testing.T) {
	log := hoptest.New()
	_ = newPropagator(t, log.Option()).Run(t.Context(), "job", failWith(errors.Join(errors.New("Cookie: a=1"), errors.New("no stock"))))
	log.Expect(t, "error", "Cookie: REDACTED; no stock")
}

func TestCallsWithNoIDAreLoggedOnceAMinute(t *testing.T) {
	log := hoptest.New()
	p := newPropagator(t, log.Option())
	for range 100 {
		p.BeginOutbound(t.Context(), "GET /", "stock").End(correlation.Outcome{Status: 200})
	}
	if got := log.Expect(t, "level", "WARN", "count", "1"); got["caller"] == "" {
		t.Errorf("the record names no caller: %v", got)
	}
	log.ExpectNone(t)
}
