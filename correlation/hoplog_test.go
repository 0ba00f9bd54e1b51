package correlation_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/hoptest"
	"github.com/corrid/corrid/logctx"
)

func succeed(context.Context) error { return nil }

func failWith(err error) func(context.Context) error {
	return func(context.Context) error { return err }
}

func TestRun(t *testing.T) {
	log := hoptest.New()
	p := newPropagator(t, mintsFresh, log.Option(), correlation.WithCausality())
	_ = p.Run(t.Context(), "sweep", succeed)
	log.Expect(t, "hop_kind", "job", "operation", "sweep", "correlation_id", "fresh", "level", "INFO", "error", "", "status", "")

	message, _ := p.Extract(t.Context(), carrier{"Correlation-Id": "A", "Causation-Id": "c"})
	declined := errors.New("declined")
	err := p.Run(message, "bill", func(ctx context.Context) error {
		_ = p.Run(ctx, "step", succeed)
		correlation.Annotate(ctx, slog.Int("cents", 5))
		return declined
	})
	hop := injected(message, p)["Causation-Id"]
	if step := log.Expect(t, "hop_kind", "job", "correlation_id", "A", "causation_id", hop, "cents", ""); step["hop_id"] == hop {
		t.Error("a nested job shares its parent's hop")
	}
	log.Expect(t, "hop_kind", "consumer", "correlation_id", "A", "hop_id", hop, "causation_id", "c", "level", "ERROR", "error", "declined", "cents", "5")
	if !errors.Is(err, declined) {
		t.Errorf("Run returned %v", err)
	}

	defer func() {
		if value := recover(); value != 42 || !strings.Contains(log.Expect(t, "level", "ERROR", "panic", "42")["stack"], "TestRun") {
			t.Errorf("recovered %v, or the stack is missing", value)
		}
	}()
	_ = p.Run(message, "bill", func(context.Context) error { panic(42) })
}

func TestRunWithoutAHopLogStillStartsAnID(t *testing.T) {
	var none *correlation.Propagator
	_ = none.Run(t.Context(), "job", func(ctx context.Context) error {
		correlation.Annotate(ctx, slog.Int("ignored", 1))
		if len(correlation.FromContext(ctx)) != 26 {
			t.Errorf("the job logs %s", logged(ctx))
		}
		return nil
	})
}

func TestARecordHasEachKeyOnceWhetherOrNotTheLoggerIsWrapped(t *testing.T) {
	log := hoptest.New()
	plain := slog.NewJSONHandler(log, nil)
	type foreign struct{ slog.Handler }
	ctx := correlation.WithFields(t.Context(), slog.String("operation", "mine"), slog.String("user", "u7"))
	for _, tc := range []struct {
		handler slog.Handler
		key     string
	}{
		{plain, "correlation_id"}, {logctx.NewHandler(plain), "correlation_id"}, {foreign{logctx.NewHandler(plain)}, "correlation_id"},
		{outsiders{plain}, "correlation_id"},
		{logctx.NewHandler(plain, logctx.WithKey("rid")), "rid"},
	} {
		p := newPropagator(t, mintsFresh, correlation.WithHopLog(slog.New(tc.handler)))
		_ = p.Run(ctx, "job", func(ctx context.Context) error {
			correlation.Annotate(ctx, slog.String("user", "other"))
			return nil
		})
		if got := log.Expect(t, tc.key, "fresh", "operation", "job", "user", "other"); len(got) != 8 {
			t.Errorf("logged %v", got)
		}
	}
}

// outsiders is a handler written on AppendAttrs.
type outsiders struct{ slog.Handler }

func (o outsiders) Handle(ctx context.Context, r slog.Record) error {
	r.AddAttrs(correlation.AppendAttrs(ctx, nil)...)
	return o.Handler.Handle(ctx, r)
}

func TestACallersBaggageCannotReplaceARecordsKeys(t *testing.T) {
	log := hoptest.New()
	p := newPropagator(t, correlation.WithBaggage("status", "tenant"), correlation.WithHopLog(slog.New(logctx.NewHandler(slog.NewJSONHandler(log, nil)))))
	_, call := p.BeginCall(t.Context(), carrier{"baggage": "status=gold,tenant=acme"}, correlation.CallInfo{})
	call.End(correlation.Outcome{Status: 500})
	log.Expect(t, "status", "500", "tenant", "acme")
}

func TestAnnotateIsSafeAndBounded(t *testing.T) {
	log := hoptest.New()
	var late sync.WaitGroup
	defer late.Wait()
	_ = newPropagator(t, log.Option()).Run(t.Context(), "job", func(ctx context.Context) error {
		for i := range 100 {
			correlation.Annotate(ctx, slog.Int(fmt.Sprint("k", i), i))
			late.Add(1)
			go func() {
				defer late.Done()
				correlation.Annotate(ctx, slog.Int("k0", 0))
			}()
		}
		return nil
	})
	log.Expect(t, "k0", "0", "k63", "63", "k64", "")
}

func TestAFilterLeavesOutHealthChecks(t *testing.T) {
	log := hoptest.New()
	p := newPropagator(t, log.Option(), correlation.WithHopFilter(func(h correlation.HopSummary) bool {
		return h.Operation != "health" || h.Level > slog.LevelInfo
	}))
	_ = p.Run(t.Context(), "health", succeed)
	_ = p.Run(t.Context(), "health", failWith(errors.New("down")))
	log.Expect(t, "error", "down")
	log.ExpectNone(t)
}

func TestErrorTextsLoseSecretsAndStayText(t *testing.T) {
	log := hoptest.New()
	p := newPropagator(t, log.Option())
	for text, want := range map[string]string{
		`Get "https://u:pw@host/a?token=1&b=2": EOF`: `Get "https://REDACTED@host/a?token=REDACTED&b=REDACTED": EOF`,
		"invalid token: expired":                     "invalid token: expired",
		"a\nb\x1b[2J\xff\u202e é":                    `a\nb\x1b[2J\xff\u202e é`,
	} {
		_ = p.Run(t.Context(), "job", failWith(errors.New(text)))
		log.Expect(t, "error", want)
	}

	long := strings.Repeat("é\x00", 1<<20)
	_ = p.Run(t.Context(), long, failWith(errors.New(long)))
	got := log.Expect(t)
	if len(got["operation"]) > 256 || len(got["error"]) > 2048 || strings.ContainsRune(got["error"], utf8.RuneError) {
		t.Errorf("logged %d and %d bytes", len(got["operation"]), len(got["error"]))
	}
	_ = p.Run(t.Context(), "job", failWith((*url.Error)(nil)))
	log.Expect(t, "error", "<nil>")
}

type panicking struct{ slog.Handler }

func (panicking) Handle(context.Context, slog.Record) error { panic("the logger is broken") }

func TestALoggerThatPanicsFailsNothing(t *testing.T) {
	p := newPropagator(t, correlation.WithHopLog(slog.New(panicking{slog.NewJSONHandler(nil, nil)})))
	if err := p.Run(t.Context(), "job", succeed); err != nil {
		t.Error(err)
	}
}

func TestDebugTravelsOnlyBetweenServicesThatOptIn(t *testing.T) {
	p, ctx := newPropagator(t, correlation.WithDebugHeader()), withID(t.Context(), t, "A")
	sent := injected(correlation.Detach(correlation.EnableDebug(ctx)), p)
	if !maps.Equal(sent, carrier{"Correlation-Id": "A", "Correlation-Debug": "1"}) || correlation.DebugEnabled(ctx) {
		t.Errorf("sent %v, or the parent changed", sent)
	}
	opted, _ := p.Extract(t.Context(), sent)
	other, _ := newPropagator(t).Extract(t.Context(), sent)
	next, _ := p.Extract(opted, carrier{})
	if !correlation.DebugEnabled(opted) || correlation.DebugEnabled(other) || correlation.DebugEnabled(next) || len(injected(opted, nil)) != 1 {
		t.Error("want debug for that message alone, and only with the option")
	}
}
