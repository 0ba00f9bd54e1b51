// These tests hold slog and the other loggers to the same behaviour. They are not
// in package logctx, because go mod tidy would then put those loggers and gRPC in
// the go.sum of every application that uses it.
package loggers_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx"
	"github.com/corrid/corrid/logctx/zapctx"
)

var errFailed = errors.New("failed")

func propagator(t *testing.T, opts ...correlation.Option) *correlation.Propagator {
	t.Helper()
	p, err := correlation.New(opts...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// output collects JSON records.
type output struct {
	mu    sync.Mutex
	lines []string
	gate  func(line string) // if set, it runs before each write, and may block
}

func (o *output) Write(p []byte) (int, error) {
	if o.gate != nil {
		o.gate(string(p))
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lines = append(o.lines, string(p))
	return len(p), nil
}

// take returns the records that have been written since the last take.
func (o *output) take(t *testing.T) []map[string]any {
	t.Helper()
	o.mu.Lock()
	defer o.mu.Unlock()
	records := make([]map[string]any, len(o.lines))
	for i, line := range o.lines {
		if err := json.Unmarshal([]byte(line), &records[i]); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
	}
	o.lines = nil
	return records
}

// expect takes the records, and checks their messages.
func (o *output) expect(t *testing.T, messages ...string) []map[string]any {
	t.Helper()
	records := o.take(t)
	var got []string
	for _, r := range records {
		got = append(got, fmt.Sprint(r["msg"]))
	}
	if strings.Join(got, "|") != strings.Join(messages, "|") {
		t.Fatalf("logged %.40q, want %q", got, messages)
	}
	return records
}

// A rig is a logger that can hold records, with a propagator that logs hops to it.
type rig struct {
	*output
	*correlation.Propagator
	log func(ctx context.Context, level slog.Level, message string, args ...any)

	// bind returns the DEBUG method of a logger that is bound to ctx.
	bind func(ctx context.Context) func(message string, args ...any)
}

func (r rig) debug(ctx context.Context, message string, args ...any) {
	r.log(ctx, slog.LevelDebug, message, args...)
}

func zapCore(w io.Writer, level zapcore.Level) zapcore.Core {
	config := zap.NewProductionEncoderConfig()
	config.TimeKey, config.EncodeTime, config.EncodeLevel = "time", zapcore.RFC3339NanoTimeEncoder, zapcore.CapitalLevelEncoder
	return zapcore.NewCore(zapcore.NewJSONEncoder(config), zapcore.AddSync(w), level)
}

// forSlogAndZap runs test with each logger at level, and WithDebugOnFailure.
// zap has the sampler of its production logger.
func forSlogAndZap(t *testing.T, level slog.Level, test func(*testing.T, rig), opts ...correlation.Option) {
	with := func(t *testing.T, hopLog correlation.Option) *correlation.Propagator {
		return propagator(t, append([]correlation.Option{hopLog, correlation.WithCausality(), correlation.WithDebugOnFailure()}, opts...)...)
	}
	t.Run("slog", func(t *testing.T) {
		out := new(output)
		logger := slog.New(logctx.NewHandler(slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level, AddSource: true})))
		test(t, rig{out, with(t, correlation.WithHopLog(logger)), logger.Log, func(ctx context.Context) func(string, ...any) {
			return logctx.Logger(ctx, logger).Debug
		}})
	})
	t.Run("zap", func(t *testing.T) {
		out := new(output)
		logger := zap.New(zapcore.NewSamplerWithOptions(zapCore(out, zapcore.Level(level/4)), time.Second, 100, 100), zap.AddCaller())
		test(t, rig{out, with(t, zapctx.WithHopLog(logger)), func(ctx context.Context, level slog.Level, message string, args ...any) {
			zapctx.Logger(ctx, logger).Sugar().Logw(zapcore.Level(level/4), message, args...)
		}, func(ctx context.Context) func(string, ...any) { return zapctx.Logger(ctx, logger).Sugar().Debugw }})
	})
}
