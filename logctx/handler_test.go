package logctx_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"log/slog"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/slogtest"

	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/hoptest"
	"github.com/corrid/corrid/logctx"
)

func withID(t *testing.T, id string) context.Context {
	t.Helper()
	ctx, err := correlation.WithID(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	return ctx
}

func withSpan(ctx context.Context, id byte) context.Context {
	return trace.ContextWithSpanContext(ctx, trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{15: id}, SpanID: trace.SpanID{1}}))
}

// attrsOnly is a text handler that writes nothing but attributes.
func attrsOnly(w io.Writer) slog.Handler {
	return slog.NewTextHandler(w, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey || a.Key == slog.LevelKey || a.Key == slog.MessageKey {
			return slog.Attr{}
		}
		return a
	}})
}

// foreign hides a handler's type, as another library's wrapper does.
type foreign struct{ slog.Handler }

func TestSlogtest(t *testing.T) {
	for name, ctx := range map[string]context.Context{"without an ID": t.Context(), "with an ID": withID(t, "A")} {
		t.Run(name, func(t *testing.T) {
			var out bytes.Buffer
			slogtest.Run(t, func(*testing.T) slog.Handler {
				out.Reset()
				return logctx.Logger(ctx, slog.New(logctx.NewHandler(slog.NewJSONHandler(&out, nil)))).Handler()
			}, func(t *testing.T) (record map[string]any) {
				if err := json.Unmarshal(out.Bytes(), &record); err != nil {
					t.Fatal(err)
				}
				if id, _ := record["correlation_id"].(string); id != correlation.FromContext(ctx) {
					t.Errorf("the record is %s", &out)
				}
				return record
			})
		})
	}
}

func TestKeysComeOnceAtTheTopLevel(t *testing.T) {
	a, none := withID(t, "A"), t.Context()
	fields := correlation.WithFields(a, slog.Int("n", 1))
	const id = "correlation_id"
	for _, tc := range []struct {
		want string
		log  func(*slog.Logger)
	}{
		{"a=1 correlation_id=A", func(l *slog.Logger) { l.With("a", 1).InfoContext(a, "") }},
		{"a=1 g.b=2 g.h.c=3 correlation_id=A", func(l *slog.Logger) {
			l.With("a", 1).WithGroup("g").With("b", 2).WithGroup("h").InfoContext(a, "", "c", 3)
		}},
		{"x=1 correlation_id=A", func(l *slog.Logger) { l.InfoContext(a, "", id, "mine", "x", 1) }},
		{"x=1 correlation_id=A", func(l *slog.Logger) { l.InfoContext(a, "", slog.Group("", id, "mine", "x", 1)) }},
		{"x=1 correlation_id=A", func(l *slog.Logger) { l.With(id, "mine", "x", 1).InfoContext(a, "") }},
		{"correlation_id=A", func(l *slog.Logger) { l.WithGroup("g").With(id, "mine").InfoContext(a, "", id, "mine") }},
		{"up.correlation_id=B correlation_id=A", func(l *slog.Logger) { l.InfoContext(a, "", slog.Group("up", id, "B")) }},
		{"correlation_id=mine", func(l *slog.Logger) { l.With(id, "mine").InfoContext(none, "") }},
		{"n=2 correlation_id=A", func(l *slog.Logger) { l.InfoContext(fields, "", "n", 2) }},
		{"n=2 correlation_id=A", func(l *slog.Logger) { l.With("n", 2).InfoContext(fields, "") }},
		{"n=2 correlation_id=A", func(l *slog.Logger) { logctx.Logger(fields, l).Info("", slog.Group("", "n", 2)) }},
		{"n.x=2 correlation_id=A", func(l *slog.Logger) { l.WithGroup("n").InfoContext(fields, "", "x", 2) }},
		{"correlation_id=A n=1", func(l *slog.Logger) { l.WithGroup("n").InfoContext(fields, "") }},
		{"correlation_id_.x=2 correlation_id=A", func(l *slog.Logger) { l.WithGroup(id).InfoContext(a, "", "x", 2) }},
		{"n=2 correlation_id=A", func(l *slog.Logger) {
			slog.New(logctx.NewHandler(foreign{l.Handler()})).With("n", 2).InfoContext(fields, "")
		}},
		{"g.n=2 correlation_id=A n=1", func(l *slog.Logger) { l.WithGroup("g").InfoContext(fields, "", "n", 2) }},
		{"a=1 b=2 c=3 d=4 e=5 correlation_id=A", func(l *slog.Logger) { l.InfoContext(a, "", "a", 1, "b", 2, "c", 3, "d", 4, "e", 5) }},
		{"scope=s", func(l *slog.Logger) { l.InfoContext(correlation.WithScope(none, "s"), "") }},
		{"", func(l *slog.Logger) { l.InfoContext(withSpan(none, 1), "") }},
		{"", func(l *slog.Logger) { l.DebugContext(a, "") }},
		{"correlation_id=A", func(l *slog.Logger) { slog.New(logctx.NewHandler(l.Handler())).InfoContext(a, "") }},
		{"correlation_id=A", func(l *slog.Logger) { slog.New(logctx.NewHandler(foreign{l.Handler()})).InfoContext(a, "") }},
		{"g.x=1 correlation_id=A", func(l *slog.Logger) {
			slog.New(logctx.NewHandler(foreign{l.Handler()})).WithGroup("g").InfoContext(a, "", "x", 1)
		}},
		{"rid=A", func(l *slog.Logger) {
			logctx.Logger(a, slog.New(logctx.NewHandler(l.Handler(), logctx.WithKey("rid")))).Info("")
		}},
		{"g.x=1 correlation_id=A", func(l *slog.Logger) { logctx.Logger(a, l.WithGroup("g")).Info("", "x", 1) }},
		{"correlation_id=A", func(l *slog.Logger) { logctx.Logger(a, logctx.Logger(withID(t, "B"), l)).Info("") }},
		{"correlation_id=A", func(l *slog.Logger) { logctx.Logger(withID(t, "B"), l).InfoContext(a, "") }},
		{"scope=s correlation_id=A", func(l *slog.Logger) { logctx.Logger(a, l).InfoContext(correlation.WithScope(none, "s"), "") }},
		{"correlation_id=A", func(l *slog.Logger) {
			logctx.Logger(a, slog.New(foreign{logctx.Logger(withID(t, "B"), l).Handler()})).Info("")
		}},
		{"list=[1] g.x=1 correlation_id=A", func(l *slog.Logger) {
			list := []int{1}
			l = l.With("list", list).WithGroup("g")
			list[0] = 2
			l.InfoContext(a, "", "x", 1)
		}},
		{"g.list=[1] correlation_id=A", func(l *slog.Logger) {
			list := []int{1}
			l = l.WithGroup("g").With("list", list)
			list[0] = 2
			l.InfoContext(a, "")
		}},
		{`correlation_ids="[A B]"`, func(l *slog.Logger) { l.Info("", logctx.Batch(a, none, withID(t, "B"), a)) }},
	} {
		var out strings.Builder
		if tc.log(slog.New(logctx.NewHandler(attrsOnly(&out)))); strings.TrimSpace(out.String()) != tc.want {
			t.Errorf("logged %q, want %q", &out, tc.want)
		}
	}
}

func TestTraceIDFollowsTheSpanAndIsLeftOutIfItIsTheID(t *testing.T) {
	var out strings.Builder
	logger := slog.New(logctx.NewHandler(attrsOnly(&out))).WithGroup("g")
	id, other := trace.TraceID{15: 1}.String(), trace.TraceID{15: 2}.String()
	ctx := correlation.WithFields(withID(t, id), slog.Any("list", []int{1}))
	for _, span := range []byte{1, 2, 1} {
		logger.InfoContext(withSpan(ctx, span), "")
	}
	want := fmt.Sprintf("correlation_id=%[1]s list=[1]\ncorrelation_id=%[1]s trace_id=%[2]s list=[1]\ncorrelation_id=%[1]s list=[1]\n", id, other)
	if out.String() != want {
		t.Errorf("logged\n%swant\n%s", &out, want)
	}
}

func TestConcurrentRequestsAndLoggersNeverMix(t *testing.T) {
	var out strings.Builder
	base := slog.New(logctx.NewHandler(attrsOnly(&out))).WithGroup("g")
	const requests, loggers = 8, 8
	var wg sync.WaitGroup
	for i := range requests {
		ctx := withID(t, fmt.Sprint("r", i))
		for j := range loggers {
			wg.Add(1)
			go func() {
				defer wg.Done()
				logger := base.With("logger", j)
				logger.InfoContext(ctx, "", "request", i, "again", j)
				logger.InfoContext(ctx, "", "request", i, "again", j)
			}()
		}
	}
	wg.Wait()
	for n := range requests * loggers {
		line := fmt.Sprintf("g.logger=%[2]d g.request=%[1]d g.again=%[2]d correlation_id=r%[1]d\n", n/loggers, n%loggers)
		if got := strings.Count(out.String(), line); got != 2 {
			t.Errorf("%q was logged %d times, want 2", line, got)
		}
	}
}

func TestWrappingTheBuiltInDefaultHandler(t *testing.T) {
	builtin, out := slog.Default(), captureBuiltin(t, 0)
	logAll := func() string {
		out.Reset()
		slog.Default().With("a", "b c").WithGroup("g").Warn("two words", "n", 1)
		slog.Debug("hidden")
		return out.String()
	}
	want := logAll()

	out.Reset()
	logctx.Logger(withID(t, "A"), slog.With("a", 1)).Info("kept")
	slog.SetDefault(logctx.Logger(withID(t, "A"), nil))
	slog.Info("bound")
	if want := "INFO kept a=1 correlation_id=A\nINFO bound correlation_id=A\n"; out.String() != want {
		t.Errorf("logged %q, want %q", out, want)
	}
	slog.SetDefault(builtin)
	log.SetOutput(out)

	slog.SetDefault(slog.New(logctx.NewHandler(slog.Default().Handler())))
	if got := logAll(); got != want {
		t.Errorf("logged %q, want the built-in format, %q", got, want)
	}
	out.Reset()
	slog.InfoContext(withID(t, "A"), "paid")
	log.Print("plain")
	if want := "INFO paid correlation_id=A\nINFO plain\n"; out.String() != want {
		t.Errorf("logged %q, want %q", out, want)
	}
}

func TestTheBuiltInHandlerKeepsItsAttributesAndFlags(t *testing.T) {
	out := captureBuiltin(t, log.Lshortfile)
	slog.SetDefault(slog.Default().With("service", "shop"))
	for range 2 {
		if err := corrid.Setup(nil); err != nil {
			t.Fatal(err)
		}
	}
	slog.InfoContext(withID(t, "A"), "paid")
	if !regexp.MustCompile(`^handler_test.go:\d+: INFO paid service=shop correlation_id=A\n$`).MatchString(out.String()) {
		t.Errorf("logged %q", out)
	}
}

func captureBuiltin(t *testing.T, flags int) *strings.Builder {
	hoptest.UndoSetup(t)
	out := new(strings.Builder)
	log.SetOutput(out)
	log.SetFlags(flags)
	return out
}
