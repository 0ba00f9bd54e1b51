// Package logrusctx writes the correlation ID, and what else corrid keeps in a
// context, into logrus's entries. The keys are those of package logctx.
package logrusctx

import (
	"context"
	"log/slog"
	"reflect"

	"github.com/sirupsen/logrus"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/logattr"
	"github.com/corrid/corrid/internal/logopt"
	"github.com/corrid/corrid/logctx"
)

// An Option is a setting for [Hook] and [Logger].
type Option = logctx.Option

// WithKey logs the ID under key. The default, also meant by "", is correlation_id.
func WithKey(key string) Option { return logctx.WithKey(key) }

// WithTraceIDs logs trace_id and span_id in every record that has a trace; see [logctx.WithTraceIDs].
func WithTraceIDs() Option { return logctx.WithTraceIDs() }

// Hook returns a hook for [logrus.Logger.AddHook] that adds what an entry's
// context holds, as in logger.WithContext(ctx).Info("paid"). Add it before any
// hook that ships entries elsewhere.
func Hook(opts ...Option) logrus.Hook { return hook{logopt.Apply(logopt.Default, opts)} }

// Logger returns an entry with what ctx holds now, for code that logs without
// a context. A nil base means [logrus.StandardLogger].
//
// If base's logger has a [Hook], that writes the keys, by its own options, and a
// context given to the entry later replaces ctx. Otherwise they are added as
// fields, by opts, and a later WithField can replace any of them.
func Logger(ctx context.Context, base logrus.FieldLogger, opts ...Option) *logrus.Entry {
	if base == nil {
		base = logrus.StandardLogger()
	}
	entry := base.WithFields(nil) // a copy
	format := logopt.Apply(logopt.Default, opts)
	attrs := format.AppendAttrs(ctx, nil)
	// A span alone is for a hook with WithTraceIDs, and must not replace an ID that base has.
	if len(attrs) == 0 && (!trace.SpanContextFromContext(ctx).IsValid() || correlation.FromContext(entry.Context) != "") {
		return entry
	}
	if earlier, ok := entry.Context.(bound); ok {
		for _, attr := range earlier.added {
			if logattr.Identifies(attr.Key, format.IDKey) || reflect.DeepEqual(entry.Data[attr.Key], valueOf(attr.Value)) {
				delete(entry.Data, attr.Key)
			}
		}
	}
	if hasHook(entry.Logger) {
		attrs = nil
	}
	add(entry.Data, attrs, format)
	entry.Context = bound{correlation.InLogger(correlation.Detach(ctx)), attrs}
	return entry
}

// WithHopLog is [correlation.WithHopLog] for a logrus logger. A nil base means
// [logrus.StandardLogger].
func WithHopLog(base logrus.FieldLogger) correlation.Option {
	return correlation.WithHopLog(slog.New(logopt.HopLog{Write: func(ctx context.Context, r slog.Record, attrs []slog.Attr) {
		entry := Logger(ctx, base)
		for _, attr := range attrs {
			entry.Data[attr.Key] = valueOf(attr.Value)
		}
		entry.Log(logopt.Level(r.Level, logrus.DebugLevel, logrus.InfoLevel, logrus.WarnLevel, logrus.ErrorLevel), r.Message)
	}}))
}

// bound is the context of an entry from Logger. It lists the fields that Logger
// added, so that Logger can replace them.
type bound struct {
	context.Context
	added []slog.Attr
}

func hasHook(logger *logrus.Logger) bool {
	for _, h := range logger.Hooks[logrus.InfoLevel] {
		if _, ours := h.(hook); ours {
			return true
		}
	}
	return false
}

type hook struct{ format correlation.LogFormat }

func (hook) Levels() []logrus.Level { return logrus.AllLevels }

// Fire may edit entry, which logrus has copied for this one record.
func (h hook) Fire(entry *logrus.Entry) error {
	if entry.Context != nil {
		var room [12]slog.Attr
		add(entry.Data, h.format.AppendAttrs(entry.Context, room[:0]), h.format)
		entry.Context = correlation.InLogger(entry.Context)
	}
	return nil
}

// add puts ours in fields, except where the caller's value wins.
func add(fields logrus.Fields, ours []slog.Attr, format correlation.LogFormat) {
	for _, attr := range ours {
		if _, taken := fields[attr.Key]; !taken || logattr.Identifies(attr.Key, format.IDKey) {
			fields[attr.Key] = valueOf(attr.Value)
		}
	}
}

func valueOf(value slog.Value) any {
	if value.Kind() != slog.KindGroup {
		return value.Any()
	}
	group := logrus.Fields{}
	for _, member := range logattr.Members(value) {
		group[member.Key] = valueOf(member.Value)
		if err, ok := group[member.Key].(error); ok {
			group[member.Key] = err.Error() // logrus does this only at the top level
		}
	}
	return group
}
