package logctx

import (
	"context"
	"log/slog"
	"slices"

	"github.com/corrid/corrid/internal/hop"
)

// inlineAttrs is how many attributes a slog.Record holds without allocating.
const inlineAttrs = 5

// handler remembers the With calls made on it, so that it can put the
// context's attributes before them: above any group, and in place of any
// attribute with the same key.
type handler struct {
	root    slog.Handler // as it was wrapped
	steps   []step
	full    slog.Handler // root after steps
	top     slog.Handler // root after the steps before the first group
	grouped []step       // the steps from the first group on
	key     string
	bound   context.Context // see Logger; nil if there is none
}

// step is one call of WithGroup or WithAttrs.
type step struct {
	group string
	attrs []slog.Attr
}

// wrap returns a new handler over next, or a copy of next if it is one of ours.
func wrap(next slog.Handler) *handler {
	if h, ok := next.(*handler); ok {
		clone := *h
		return &clone
	}
	if isBuiltin(next) {
		next = newBuiltin(next)
	}
	return &handler{root: next, full: next, top: next, key: hop.IDKey}
}

func (h *handler) Enabled(ctx context.Context, level slog.Level) bool {
	return h.full.Enabled(ctx, level)
}

func (h *handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	flat := make([]slog.Attr, 0, len(attrs))
	for _, attr := range attrs {
		flat = hop.AppendFlat(flat, attr)
	}
	return h.with(step{attrs: flat}, h.full.WithAttrs(slices.Clone(flat))) // a handler owns the slice it is given
}

func (h *handler) WithGroup(name string) slog.Handler {
	if name == "" {
		return h
	}
	return h.with(step{group: name}, h.full.WithGroup(name))
}

func (h *handler) with(s step, full slog.Handler) *handler {
	clone := *h
	clone.steps, clone.full = append(slices.Clip(h.steps), s), full
	if h.inGroup() || s.group != "" {
		clone.grouped = clone.steps[len(h.steps)-len(h.grouped):]
	} else {
		clone.top = full
	}
	return &clone
}

func (h *handler) inGroup() bool { return len(h.grouped) > 0 }

func (h *handler) Handle(ctx context.Context, r slog.Record) error {
	view := hop.Look(ctx)
	if view.Found == nil && h.bound == nil {
		return h.full.Handle(ctx, r)
	}
	var room [12]slog.Attr
	ours := view.AppendAttrs(room[:0], h.key)
	if h.bound != nil && view.ID() == "" {
		bound := hop.Look(h.bound)
		ours = bound.AppendAttrs(ours, h.key)
		if view.Found == nil {
			view = bound
		}
		if ctx == context.Background() {
			ctx = h.bound // or one of ours further down would put its own binding first
		}
	}

	h.dropRepeats(&r, ours)
	if h.inGroup() || r.NumAttrs()+len(ours) > inlineAttrs || h.stepsRepeat(ours) {
		return h.prepared(view.Found, ours).Handle(ctx, r)
	}
	r.AddAttrs(ours...) // r is a copy, and these fit within it
	return h.full.Handle(ctx, r)
}

func (h *handler) stepsRepeat(ours []slog.Attr) bool {
	for _, s := range h.steps {
		for i := range s.attrs {
			if hop.HasKey(ours, s.attrs[i].Key) {
				return true
			}
		}
	}
	return false
}

// dropRepeats replaces r if it has attributes that ours would repeat.
func (h *handler) dropRepeats(r *slog.Record, ours []slog.Attr) {
	suspect := false
	r.Attrs(func(a slog.Attr) bool {
		suspect = a.Key == "" || hop.Repeats(ours, a.Key, h.inGroup(), h.key)
		return !suspect
	})
	if !suspect {
		return
	}
	var flat []slog.Attr
	r.Attrs(func(a slog.Attr) bool {
		flat = hop.AppendFlat(flat, a)
		return true
	})
	*r = slog.NewRecord(r.Time, r.Level, r.Message, r.PC)
	r.AddAttrs(withoutRepeats(flat, ours, h.inGroup(), h.key)...)
}

func withoutRepeats(attrs, ours []slog.Attr, grouped bool, idKey string) []slog.Attr {
	return slices.DeleteFunc(slices.Clone(attrs), func(a slog.Attr) bool { return hop.Repeats(ours, a.Key, grouped, idKey) })
}

// replay applies steps to next, leaving out the attributes that would repeat ours.
func replay(next slog.Handler, steps []step, ours []slog.Attr, idKey string) slog.Handler {
	grouped := false
	for _, s := range steps {
		if s.group != "" {
			next, grouped = next.WithGroup(s.group), true
		} else {
			next = next.WithAttrs(withoutRepeats(s.attrs, ours, grouped, idKey))
		}
	}
	return next
}

// prepared returns a handler that has ours before any group of h's. Making one
// allocates, so the context keeps the last few for its later records.
func (h *handler) prepared(c *hop.Context, ours []slog.Attr) slog.Handler {
	const kept = 4
	var known []hop.PreparedHandler
	if list := c.Handlers.Load(); list != nil {
		known = *list
	}
	for _, p := range known {
		if p.Owner == slog.Handler(h) && slices.EqualFunc(p.Attrs, ours, sameText) {
			return p.Handler
		}
	}
	// Replay as little as possible: a step's values are encoded anew each time.
	start, steps := h.top, h.grouped
	if h.stepsRepeat(ours) {
		start, steps = h.root, h.steps
	}
	made := replay(start.WithAttrs(slices.Clone(ours)), steps, ours, h.key)
	list := append([]hop.PreparedHandler{{Owner: h, Attrs: slices.Clone(ours), Handler: made}}, known[:min(len(known), kept-1)]...)
	c.Handlers.Store(&list)
	return made
}

// sameText compares only what can differ between records of one hop.Context:
// the trace ID and baggage, which are strings. A field may not be comparable.
func sameText(a, b slog.Attr) bool {
	return a.Key == b.Key && (a.Value.Kind() != slog.KindString || a.Value.Equal(b.Value))
}
