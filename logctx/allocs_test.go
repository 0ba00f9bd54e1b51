//go:build !race

package logctx_test

import (
	"io"
	"log/slog"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx"
)

// The race detector makes the pool of slog's handlers allocate.
func TestAShortRecordAllocatesNothing(t *testing.T) {
	p, _ := correlation.New(correlation.WithCausality(), correlation.WithHopLog(nil))
	ctx, _ := p.BeginCall(t.Context(), correlation.MapCarrier{}, correlation.CallInfo{})
	plain := slog.New(logctx.NewHandler(slog.NewJSONHandler(io.Discard, nil)))
	for i, logger := range []*slog.Logger{plain, plain.With("w", 1), logctx.Logger(ctx, plain)} {
		for _, level := range []slog.Level{slog.LevelDebug, slog.LevelError} {
			if got := testing.AllocsPerRun(20, func() { logger.LogAttrs(ctx, level, "", slog.Int("a", 1), slog.Int("b", 2)) }); got != 0 {
				t.Errorf("logger %d at %v: %v allocations", i, level, got)
			}
		}
	}
}
