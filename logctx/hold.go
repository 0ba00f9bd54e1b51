package logctx

import (
	"context"
	"log/slog"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/logattr"
)

// hold gives backlog a copy of r, with ours added, for next to write.
func hold(ctx context.Context, backlog *correlation.Backlog, next slog.Handler, r *slog.Record, ours []slog.Attr) {
	attrs := make([]slog.Attr, 0, r.NumAttrs()+len(ours))
	r.Attrs(func(a slog.Attr) bool {
		attrs = logattr.AppendFlat(attrs, a)
		return true
	})
	attrs = append(attrs, ours...)

	var c logattr.Copier
	when, level, message, pc := r.Time, r.Level, c.Text(r.Message), r.PC
	if c.Attrs(attrs); c.Shared && c.Size <= logattr.MaxHeld {
		// WithAttrs has the handler encode them now.
		c.Size += encodedSize(next, attrs)
		next, attrs = next.WithAttrs(attrs), nil
	}
	handler, values := next, attrs // never assigned again, so the function takes them by value
	backlog.Hold(c.Size, func() {
		held := slog.NewRecord(when, level, message, pc)
		held.AddAttrs(values...)
		_ = handler.Handle(ctx, held)
	})
}

// encodedSize returns about how many bytes h makes of attrs.
func encodedSize(h slog.Handler, attrs []slog.Attr) int {
	var size counter
	var r slog.Record
	r.AddAttrs(attrs...)
	if _, text := h.(*slog.TextHandler); text || isBuiltin(h) {
		_ = slog.NewTextHandler(&size, nil).Handle(context.Background(), r)
	} else {
		_ = slog.NewJSONHandler(&size, nil).Handle(context.Background(), r)
	}
	return int(size)
}

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
