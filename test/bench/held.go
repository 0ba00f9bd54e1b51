package main

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/logctx"
	"github.com/corrid/corrid/logctx/zapctx"
)

func init() {
	const writes = "the same request at DEBUG"
	hold, must, aim := correlation.WithDebugOnFailure(), limits{ratio(0.7)}, limits{ratio(0.3)}
	register(
		comparison{
			name: "HTTP request that holds five DEBUG records, slog", peer: writes,
			setup: pair(debugWithSlog(slog.LevelInfo, hold), debugWithSlog(slog.LevelDebug)), must: must, aim: aim,
		},
		comparison{
			name: "HTTP request that holds five DEBUG records, zap", peer: writes,
			setup: pair(debugWithZap(zap.InfoLevel, hold), debugWithZap(zap.DebugLevel)), must: must, aim: aim,
		},
		comparison{
			name: "HTTP request that skips five DEBUG records, slog", peer: writes, // the least that holding could cost
			setup: pair(debugWithSlog(slog.LevelInfo), debugWithSlog(slog.LevelDebug)),
		},
		comparison{
			name: "HTTP request with a slow threshold", peer: "the same request without",
			setup: pair(debugWithSlog(slog.LevelInfo, correlation.WithSlowThreshold(time.Minute)), debugWithSlog(slog.LevelInfo)),
		},
	)
}

func debugWithSlog(level slog.Level, opts ...correlation.Option) func(*testing.B) {
	logger := slog.New(logctx.NewHandler(slog.NewJSONHandler(io.Discard, &slog.HandlerOptions{Level: level})))
	return healthyRequests(func(ctx context.Context) {
		for range 5 {
			logger.LogAttrs(ctx, slog.LevelDebug, "paid", slog.String("user", "u7"), slog.Int("cents", 1250))
		}
	}, append(opts, correlation.WithHopLog(logger)))
}

func debugWithZap(level zapcore.Level, opts ...correlation.Option) func(*testing.B) {
	base := zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig()), zapcore.AddSync(io.Discard), level))
	return healthyRequests(func(ctx context.Context) {
		logger := zapctx.Logger(ctx, base)
		for range 5 {
			logger.Debug("paid", zap.String("user", "u7"), zap.Int("cents", 1250))
		}
	}, append(opts, zapctx.WithHopLog(base)))
}

// healthyRequests serves requests that call log, with the settings of corrid.Setup.
func healthyRequests(log func(context.Context), opts []correlation.Option) func(*testing.B) {
	p, _ := correlation.New(append(opts, correlation.WithCausality())...) // the options are valid
	return serveRequests(httpmw.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		log(r.Context())
		w.WriteHeader(http.StatusNoContent)
	}), httpmw.WithPropagator(p)), "")
}
