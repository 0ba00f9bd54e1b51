// Package logattr holds the keys that corrid logs, the rule for a key that the
// caller logs too, and the copying of values for a record that is written later.
package logattr

import (
	"log/slog"
	"slices"
	"strings"
)

// The keys of every record.
const (
	IDKey        = "correlation_id"
	TraceKey     = "trace_id"
	SpanKey      = "span_id"
	HopKey       = "hop_id"
	CausationKey = "causation_id"
	ClientKey    = "client_correlation_id"
	ScopeKey     = "scope"
)

// HasKey reports whether one of attrs has the key.
func HasKey(attrs []slog.Attr, key string) bool {
	for i := range attrs {
		if attrs[i].Key == key {
			return true
		}
	}
	return false
}

// Identifies reports whether key is one of those that identify a request. Under
// those corrid's value wins, and under any other the caller's does.
func Identifies(key, idKey string) bool {
	switch key {
	case idKey, TraceKey, SpanKey, HopKey, CausationKey, ClientKey:
		return true
	}
	return false
}

// Displaces reports whether one of ours takes the place of what the caller logs
// under key. Inside a group only the ID does: other keys have their own meaning there.
func Displaces(ours []slog.Attr, key string, inGroup bool, idKey string) bool {
	return (key == idKey || !inGroup && Identifies(key, idKey)) && HasKey(ours, key)
}

// Merge returns the caller's attributes and then ours, with one value for each of our keys.
func Merge(theirs, ours []slog.Attr, idKey string) []slog.Attr {
	if len(theirs) == 0 {
		return ours
	}
	all := make([]slog.Attr, 0, len(theirs)+len(ours))
	for _, a := range theirs {
		if !Displaces(ours, a.Key, false, idKey) {
			all = append(all, a)
		}
	}
	kept := all
	for _, a := range ours {
		if !HasKey(kept, a.Key) {
			all = append(all, a)
		}
	}
	return all
}

// Of returns the attributes of r, flattened.
func Of(r *slog.Record) []slog.Attr {
	attrs := make([]slog.Attr, 0, r.NumAttrs())
	r.Attrs(func(a slog.Attr) bool {
		attrs = AppendFlat(attrs, a)
		return true
	})
	return attrs
}

// AppendFlat appends a as a handler would show it, so that keys can be
// compared: resolved, and replaced by its members if it is a group with no key
// or no members.
func AppendFlat(attrs []slog.Attr, a slog.Attr) []slog.Attr {
	kind := a.Value.Kind()
	if kind == slog.KindLogValuer {
		a.Value = a.Value.Resolve()
		kind = a.Value.Kind()
	}
	if kind != slog.KindGroup || !dissolves(a) {
		return append(attrs, a)
	}
	for _, member := range a.Value.Group() {
		attrs = AppendFlat(attrs, member)
	}
	return attrs
}

// dissolves reports whether a handler would show a group's members in its place.
func dissolves(group slog.Attr) bool { return group.Key == "" || len(group.Value.Group()) == 0 }

// Members returns the flattened members of a group.
func Members(group slog.Value) []slog.Attr { return AppendFlat(nil, slog.Attr{Value: group}) }

// Keyed returns a flattened copy of attrs, without those that have no key. Their
// texts are copied too, since a framework may use its buffers again.
func Keyed(attrs []slog.Attr) []slog.Attr {
	flat := make([]slog.Attr, 0, len(attrs))
	for _, attr := range attrs {
		flat = AppendFlat(flat, attr)
	}
	for i, a := range flat {
		if a.Value.Kind() == slog.KindString {
			flat[i].Value = slog.StringValue(strings.Clone(a.Value.String()))
		}
	}
	return slices.DeleteFunc(flat, func(a slog.Attr) bool { return a.Key == "" })
}
