package logctx_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx"
)

func TestAFieldIsLoggedAsItIsNow(t *testing.T) {
	var out strings.Builder
	base := slog.New(logctx.NewHandler(attrsOnly(&out)))
	state := &struct{ N int }{}
	for _, field := range []slog.Attr{slog.Any("state", state), slog.Group("in", "state", state)} {
		ctx := correlation.WithFields(withID(t, "A"), field)
		for i, logger := range []*slog.Logger{base, base.WithGroup("g")} {
			for _, args := range [][]any{nil, {"a", 1, "b", 2, "c", 3, "d", 4, "e", 5, "f", 6}} {
				state.N = 1
				logger.InfoContext(ctx, "", args...)
				out.Reset()
				state.N = 2
				if logger.InfoContext(ctx, "", args...); !strings.Contains(out.String(), "{N:2}") {
					t.Errorf("logger %d logged %s", i, &out)
				}
			}
		}
	}
}

// onlyFor enables records by their context.
type onlyFor struct {
	slog.Handler
	id string
}

func (o onlyFor) Enabled(ctx context.Context, _ slog.Level) bool {
	return correlation.FromContext(ctx) == o.id
}

func TestABoundLoggerGivesItsContextToEnabled(t *testing.T) {
	var out strings.Builder
	base := slog.New(onlyFor{attrsOnly(&out), "A"})
	logctx.Logger(withID(t, "A"), base).Info("")
	logctx.Logger(withID(t, "B"), base).Info("")
	if out.String() != "correlation_id=A\n" {
		t.Errorf("logged %q", &out)
	}
}

func TestWithTraceIDs(t *testing.T) {
	const inbound = "4bf92f3577b34da6a3ce929d0e0e4736"
	forwarded, _ := new(correlation.Propagator).BeginCall(t.Context(),
		correlation.MapCarrier{"traceparent": "00-" + inbound + "-00f067aa0ba902b7-01"}, correlation.CallInfo{})
	local := "trace_id=" + trace.TraceID{15: 1}.String()
	first := withSpan(withID(t, "A"), 1)
	second := trace.ContextWithSpanContext(first, trace.SpanContextFromContext(first).WithSpanID(trace.SpanID{2}))

	var out strings.Builder
	logger := slog.New(logctx.NewHandler(attrsOnly(&out), logctx.WithTraceIDs())).WithGroup("g")
	for _, tc := range []struct {
		ctx  context.Context
		want string
	}{
		{forwarded, "correlation_id=" + inbound + " trace_id=" + inbound + " span_id=00f067aa0ba902b7"},
		{first, "correlation_id=A " + local + " span_id=0100000000000000"},
		{second, "correlation_id=A " + local + " span_id=0200000000000000"},
		{withSpan(t.Context(), 1), local + " span_id=0100000000000000"},
		{withID(t, "A"), "correlation_id=A"},
	} {
		out.Reset()
		logger.InfoContext(tc.ctx, "")
		logctx.Logger(tc.ctx, logger).Info("")
		if want := strings.Repeat(tc.want+"\n", 2); out.String() != want {
			t.Errorf("logged %q, want %q", &out, want)
		}
	}
}

func TestDebugForOneRequest(t *testing.T) {
	var out strings.Builder
	logger, debug := slog.New(logctx.NewHandler(attrsOnly(&out))), correlation.EnableDebug(withID(t, "A"))
	logger.DebugContext(debug, "")
	logctx.Logger(debug, logger).Debug("")
	logctx.Logger(debug, logger).DebugContext(t.Context(), "")
	logctx.Logger(debug, logger).DebugContext(withID(t, "B"), "")
	logger.Log(debug, slog.LevelDebug-4, "")
	logger.DebugContext(withID(t, "B"), "")
	if out.String() != strings.Repeat("correlation_id=A\n", 3) {
		t.Errorf("logged %q", &out)
	}
}
