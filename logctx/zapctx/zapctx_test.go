package zapctx_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"go.uber.org/zap/zaptest"
	"go.uber.org/zap/zaptest/observer"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/internal/hoptest"
	"github.com/corrid/corrid/logctx/zapctx"
)

func fieldsOnly(w io.Writer) zapcore.Core {
	return zapcore.NewCore(zapcore.NewJSONEncoder(zapcore.EncoderConfig{}), zapcore.AddSync(w), zap.InfoLevel)
}

func withID(id string) context.Context {
	ctx, _ := correlation.WithID(context.Background(), id)
	return ctx
}

func TestKeysComeOnceAtTheTopLevel(t *testing.T) {
	a, mine, x := withID("A"), zap.String("correlation_id", "mine"), zap.Int("x", 1)
	admin, ann := correlation.WithFields(a, slog.String("user", "admin")), zap.String("user", "ann")
	for _, tc := range []struct {
		want string
		log  func(zapcore.Core)
	}{
		{`{"correlation_id":"A","x":1}`, func(c zapcore.Core) { zapctx.Logger(a, zap.New(c)).Info("", mine, x, mine) }},
		{`{"correlation_id":"A","x":1}`, func(c zapcore.Core) { zapctx.Logger(a, zap.New(c)).With(mine, x).Info("") }},
		{`{"correlation_id":"A","x":1}`, func(c zapcore.Core) { zapctx.Logger(a, zapctx.Logger(withID("B"), zap.New(c)).With(x)).Info("") }},
		{`{"correlation_id":"A","x":1}`, func(c zapcore.Core) { zapctx.Logger(a, zap.New(c)).Sugar().Infow("", "correlation_id", "mine", "x", 1) }},
		{`{"correlation_id":"A","n":{"x":1}}`, func(c zapcore.Core) { zapctx.Logger(a, zap.New(c)).With(zap.Namespace("n")).Info("", x, mine) }},
		{`{"correlation_id":"A","n":{"x":1}}`, func(c zapcore.Core) {
			zapctx.Logger(a, zap.New(zapctx.NewCore(c)).With(mine, zap.Namespace("n"))).Info("", x)
		}},
		{`{"scope":"s","n":{"scope":"own"}}`, func(c zapcore.Core) {
			zapctx.Logger(correlation.WithScope(t.Context(), "s"), zap.New(c)).Info("", zap.Namespace("n"), zap.String("scope", "own"))
		}},
		{`{"rid":"A"}`, func(c zapcore.Core) { zapctx.Logger(a, zap.New(zapctx.NewCore(c, zapctx.WithKey("rid")))).Info("") }},
		{`{"correlation_id":"mine"}`, func(c zapcore.Core) { zapctx.Logger(t.Context(), zap.New(zapctx.NewCore(c))).Info("", mine) }},
		{`{"correlation_id":"A","x":1}`, func(c zapcore.Core) {
			zapctx.Logger(a, zapctx.Logger(withID("B"), zap.New(c)).WithLazy(x)).Info("", mine)
		}},
		{`{"rid":"A","n":{"x":1}}` + "\n" + `{"n":{"correlation_id":"A","x":1}}`, func(c zapcore.Core) {
			tee := zapcore.NewTee(zapctx.NewCore(c, zapctx.WithKey("rid")), c)
			zapctx.Logger(a, zap.New(tee).With(zap.Namespace("n"))).Info("", x)
		}},
		{`{"correlation_id":"A","x":1,"user":"ann"}`, func(c zapcore.Core) { zapctx.Logger(admin, zap.New(c)).With(x).Info("", ann) }},
		{`{"correlation_id":"A","user":"ann"}`, func(c zapcore.Core) { zapctx.Logger(admin, zap.New(c)).With(ann).Info("") }},
		{`{"correlation_id":"A","user":"ann"}`, func(c zapcore.Core) { zapctx.Logger(admin, zap.New(zapctx.NewCore(c)).With(ann)).Info("") }},
		{`{"correlation_id":"A","user":"ann"}`, func(c zapcore.Core) {
			zapctx.Logger(admin, zap.New(zapcore.NewSamplerWithOptions(c, time.Hour, 1, 0))).Info("", ann)
		}},
		{`{"correlation_id":"A","user":{"x":1}}`, func(c zapcore.Core) { zapctx.Logger(admin, zap.New(c)).With(zap.Namespace("user")).Info("", x) }},
		{`{"correlation_id":"A","correlation_id_":{"x":1}}`, func(c zapcore.Core) { zapctx.Logger(a, zap.New(c)).Info("", zap.Namespace("correlation_id"), x) }},
		// The limit that Logger's documentation states.
		{`{"n":{"correlation_id":"A"}}`, func(c zapcore.Core) { zapctx.Logger(a, zap.New(c).With(zap.Namespace("n"))).Info("") }},
	} {
		var out strings.Builder
		if tc.log(fieldsOnly(&out)); strings.TrimSpace(out.String()) != tc.want {
			t.Errorf("logged %s, want %s", &out, tc.want)
		}
	}
}

func TestSamplingTeesAndCallersStillWork(t *testing.T) {
	sampled, sampledLogs := observer.New(zap.InfoLevel)
	errorsOnly, errorLogs := observer.New(zap.ErrorLevel)
	tee := zapcore.NewTee(zapcore.NewSamplerWithOptions(sampled, time.Hour, 2, 0), errorsOnly)
	logger := zapctx.Logger(withID("A"), zap.New(tee, zap.AddCaller()))
	for range 5 {
		logger.Info("same")
	}
	logger.Debug("hidden")
	logger.Error("failed")
	if sampledLogs.Len() != 3 || errorLogs.Len() != 1 || logger.Level() != zap.InfoLevel {
		t.Fatalf("the cores got %d and %d records, want 3 and 1", sampledLogs.Len(), errorLogs.Len())
	}
	if got := errorLogs.All()[0]; !strings.HasSuffix(got.Caller.File, "zapctx_test.go") || got.ContextMap()["correlation_id"] != "A" {
		t.Errorf("logged %+v", got)
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	var report zaptest.Buffer
	zapctx.Logger(withID("A"), zap.New(fieldsOnly(&zaptest.FailWriter{}), zap.ErrorOutput(&report))).Info("")
	if !strings.Contains(report.String(), "failed") {
		t.Errorf("reported %q", report.String())
	}
}

func TestConformance(t *testing.T) {
	correlationtest.TestLogger(t, func(w io.Writer) func(context.Context) {
		logger := zap.New(fieldsOnly(w))
		return func(ctx context.Context) { zapctx.Logger(ctx, logger).Info("") }
	})
}

func TestHopRecords(t *testing.T) {
	log := hoptest.New()
	core := zapcore.NewCore(zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig()), zapcore.AddSync(log), zap.InfoLevel)
	p, err := correlation.New(zapctx.WithHopLog(zap.New(zapctx.NewCore(core, zapctx.WithKey("rid")), zap.AddCaller(), zap.AddStacktrace(zap.ErrorLevel))))
	if err != nil {
		t.Fatal(err)
	}
	ctx, _ := correlation.WithID(t.Context(), "A")
	_ = p.Run(ctx, "sweep", func(context.Context) error { return errors.New("failed") })
	log.Expect(t, "level", "error", "msg", "job failed", "rid", "A", "correlation_id", "", "hop_kind", "job", "error", "failed", "caller", "", "stacktrace", "")
}

func TestDebugForOneRequest(t *testing.T) {
	verbose, verboseLogs := observer.New(zap.InfoLevel)
	alerts, alertLogs := observer.New(zap.ErrorLevel)
	var out strings.Builder
	for _, core := range []zapcore.Core{zapcore.NewTee(verbose, alerts), fieldsOnly(&out)} {
		zapctx.Logger(correlation.EnableDebug(withID("A")), zap.New(core)).Sugar().Debug("shown")
		zapctx.Logger(withID("B"), zap.New(core)).Debug("hidden")
	}
	if got := verboseLogs.All(); len(got) != 1 || got[0].Level != zap.DebugLevel || alertLogs.Len() != 0 || out.String() != `{"correlation_id":"A"}`+"\n" {
		t.Errorf("logged %v, %v and %q", got, alertLogs.All(), &out)
	}
}

func TestHopRecordsAreNeverSampled(t *testing.T) {
	for name, build := range map[string]func(*zap.Logger) *zap.Logger{
		"as it is": func(l *zap.Logger) *zap.Logger { return l },
		"NewCore":  func(l *zap.Logger) *zap.Logger { return zap.New(zapctx.NewCore(l.Core(), zapctx.WithKey("rid"))) },
		"a tee":    func(l *zap.Logger) *zap.Logger { return zap.New(zapcore.NewTee(l.Core(), fieldsOnly(io.Discard))) },
		"hooks": func(l *zap.Logger) *zap.Logger {
			return l.WithOptions(zap.Hooks(func(zapcore.Entry) error { return nil }))
		},
		"IncreaseLevel": func(l *zap.Logger) *zap.Logger { return l.WithOptions(zap.IncreaseLevel(zap.InfoLevel)) },
		"WithLazy":      func(l *zap.Logger) *zap.Logger { return l.WithLazy(zap.Int("x", 1)) },
	} {
		config := zap.NewProductionConfig()
		config.OutputPaths = []string{filepath.Join(t.TempDir(), "log")}
		production, err := config.Build()
		if err != nil {
			t.Fatal(err)
		}
		logger := build(production)
		p, _ := correlation.New(zapctx.WithHopLog(logger))
		for range 1000 {
			_ = p.Run(t.Context(), "job", func(context.Context) error { return nil })
			logger.Info("ordinary")
		}
		log, _ := os.ReadFile(config.OutputPaths[0])
		if hops, others := strings.Count(string(log), "job done"), strings.Count(string(log), "ordinary"); hops != 1000 || others == 1000 {
			t.Errorf("%s: logged %d hop records and %d others, want all and some", name, hops, others)
		}
	}
}
