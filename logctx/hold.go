package logctx

import (
	"context"
	"log/slog"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/logattr"
)

// handlerSize is about what a handler from WithAttrs takes besides its attributes.
const handlerSize = 160

// hold gives backlog a copy of r, with ours added, for next to write.
func (h *handler) hold(ctx context.Context, backlog *correlation.Backlog, next slog.Handler, r *slog.Record, ours []slog.Attr) {
	attrs := make([]slog.Attr, 0, r.NumAttrs()+len(ours))
	r.Attrs(func(a slog.Attr) bool {
		attrs = logattr.AppendFlat(attrs, a)
		return true
	})
	c := logattr.Copier{Size: h.weight}
	when, level, message, pc := r.Time, r.Level, c.Text(r.Message), r.PC
	c.Attrs(attrs)
	attrs = append(attrs, ours...)
	if c.Kept(attrs[len(attrs)-len(ours):]); c.Shared && c.Size <= logattr.MaxHeld {
		// WithAttrs has the handler encode them now.
		c.Size += h.weight + handlerSize + encodedSize(next, attrs)
		next, attrs = next.WithAttrs(attrs), nil
	}
	if h.stock {
		ctx = context.Background() // so that the record keeps no context alive
	}
	its, handler, values := ctx, next, attrs // never assigned again, so the function takes them by value
	backlog.Hold(c.Size, func() {
		held := slog.NewRecord(when, level, message, pc)
		held.AddAttrs(values...)
		_ = handler.Handle(its, held)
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
