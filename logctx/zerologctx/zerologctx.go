// Package zerologctx writes the correlation ID, and what else corrid keeps in
// a context, into zerolog's records. The keys are those of package logctx.
//
// zerolog cannot take back a field that it has written. If the caller logs another
// value under a key that identifies the request, such as correlation_id, the key
// comes twice. corrid's value is the later one, which JSON readers keep.
package zerologctx

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"reflect"
	"slices"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/logattr"
	"github.com/corrid/corrid/internal/logopt"
	"github.com/corrid/corrid/logctx"
)

// An Option is a setting for [Hook].
type Option = logctx.Option

// WithKey logs the ID under key. The default, also meant by "", is correlation_id.
func WithKey(key string) Option { return logctx.WithKey(key) }

// WithTraceIDs logs trace_id and span_id in every record that has a trace; see [logctx.WithTraceIDs].
func WithTraceIDs() Option { return logctx.WithTraceIDs() }

// Hook returns a hook for [zerolog.Logger.Hook] that adds what an event's
// context holds, as in logger.Info().Ctx(ctx).Msg("paid"). If a logger has
// several, only the first writes. Add it before any hook that ships events elsewhere.
func Hook(opts ...Option) zerolog.Hook { return hook{logopt.Apply(logopt.Default, opts)} }

// Logger returns base with what ctx holds now, for code that logs without a
// context. It needs no [Hook], but follows the options of one that base has.
// A context given to an event replaces ctx.
func Logger(ctx context.Context, base zerolog.Logger) zerolog.Logger {
	if correlation.FromContext(ctx) == "" && len(correlation.AppendAttrs(ctx, nil)) == 0 {
		// A span alone is for WithTraceIDs, and must not replace an ID that base has.
		unsampled := base.Sample(nil)
		if !trace.SpanContextFromContext(ctx).IsValid() || correlation.FromContext(unsampled.Log().GetCtx()) != "" {
			return base
		}
	}
	if level := base.GetLevel(); level > zerolog.DebugLevel && level != zerolog.Disabled && correlation.DebugEnabled(ctx) {
		base = base.Level(zerolog.DebugLevel)
	}
	return base.With().Ctx(correlation.InLogger(correlation.Detach(ctx))).Logger().Hook(Hook())
}

// WithHopLog is [correlation.WithHopLog] for a zerolog logger. Hop records are
// taken past its sampler.
func WithHopLog(base zerolog.Logger) correlation.Option {
	logger := base.Sample(nil).Hook(Hook())
	return correlation.WithHopLog(slog.New(logopt.HopLog{Write: func(ctx context.Context, r slog.Record, attrs []slog.Attr) {
		e := logger.WithLevel(logopt.Level(r.Level, zerolog.DebugLevel, zerolog.InfoLevel, zerolog.WarnLevel, zerolog.ErrorLevel)).Ctx(ctx)
		for _, attr := range attrs {
			add(e, attr)
		}
		e.Msg(r.Message)
	}}))
}

type hook struct{ format correlation.LogFormat }

// written marks the context of an event that a hook has dealt with.
type written struct{ context.Context }

func (h hook) Run(e *zerolog.Event, _ zerolog.Level, _ string) {
	ctx := e.GetCtx()
	if _, done := ctx.(written); done {
		return
	}
	var room [12]slog.Attr
	attrs := h.format.AppendAttrs(ctx, room[:0])
	if len(attrs) == 0 {
		return
	}
	fields := fieldsOf(e)
	for _, attr := range attrs {
		if theirs, found := lookUp(fields, attr.Key); !found || logattr.Identifies(attr.Key, h.format.IDKey) && theirs != attr.Value.String() {
			add(e, attr)
		}
	}
	e.Ctx(written{correlation.InLogger(ctx)})
}

var eventBuffer, _ = reflect.TypeFor[zerolog.Event]().FieldByName("buf")

// fieldsOf returns the JSON object that e has begun, which zerolog shows to no hook.
func fieldsOf(e *zerolog.Event) []byte {
	if eventBuffer.Type != reflect.TypeFor[[]byte]() {
		return nil
	}
	return reflect.ValueOf(e).Elem().FieldByIndex(eventBuffer.Index).Bytes()
}

// lookUp finds key at the top level of an unfinished JSON object. The text is ""
// if its value is not a string.
func lookUp(fields []byte, key string) (text string, found bool) {
	if !bytes.Contains(fields, []byte(`"`+key+`":`)) {
		return "", false
	}
	var object map[string]any
	_ = json.Unmarshal(append(slices.Clip(fields), '}'), &object)
	value, found := object[key]
	text, _ = value.(string)
	return text, found
}

// add writes a, which is already resolved.
func add(e *zerolog.Event, a slog.Attr) {
	switch value := a.Value; value.Kind() {
	case slog.KindString:
		e.Str(a.Key, value.String())
	case slog.KindGroup:
		dict := zerolog.Dict()
		for _, member := range logattr.Members(value) {
			add(dict, member)
		}
		e.Dict(a.Key, dict)
	default:
		e.Fields([]any{a.Key, value.Any()})
	}
}
