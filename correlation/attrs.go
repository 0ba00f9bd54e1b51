package correlation

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel/baggage"

	"github.com/corrid/corrid/internal/logattr"
)

// AppendAttrs appends to dst what package logctx adds to a record logged with
// ctx, and returns the result. Use it to write a hook for another logger.
//
// The order is correlation_id, trace_id, hop_id, causation_id,
// client_correlation_id, scope, the fields, and the logged baggage. A key comes
// only if it has a value, and once: corrid's own keys beat fields, and fields
// beat baggage. The attributes already in dst are not looked at.
//
// It appends nothing for a context from [InLogger], whose record has them already.
func AppendAttrs(ctx context.Context, dst []slog.Attr) []slog.Attr {
	return LogFormat{}.AppendAttrs(ctx, dst)
}

// InLogger returns the context to pass on with a record that has been given
// corrid's attributes. A hop record comes with such a context.
//
// A call that is made with it leaves no hop record. So a handler further on can
// ship the record over HTTP, without waiting for its own lock or feeding itself.
func InLogger(ctx context.Context) context.Context {
	if s, _ := stateOf(ctx); s.inLogger {
		return ctx
	}
	s, _ := derive(ctx)
	s.inLogger = true
	return s
}

// LogFormat holds a logger's choices about corrid's attributes. The zero
// LogFormat gives those of [AppendAttrs].
type LogFormat struct {
	// IDKey is the key of the ID. The default is correlation_id.
	IDKey string

	// TraceIDs logs trace_id and span_id whenever there is a trace, even without a
	// correlation ID. By default trace_id is left out when it equals the
	// correlation ID, and span_id is not logged.
	TraceIDs bool
}

// AppendAttrs is the function [AppendAttrs] with f's choices. If f makes any, it
// appends for a context from [InLogger] too, whose record has the default keys.
func (f LogFormat) AppendAttrs(ctx context.Context, dst []slog.Attr) []slog.Attr {
	s, values := stateOf(ctx)
	if s == &noState && !f.TraceIDs || s.inLogger && f == (LogFormat{}) {
		return dst
	}
	start, l := len(dst), s.lineage
	if s.id != "" {
		if f.IDKey == "" {
			f.IDKey = logattr.IDKey
		}
		dst = append(dst, slog.String(f.IDKey, s.id))
	}
	if current := s.currentTrace(spanOf(values)); f.TraceIDs {
		dst = appendText(dst, start, logattr.TraceKey, current.TraceID())
		dst = appendText(dst, start, logattr.SpanKey, current.SpanID())
	} else if current != "" && current.TraceID() != s.id {
		dst = appendText(dst, start, logattr.TraceKey, current.TraceID())
	}
	if l != &noLineage {
		dst = appendText(dst, start, logattr.HopKey, l.hopID)
		dst = appendText(dst, start, logattr.CausationKey, l.causationID)
		dst = appendText(dst, start, logattr.ClientKey, l.clientID)
	}
	if s.local.scope != "" {
		dst = appendText(dst, start, logattr.ScopeKey, s.local.scope)
	}
	own := len(dst)
	for _, field := range s.local.fields {
		if !logattr.HasKey(dst[start:own], field.Key) {
			dst = append(dst, field)
		}
	}
	if l.loggedBaggage != nil {
		bag := baggage.FromContext(values)
		for _, key := range *l.loggedBaggage {
			dst = appendText(dst, start, key, bag.Member(key).Value())
		}
	}
	return dst
}

// appendText appends an attribute, unless it is empty or attrs[start:] has its key.
func appendText(attrs []slog.Attr, start int, key, value string) []slog.Attr {
	if value == "" || logattr.HasKey(attrs[start:], key) {
		return attrs
	}
	return append(attrs, slog.String(key, value))
}
