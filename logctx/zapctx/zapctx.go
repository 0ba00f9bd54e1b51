// Package zapctx writes the correlation ID, and what else corrid keeps in a
// context, into zap's records. The keys are those of package logctx.
package zapctx

import (
	"cmp"
	"context"
	"log/slog"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/logattr"
	"github.com/corrid/corrid/internal/logopt"
	"github.com/corrid/corrid/logctx"
)

// An Option is a setting for [NewCore].
type Option = logctx.Option

// WithKey logs the ID under key. The default, also meant by "", is correlation_id.
func WithKey(key string) Option { return logctx.WithKey(key) }

// WithTraceIDs logs trace_id and span_id in every record that has a trace; see [logctx.WithTraceIDs].
func WithTraceIDs() Option { return logctx.WithTraceIDs() }

// Logger returns base with what ctx holds now, or base itself if ctx holds
// nothing. Applied again, it replaces what it added before. A nil base means [zap.L].
//
// zap hides the fields that a logger already has. So if base has an open
// [zap.Namespace] the keys go inside it, and if it has one of the keys that
// key is repeated, unless base was built on [NewCore].
func Logger(ctx context.Context, base *zap.Logger) *zap.Logger {
	if base == nil {
		base = zap.L()
	}
	if holdsNothing(ctx) {
		return base
	}
	return base.WithOptions(zap.WrapCore(func(next zapcore.Core) zapcore.Core { return bind(ctx, correlation.BacklogOf(ctx), next) }))
}

func holdsNothing(ctx context.Context) bool {
	return correlation.FromContext(ctx) == "" && len(correlation.LogFormat{TraceIDs: true}.AppendAttrs(ctx, nil)) == 0
}

// NewCore wraps a core that has no fields yet. [Logger] does not need it, but
// with it the keys stay at the top level and appear once whatever is added to
// the logger first, and options can be given. Put it outside any sampler, which
// would otherwise thin the records of [correlation.WithDebugOnFailure].
func NewCore(next zapcore.Core, opts ...Option) zapcore.Core {
	c := wrap(next)
	c.format = logopt.Apply(c.format, opts)
	return c
}

// WithHopLog is [correlation.WithHopLog] for a zap logger. A nil base means
// [zap.L], as it is when the record is written.
//
// Hop records share a few messages, so a sampler would drop most of them. They
// are therefore taken past zap's sampler, unless that is under a core from another
// library. In that case give WithHopLog a logger with no sampler.
func WithHopLog(base *zap.Logger) correlation.Option {
	return correlation.WithHopLog(slog.New(hopLog{base: base}))
}

type hopLog struct {
	slog.Handler // nil: hop records use neither WithAttrs nor WithGroup
	base         *zap.Logger
}

func (h hopLog) Enabled(ctx context.Context, level slog.Level) bool {
	return cmp.Or(h.base, zap.L()).Core().Enabled(levelOf(level)) || logopt.WantsDebug(ctx, correlation.BacklogOf(ctx), level)
}

func (h hopLog) Handle(ctx context.Context, r slog.Record) error {
	logger := cmp.Or(h.base, zap.L())
	c, fields := unsampled(logger.Core()), make([]zap.Field, 0, r.NumAttrs())
	if isStock(c) && c.Enabled(levelOf(r.Level)) {
		r.Attrs(func(a slog.Attr) bool {
			fields = append(fields, toField(a))
			return true
		})
	} else { // a core of ours may have other keys, and writes below the level
		c, fields = bind(ctx, nil, c), toFields(logopt.Strip(ctx, &r))
	}
	// The logger is left out, since the caller and stack that it adds would be corrid's.
	entry := zapcore.Entry{Level: levelOf(r.Level), Time: r.Time, LoggerName: logger.Name(), Message: r.Message}
	c.Check(entry, nil).Write(fields...)
	return nil
}

func levelOf(level slog.Level) zapcore.Level {
	return logopt.Level(level, zap.DebugLevel, zap.InfoLevel, zap.WarnLevel, zap.ErrorLevel)
}

func toFields(attrs []slog.Attr) []zap.Field {
	fields := make([]zap.Field, len(attrs))
	for i, a := range attrs {
		fields[i] = toField(a)
	}
	return fields
}

func toField(a slog.Attr) zap.Field {
	switch a.Value.Kind() {
	case slog.KindString:
		return zap.String(a.Key, a.Value.String())
	case slog.KindInt64:
		return zap.Int64(a.Key, a.Value.Int64())
	case slog.KindFloat64:
		return zap.Float64(a.Key, a.Value.Float64())
	case slog.KindGroup:
		return zap.Dict(a.Key, toFields(logattr.Members(a.Value))...)
	default:
		return zap.Any(a.Key, a.Value.Any())
	}
}
