package hop

import (
	"log/slog"
	"slices"
)

// The keys that corrid logs.
const (
	IDKey        = "correlation_id"
	TraceKey     = "trace_id"
	HopKey       = "hop_id"
	CausationKey = "causation_id"
	ClientKey    = "client_correlation_id"
	ScopeKey     = "scope"
)

// AppendAttrs appends what every log record gets, with the ID under idKey.
// Each key comes once: corrid's own beat fields, and fields beat baggage.
func (v View) AppendAttrs(attrs []slog.Attr, idKey string) []slog.Attr {
	if v.Found == nil {
		return attrs
	}
	h := v.Found.Hop
	attrs = appendText(attrs, idKey, h.ID)
	if id := v.traceID(); id != "" && id != h.ID {
		attrs = appendText(attrs, TraceKey, id)
	}
	if h.Extras != nil {
		attrs = appendText(attrs, HopKey, h.HopID)
		attrs = appendText(attrs, CausationKey, h.CausationID)
		attrs = appendText(attrs, ClientKey, h.ClientID)
	}
	if d := v.Found.Diagnostics; d != nil {
		attrs = appendText(attrs, ScopeKey, d.Scope)
		for _, field := range d.Fields {
			if !HasKey(attrs, field.Key) {
				attrs = append(attrs, field)
			}
		}
	}
	if h.Extras != nil && len(h.LoggedBaggage) > 0 {
		bag := v.Baggage()
		for _, key := range h.LoggedBaggage {
			attrs = appendText(attrs, key, bag.Member(key).Value())
		}
	}
	return attrs
}

func (v View) traceID() string {
	if span := v.Span(); span != nil {
		return v.Found.Hop.spell(span.SpanContext().TraceID())
	}
	return v.Found.Hop.Trace().TraceID()
}

func appendText(attrs []slog.Attr, key, value string) []slog.Attr {
	if value == "" || HasKey(attrs, key) {
		return attrs
	}
	return append(attrs, slog.String(key, value))
}

// HasKey reports whether one of attrs has the key.
func HasKey(attrs []slog.Attr, key string) bool {
	return slices.ContainsFunc(attrs, func(a slog.Attr) bool { return a.Key == key })
}

// Repeats reports whether a key that the caller logs would repeat one of ours.
// Inside a group only the ID's key does: others have their own meaning there.
func Repeats(ours []slog.Attr, key string, inGroup bool, idKey string) bool {
	return (!inGroup || key == idKey) && HasKey(ours, key)
}

// AppendFlat appends a as a handler would show it, so that keys can be
// compared: resolved, and replaced by its members if it is a group with no key
// or no members.
func AppendFlat(attrs []slog.Attr, a slog.Attr) []slog.Attr {
	a.Value = a.Value.Resolve()
	if a.Value.Kind() != slog.KindGroup || a.Key != "" && len(a.Value.Group()) > 0 {
		return append(attrs, a)
	}
	for _, member := range a.Value.Group() {
		attrs = AppendFlat(attrs, member)
	}
	return attrs
}
