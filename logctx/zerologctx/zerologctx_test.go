package zerologctx_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/internal/hoptest"
	"github.com/corrid/corrid/logctx/zerologctx"
)

func TestTheKeyComesOnce(t *testing.T) {
	a, _ := correlation.WithID(t.Context(), "A")
	b, _ := correlation.WithID(t.Context(), "B")
	var out strings.Builder
	base := zerolog.New(&out)
	hooked := base.Hook(zerologctx.Hook(zerologctx.WithKey("rid")))
	for _, tc := range []struct {
		logger zerolog.Logger
		want   string
	}{
		{zerologctx.Logger(a, zerologctx.Logger(b, base)), `{"correlation_id":"A"}`},
		{zerologctx.Logger(a, hooked), `{"rid":"A"}`},
		{zerologctx.Logger(t.Context(), hooked), `{}`},
	} {
		out.Reset()
		if tc.logger.Log().Send(); strings.TrimSpace(out.String()) != tc.want {
			t.Errorf("logged %s, want %s", &out, tc.want)
		}
	}

	out.Reset()
	bound := zerologctx.Logger(a, base)
	if bound.Log().Ctx(b).Send(); out.String() != `{"correlation_id":"B"}`+"\n" {
		t.Errorf("with an event's own context, logged %s", &out)
	}
}

func TestTheCallersValueWinsExceptForTheID(t *testing.T) {
	ctx, _ := correlation.WithID(correlation.WithFields(t.Context(), slog.String("user", "admin")), "A")
	var out strings.Builder
	logger := zerologctx.Logger(ctx, zerolog.New(&out))
	withAnn := logger.With().Str("user", "ann").Logger()
	for want, event := range map[string]*zerolog.Event{
		`{"user":"ann","correlation_id":"A"}`:                           logger.Log().Str("user", "ann"),
		`{"user":"ann","n":1,"correlation_id":"A"}`:                     withAnn.Log().Int("n", 1),
		`{"user":{"n":1},"correlation_id":"A"}`:                         logger.Log().Dict("user", zerolog.Dict().Int("n", 1)),
		`{"in":{"user":"ann"},"correlation_id":"A","user":"admin"}`:     logger.Log().Dict("in", zerolog.Dict().Str("user", "ann")),
		`{"correlation_id":"A","user":"admin"}`:                         logger.Log().Str("correlation_id", "A"),
		`{"correlation_id":"mine","correlation_id":"A","user":"admin"}`: logger.Log().Str("correlation_id", "mine"),
	} {
		out.Reset()
		if event.Send(); out.String() != want+"\n" {
			t.Errorf("logged %s, want %s", &out, want)
		}
	}
}

func TestConformance(t *testing.T) {
	correlationtest.TestLogger(t, func(w io.Writer) func(context.Context) {
		logger := zerolog.New(w).Hook(zerologctx.Hook())
		return func(ctx context.Context) { logger.Info().Ctx(ctx).Send() }
	})
}

func TestHopRecords(t *testing.T) {
	log := hoptest.New()
	p, err := correlation.New(zerologctx.WithHopLog(zerolog.New(log).Sample(zerolog.RandomSampler(0)).Hook(zerologctx.Hook(zerologctx.WithKey("rid")))))
	if err != nil {
		t.Fatal(err)
	}
	ctx, _ := correlation.WithID(t.Context(), "A")
	_ = p.Run(ctx, "sweep", func(context.Context) error { return errors.New("failed") })
	log.Expect(t, "level", "error", "message", "job failed", "rid", "A", "correlation_id", "", "hop_kind", "job", "error", "failed")
}

func TestDebugForOneRequest(t *testing.T) {
	var out strings.Builder
	ctx, _ := correlation.WithID(t.Context(), "A")
	for _, ctx := range []context.Context{ctx, correlation.EnableDebug(ctx)} {
		logger := zerologctx.Logger(ctx, zerolog.New(&out).Level(zerolog.InfoLevel))
		logger.Debug().Send()
	}
	if out.String() != `{"level":"debug","correlation_id":"A"}`+"\n" {
		t.Errorf("logged %q", &out)
	}
}

func TestASpanAloneIsBoundButReplacesNoID(t *testing.T) {
	span := trace.ContextWithSpanContext(t.Context(), trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}}))
	a, _ := correlation.WithID(t.Context(), "A")
	var out strings.Builder
	base := zerolog.New(&out).Hook(zerologctx.Hook(zerologctx.WithTraceIDs()))
	for _, base := range []zerolog.Logger{base, zerologctx.Logger(a, base)} {
		logger := zerologctx.Logger(span, base)
		logger.Info().Send()
	}
	if !strings.Contains(out.String(), `"span_id":"0200000000000000"`) || !strings.Contains(out.String(), `"correlation_id":"A"`) {
		t.Errorf("logged %s", &out)
	}
}
