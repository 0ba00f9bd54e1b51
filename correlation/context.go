package correlation

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/corrid/corrid/internal/logattr"
)

// FromContext returns the correlation ID in ctx, or "" if there is none.
func FromContext(ctx context.Context) string {
	s, _ := stateOf(ctx)
	return s.id
}

// WithID returns a context whose correlation ID is id, such as an order
// number. The trace, hop and fields of ctx stay. If id is not valid, WithID
// returns ctx itself and an error that says why, without quoting id.
func WithID(ctx context.Context, id string) (context.Context, error) {
	if err := checkID(id); err != nil {
		return ctx, fmt.Errorf("correlation: %w", err)
	}
	s, _ := derive(ctx)
	if s.id != id {
		s.id, s.randomULID = strings.Clone(id), false
	}
	if s.hop == nil {
		s.hop = &hop{role: job}
	}
	return s, nil
}

// Detach returns a context for work that outlives a request. It has the ID,
// fields, scope, hop, span and baggage of ctx, but no deadline, no other value
// and no link to ctx, so it stays right after a framework reuses ctx.
func Detach(ctx context.Context) context.Context {
	s, _ := derive(ctx)
	s.Context, s.detached = noState.Context, true
	return s
}

// WithFields returns a context whose log records also carry attrs. A field
// replaces an earlier one with the same key, and one with no key is ignored.
// A [slog.LogValuer] is resolved now. Fields never leave the process.
// Avoid the keys that your logger writes itself, such as time and level.
func WithFields(ctx context.Context, attrs ...slog.Attr) context.Context {
	added := logattr.Keyed(attrs)
	if len(added) == 0 {
		return ctx
	}
	s, _ := derive(ctx)
	l := s.editLocal()
	l.fields = lastOfEachKey(slices.Concat(l.fields, added))
	return s
}

// lastOfEachKey removes repeated keys from attrs, in place. Each keeps its
// first place and gets its last value.
func lastOfEachKey(attrs []slog.Attr) []slog.Attr {
	places, kept := map[string]int{}, attrs[:0]
	for _, attr := range attrs {
		if i, seen := places[attr.Key]; seen {
			kept[i] = attr
		} else {
			places[attr.Key], kept = len(kept), append(kept, attr)
		}
	}
	clear(attrs[len(kept):])
	return kept
}

// WithScope returns a context one scope deeper. Log records show the whole
// path, as in scope="checkout/payment". An empty name changes nothing.
func WithScope(ctx context.Context, name string) context.Context {
	if name == "" {
		return ctx
	}
	s, _ := derive(ctx)
	l := s.editLocal()
	if l.scope == "" {
		l.scope = strings.Clone(name)
	} else {
		l.scope += "/" + name
	}
	return s
}
