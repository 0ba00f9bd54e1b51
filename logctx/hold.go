package logctx

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/logattr"
)

// handlerSize is about what a handler from WithAttrs takes besides its attributes.
const handlerSize = 160

// held is a record that waits in a backlog. Most are never written, so they are used again.
type held struct {
	ctx     context.Context
	handler slog.Handler
	time    time.Time
	level   slog.Level
	message string
	pc      uintptr
	attrs   []slog.Attr
	copier  logattr.Copier
}

var spare = sync.Pool{New: func() any { return new(held) }}

// hold gives backlog a copy of r, with ours added, for next to write.
func (h *handler) hold(ctx context.Context, backlog *correlation.Backlog, next slog.Handler, r *slog.Record, ours []slog.Attr) {
	if h.stock {
		ctx = context.Background() // so that the record keeps no context alive
	} else {
		ctx = context.WithoutCancel(ctx) // a handler may send the record with it
	}
	d := spare.Get().(*held)
	c := &d.copier
	c.Begin(h.weight)
	d.ctx, d.handler, d.time, d.level, d.message, d.pc = ctx, next, r.Time, r.Level, c.Text(r.Message), r.PC
	r.Attrs(func(a slog.Attr) bool {
		d.attrs = c.Append(d.attrs, a)
		return true
	})
	for _, a := range ours {
		if a.Value.Kind() == slog.KindString { // a context's texts are its own already
			d.attrs, c.Size = append(d.attrs, a), c.Size+len(a.Value.String())
		} else {
			d.attrs = c.Append(d.attrs, a)
		}
	}
	if c.Shared && c.Size <= logattr.MaxHeld {
		// WithAttrs has the handler encode them now, and it owns the slice.
		c.Size += h.weight + handlerSize + encodedSize(next, d.attrs)
		d.handler, d.attrs = next.WithAttrs(d.attrs), nil
	}
	backlog.Hold(c.Size+cap(d.attrs)*logattr.AttrSize, d)
}

func (d *held) Write() {
	r := slog.NewRecord(d.time, d.level, d.message, d.pc)
	r.AddAttrs(d.attrs...)
	_ = d.handler.Handle(d.ctx, r)
}

func (d *held) Discard() {
	if cap(d.attrs) <= 16 { // a large one would take the room of many
		clear(d.attrs)
		d.ctx, d.handler, d.message, d.attrs = nil, nil, "", d.attrs[:0]
		spare.Put(d)
	}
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
