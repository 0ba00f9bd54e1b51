package logctx

import (
	"context"
	"log/slog"
	"slices"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/logattr"
	"github.com/corrid/corrid/internal/logopt"
)

// inlineAttrs is how many attributes a slog.Record has without sharing any with its copies.
const inlineAttrs = 5

// handler remembers the With calls made on it, so that it can put the
// context's attributes outside any group, and write each key once.
type handler struct {
	root   slog.Handler // as it was wrapped
	attrs  []slog.Attr  // those added before the first group
	top    slog.Handler // root with attrs
	groups []group
	full   slog.Handler // top with groups
	format correlation.LogFormat
	weight int  // about how many bytes a held record keeps alive through full
	stock  bool // root is slog's own, which ignores a record's context

	bound   context.Context // see Logger; nil if there is none
	backlog *correlation.Backlog
}

// A group is one call of WithGroup, and the attributes that were added after it.
type group struct {
	name  string
	attrs []slog.Attr
}

// wrap returns a new handler over next, or a copy of next if it is one of ours.
func wrap(next slog.Handler) *handler {
	stock := false
	switch h := next.(type) {
	case *handler:
		clone := *h
		return &clone
	case *slog.JSONHandler, *slog.TextHandler:
		stock = true
	default:
		if stock = isBuiltin(next); stock {
			next = redirected(next)
		}
	}
	return &handler{root: next, top: next, full: next, format: logopt.Default, stock: stock}
}

func (h *handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	flat, clone := logattr.Members(slog.GroupValue(attrs...)), *h
	clone.full = h.full.WithAttrs(slices.Clone(flat)) // a handler owns the slice it is given
	clone.weight += handlerSize + logattr.Weight(flat...)
	if len(h.groups) == 0 {
		clone.top, clone.attrs = clone.full, slices.Concat(h.attrs, flat)
		return &clone
	}
	clone.groups = slices.Clone(h.groups)
	last := &clone.groups[len(h.groups)-1]
	last.attrs = new(logattr.Copier).AppendAll(slices.Clip(last.attrs), flat) // they are encoded again for each record
	return &clone
}

func (h *handler) WithGroup(name string) slog.Handler {
	if name == "" {
		return h
	}
	clone := *h
	clone.full, clone.groups = h.full.WithGroup(name), append(slices.Clip(h.groups), group{name: name})
	return &clone
}

// scope returns the context and backlog that decide on a record logged with ctx.
func (h *handler) scope(ctx context.Context, level slog.Level) (context.Context, *correlation.Backlog) {
	switch {
	case h.bound == nil || correlation.FromContext(ctx) != "":
		return ctx, correlation.BacklogOf(ctx)
	case ctx == nil || ctx == context.Background(),
		!h.full.Enabled(ctx, level) && !correlation.DebugEnabled(ctx): // only the bound context can let it through
		return h.bound, h.backlog
	default:
		return ctx, h.backlog
	}
}

func (h *handler) Enabled(ctx context.Context, level slog.Level) bool {
	if h.bound == nil && h.full.Enabled(ctx, level) {
		return true
	}
	ctx, backlog := h.scope(ctx, level)
	return h.bound != nil && h.full.Enabled(ctx, level) ||
		logopt.WantsDebug(ctx, backlog, level) && h.full.Enabled(ctx, slog.LevelError) // a silenced logger stays silent
}

func (h *handler) Handle(ctx context.Context, r slog.Record) error {
	var room [8]slog.Attr
	ours := h.appendOurs(ctx, &r, room[:0])
	ctx, backlog := h.scope(ctx, r.Level)
	passed := ctx
	if !h.stock {
		passed = correlation.InLogger(ctx)
	}

	next := h.full
	if h.needsMerge(&r, ours) {
		next, ours = h.merge(&r, ours), nil
	}
	if backlog != nil {
		if !h.full.Enabled(passed, r.Level) && !correlation.DebugEnabled(ctx) {
			h.hold(passed, backlog, next, &r, ours)
			return nil
		}
		if r.Level >= slog.LevelError {
			backlog.Flush()
		}
	}
	if r.NumAttrs() > inlineAttrs {
		r = r.Clone()
	}
	r.AddAttrs(ours...)
	return next.Handle(passed, r)
}

// appendOurs appends the attributes that r is to be given.
func (h *handler) appendOurs(ctx context.Context, r *slog.Record, ours []slog.Attr) []slog.Attr {
	ours = correlation.AppendAttrs(ctx, ours)
	if h.format != logopt.Default || len(ours) == 0 && len(h.attrs)+len(h.groups) > 0 {
		given := len(ours) == 0
		if ours = h.format.AppendAttrs(ctx, ours[:0]); given && len(ours) > 0 {
			replaceAttrs(r, logopt.Strip(ctx, r)) // a hop record has them already, but without regard to this handler
		}
	}
	if h.bound == nil || correlation.FromContext(ctx) != "" {
		return ours
	}
	n := len(ours)
	all := h.format.AppendAttrs(h.bound, ours)
	added := slices.DeleteFunc(all[n:], func(a slog.Attr) bool { return logattr.HasKey(all[:n], a.Key) })
	return all[:n+len(added)]
}

// needsMerge reports whether ours, added to r, might land in a group or repeat a key.
func (h *handler) needsMerge(r *slog.Record, ours []slog.Attr) bool {
	if len(ours) == 0 {
		return false
	}
	found := len(h.groups) > 0
	for i := range h.attrs {
		found = found || logattr.HasKey(ours, h.attrs[i].Key)
	}
	r.Attrs(func(a slog.Attr) bool {
		found = found || a.Key == "" || logattr.HasKey(ours, a.Key)
		return !found
	})
	return found
}

// merge remakes r with ours, and with the open groups as attributes. It returns
// the handler that is to take it.
func (h *handler) merge(r *slog.Record, ours []slog.Attr) slog.Handler {
	idKey, attrs := h.format.IDKey, logattr.Of(r)
	for i, g := range slices.Backward(h.groups) {
		if len(g.attrs) > 0 {
			attrs = slices.Concat(g.attrs, attrs)
		}
		attrs = slices.DeleteFunc(attrs, func(a slog.Attr) bool {
			return logattr.Displaces(ours, a.Key, true, idKey) && a.Value.Kind() != slog.KindGroup
		})
		if i == 0 && logattr.Displaces(ours, g.name, false, idKey) {
			g.name += "_" // or the whole group would give way
		}
		if len(attrs) > 0 {
			attrs = []slog.Attr{{Key: g.name, Value: slog.GroupValue(attrs...)}}
		}
	}
	next := h.top
	if slices.ContainsFunc(h.attrs, func(a slog.Attr) bool { return logattr.Displaces(ours, a.Key, false, idKey) }) {
		next, attrs = h.root, slices.Concat(h.attrs, attrs)
	} else {
		ours = slices.DeleteFunc(ours, func(a slog.Attr) bool { return logattr.HasKey(h.attrs, a.Key) })
	}
	replaceAttrs(r, logattr.Merge(attrs, ours, idKey))
	return next
}

func replaceAttrs(r *slog.Record, attrs []slog.Attr) {
	*r = slog.NewRecord(r.Time, r.Level, r.Message, r.PC)
	r.AddAttrs(attrs...)
}
