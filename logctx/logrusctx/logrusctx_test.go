package logrusctx_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/internal/hoptest"
	"github.com/corrid/corrid/logctx/logrusctx"
)

func newLogger(w io.Writer, hooks ...logrus.Hook) *logrus.Logger {
	logger := logrus.New()
	logger.Out, logger.Formatter = w, &logrus.JSONFormatter{DisableTimestamp: true}
	for _, hook := range hooks {
		logger.AddHook(hook)
	}
	return logger
}

func TestTheHookConforms(t *testing.T) {
	correlationtest.TestLogger(t, func(w io.Writer) func(context.Context) {
		logger := newLogger(w, logrusctx.Hook())
		return func(ctx context.Context) { logger.WithContext(ctx).Info("") }
	})
}

func TestLoggerConforms(t *testing.T) {
	correlationtest.TestLogger(t, func(w io.Writer) func(context.Context) {
		logger := newLogger(w)
		return func(ctx context.Context) { logrusctx.Logger(ctx, logger).Info("") }
	})
}

func TestAnEntryHasOnlyOneRequestsKeys(t *testing.T) {
	a, _ := correlation.WithID(t.Context(), "A")
	b, _ := correlation.WithID(correlation.WithFields(t.Context(), slog.String("user", "b")), "B")
	var out strings.Builder
	plain, hooked := newLogger(&out), newLogger(&out, logrusctx.Hook(logrusctx.WithKey("rid")))
	for i, tc := range []struct {
		entry *logrus.Entry
		want  string
	}{
		{logrusctx.Logger(a, logrusctx.Logger(b, plain)), `"correlation_id":"A"`},
		{logrusctx.Logger(t.Context(), logrusctx.Logger(a, plain)), `"correlation_id":"A"`},
		{logrusctx.Logger(a, plain, logrusctx.WithKey("rid")), `"rid":"A"`},
		{logrusctx.Logger(b, hooked).WithContext(a), `"rid":"A"`},
		{hooked.WithField("rid", "mine").WithContext(a), `"rid":"A"`},
		{hooked.WithField("user", "ann").WithContext(b), `"rid":"B","user":"ann"`},
		{logrusctx.Logger(b, plain.WithField("user", "ann")), `"correlation_id":"B","user":"ann"`},
		{logrusctx.Logger(b, plain).WithField("user", "ann"), `"correlation_id":"B","user":"ann"`},
		{logrusctx.Logger(a, logrusctx.Logger(b, plain).WithField("user", "ann")), `"correlation_id":"A","user":"ann"`},
		{hooked.WithField("rid", "mine"), `"rid":"mine"`},
	} {
		out.Reset()
		tc.entry.Info("")
		got := strings.NewReplacer(`,"level":"info","msg":""`, "", `"level":"info","msg":"",`, "").Replace(out.String())
		if got != "{"+tc.want+"}\n" {
			t.Errorf("entry %d logged %s, want only %s", i, &out, tc.want)
		}
	}
}

func TestHopRecords(t *testing.T) {
	log := hoptest.New()
	p, err := correlation.New(logrusctx.WithHopLog(newLogger(log, logrusctx.Hook(logrusctx.WithKey("rid")))))
	if err != nil {
		t.Fatal(err)
	}
	ctx, _ := correlation.WithID(t.Context(), "A")
	_ = p.Run(ctx, "sweep", func(context.Context) error { return errors.New("failed") })
	log.Expect(t, "level", "error", "msg", "job failed", "rid", "A", "correlation_id", "", "hop_kind", "job", "error", "failed")
}

func TestASpanAloneIsBoundButReplacesNoID(t *testing.T) {
	span := trace.ContextWithSpanContext(t.Context(), trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}}))
	a, _ := correlation.WithID(t.Context(), "A")
	var out strings.Builder
	base := newLogger(&out, logrusctx.Hook(logrusctx.WithTraceIDs()))
	logrusctx.Logger(span, base).Info("")
	logrusctx.Logger(span, logrusctx.Logger(a, base)).Info("")
	if !strings.Contains(out.String(), `"span_id":"0200000000000000"`) || !strings.Contains(out.String(), `"correlation_id":"A"`) {
		t.Errorf("logged %s", &out)
	}
}
