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

// held is a record that waits in a backlog. Most are never written, so they are
// used again, and their texts become strings only in Write.
type held struct {
	ctx     context.Context
	handler slog.Handler
	time    time.Time
	level   slog.Level
	pc      uintptr
	attrs   []slog.Attr // the first is the message
	text    []byte      // the string values that were taken out of attrs
	pieces  []piece
}

// A piece says where one of the texts ends, and which attribute it is for.
type piece struct{ end, attr int }

var spare = sync.Pool{New: func() any { return new(held) }}

// hold gives backlog a copy of r, with ours added, for next to write.
func (h *handler) hold(ctx context.Context, backlog *correlation.Backlog, next slog.Handler, r *slog.Record, ours []slog.Attr) {
	if h.stock {
		ctx = context.Background() // so that the record keeps no context alive
	} else {
		ctx = context.WithoutCancel(ctx) // a handler may send the record with it
	}
	d := spare.Get().(*held)
	d.ctx, d.handler, d.time, d.level, d.pc = ctx, next, r.Time, r.Level, r.PC
	c := logattr.Copier{Size: h.weight}
	d.addText(&c, "", r.Message)
	r.Attrs(func(a slog.Attr) bool {
		d.add(&c, &a)
		return true
	})
	for i := range ours {
		if a := &ours[i]; a.Value.Kind() == slog.KindString { // a context's texts are its own already
			c.Size += len(a.Value.String())
		} else {
			c.Attrs(ours[i : i+1])
		}
	}
	d.attrs = append(d.attrs, ours...)
	if c.Shared && c.Size <= logattr.MaxHeld {
		// WithAttrs has the handler encode them now, and it owns the slice.
		d.restore()
		c.Size += h.weight + handlerSize + len(d.text) + encodedSize(next, d.attrs[1:])
		d.handler, d.attrs = next.WithAttrs(d.attrs[1:]), []slog.Attr{d.attrs[0]}
	}
	backlog.Hold(c.Size+cap(d.attrs)*logattr.AttrSize+cap(d.text)-len(d.text), d)
}

func (d *held) add(c *logattr.Copier, a *slog.Attr) {
	switch a.Value.Kind() {
	case slog.KindString:
		d.addText(c, a.Key, a.Value.String())
	case slog.KindAny, slog.KindGroup, slog.KindLogValuer:
		n := len(d.attrs)
		d.attrs = logattr.AppendFlat(d.attrs, *a)
		c.Attrs(d.attrs[n:])
	default:
		d.attrs = append(d.attrs, *a)
	}
}

func (d *held) addText(c *logattr.Copier, key, text string) {
	if !c.Fits(len(text)) { // the record will be dropped, or written at once
		d.attrs = append(d.attrs, slog.String(key, text))
		return
	}
	d.text = append(d.text, text...)
	d.pieces = append(d.pieces, piece{len(d.text), len(d.attrs)})
	d.attrs = append(d.attrs, slog.Attr{Key: key})
}

// restore puts the string values back.
func (d *held) restore() {
	text, start := string(d.text), 0
	for _, p := range d.pieces {
		d.attrs[p.attr].Value, start = slog.StringValue(text[start:p.end]), p.end
	}
	d.pieces = d.pieces[:0]
}

func (d *held) Write() {
	d.restore()
	r := slog.NewRecord(d.time, d.level, d.attrs[0].Value.String(), d.pc)
	r.AddAttrs(d.attrs[1:]...)
	_ = d.handler.Handle(d.ctx, r)
}

func (d *held) Discard() {
	if cap(d.text) <= 512 && cap(d.attrs) <= 16 { // a large one would take the room of many
		clear(d.attrs)
		d.ctx, d.handler, d.attrs, d.text, d.pieces = nil, nil, d.attrs[:0], d.text[:0], d.pieces[:0]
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
