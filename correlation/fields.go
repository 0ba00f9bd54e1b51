package correlation

import (
	"context"
	"log/slog"
	"slices"

	"github.com/corrid/corrid/internal/hop"
)

// WithFields returns a context whose log records also carry attrs. A field
// replaces an earlier one with the same key, and one with no key is ignored.
// A [slog.LogValuer] is resolved now. Fields never leave the process.
// Avoid the keys that your logger writes itself, such as time and level.
func WithFields(ctx context.Context, attrs ...slog.Attr) context.Context {
	var added []slog.Attr
	for _, attr := range attrs {
		added = hop.AppendFlat(added, attr)
	}
	added = slices.DeleteFunc(added, func(a slog.Attr) bool { return a.Key == "" })
	if len(added) == 0 {
		return ctx
	}

	c := forkDiagnostics(ctx)
	old := c.Diagnostics.Fields
	fields := append(make([]slog.Attr, 0, len(old)+len(added)), old...)
	for _, attr := range added {
		if i := slices.IndexFunc(fields, func(f slog.Attr) bool { return f.Key == attr.Key }); i >= 0 {
			fields[i] = attr
		} else {
			fields = append(fields, attr)
		}
	}
	c.Diagnostics.Fields = fields
	return c
}

// WithScope returns a context one scope deeper. Log records show the whole
// path, as in scope="checkout/payment". An empty name changes nothing.
func WithScope(ctx context.Context, name string) context.Context {
	if name == "" {
		return ctx
	}
	c := forkDiagnostics(ctx)
	if outer := c.Diagnostics.Scope; outer != "" {
		name = outer + "/" + name
	}
	c.Diagnostics.Scope = name
	return c
}

// forkDiagnostics returns a context on the same hop as ctx, whose diagnostics
// the caller may replace.
func forkDiagnostics(ctx context.Context) *hop.Context {
	view := hop.Look(ctx)
	diagnostics := new(hop.Diagnostics)
	if old := view.Diagnostics(); old != nil {
		*diagnostics = *old
	}
	if view.Found == nil {
		return hop.New(view.Parent(), diagnostics)
	}
	return &hop.Context{Context: view.Parent(), Hop: view.Found.Hop, Call: view.Found.Call, Diagnostics: diagnostics}
}
