// Package logopt holds what the logger adapters share: their options, and the
// way from a hop record to a logger that is not slog.
package logopt

import (
	"context"
	"log/slog"
	"reflect"
	"slices"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/logattr"
)

// Option is a logger adapter's setting.
type Option interface{ apply(*correlation.LogFormat) }

// Func is an [Option].
type Func func(*correlation.LogFormat)

func (f Func) apply(format *correlation.LogFormat) { f(format) }

// Default is the format of a logger that was given no options. Since it names its
// key, it appends for a context from [correlation.InLogger] too.
var Default = correlation.LogFormat{IDKey: logattr.IDKey}

// Apply returns format with opts applied, skipping nil ones.
func Apply[O Option](format correlation.LogFormat, opts []O) correlation.LogFormat {
	for _, opt := range opts {
		if Option(opt) != nil {
			opt.apply(&format)
		}
	}
	return format
}

// Strip returns the attributes of r without those that it was given from ctx, so
// that an adapter can add them again in its own format.
func Strip(ctx context.Context, r *slog.Record) []slog.Attr {
	given := Default.AppendAttrs(ctx, nil)
	return slices.DeleteFunc(logattr.Of(r), func(a slog.Attr) bool {
		return slices.ContainsFunc(given, func(g slog.Attr) bool { return g.Key == a.Key && reflect.DeepEqual(g.Value.Any(), a.Value.Any()) })
	})
}

// HopLog is a handler for hop records alone.
type HopLog struct {
	slog.Handler // nil: hop records use neither WithAttrs nor WithGroup

	// Write logs r with attrs in place of its own, if its level is wanted, and adds what ctx holds.
	Write func(ctx context.Context, r slog.Record, attrs []slog.Attr)
}

// Enabled implements [slog.Handler].
func (HopLog) Enabled(context.Context, slog.Level) bool { return true }

// Handle implements [slog.Handler].
func (h HopLog) Handle(ctx context.Context, r slog.Record) error {
	h.Write(ctx, r, Strip(ctx, &r))
	return nil
}

// WantsDebug reports whether a record that its logger's level would hide is wanted.
func WantsDebug(ctx context.Context, backlog *correlation.Backlog, level slog.Level) bool {
	return level >= slog.LevelDebug && (backlog.Enabled() || correlation.DebugEnabled(ctx))
}

// Level returns another logger's name for level. A level between two rounds down.
func Level[L any](level slog.Level, debug, info, warn, failure L) L {
	return [...]L{debug, info, warn, failure}[min(max(level-slog.LevelDebug, 0)/4, 3)]
}
