package zapctx

import (
	"log/slog"
	"reflect"
	"slices"
	"sync"

	"go.uber.org/zap/zapcore"

	"github.com/corrid/corrid/internal/logattr"
)

// hidden is the core for an entry below the logger's level. It writes the entry
// if debug was asked for, and otherwise gives the backlog a copy.
type hidden struct{ *core }

func (h hidden) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	ours, fields := h.settle(fields, h.nested)
	next := h.having(ours)
	if h.debug {
		return force(next, entry, fields)
	}

	const entrySize = 128
	d := spare.Get().(*held)
	c := &d.copier
	c.Begin(entrySize + len(entry.Stack) + h.weight)
	entry.Message = c.Text(entry.Message)
	d.core, d.entry, d.fields = next, entry, append(d.fields, fields...)
	c.Size += cap(d.fields) * int(reflect.TypeFor[zapcore.Field]().Size())
	for i := range d.fields {
		switch f := &d.fields[i]; f.Type {
		case zapcore.StringType:
			f.String = c.Text(f.String)
		case zapcore.ObjectMarshalerType, zapcore.InlineMarshalerType, zapcore.ArrayMarshalerType:
			c.Shared = true // it chooses what is read
		case zapcore.TimeType: // it points only to a zone
		default:
			f.Interface = c.Any(f.Interface)
		}
	}
	if c.Shared && c.Size <= logattr.MaxHeld {
		// With has the core encode them now.
		if encoded, err := zapcore.NewJSONEncoder(zapcore.EncoderConfig{}).EncodeEntry(entry, d.fields); err == nil {
			c.Size += h.weight + encoded.Len()
			encoded.Free()
		}
		d.core, d.fields = next.With(d.fields), nil
	}
	h.backlog.Hold(c.Size, d)
	return nil
}

// weigh works out about how many bytes a held entry keeps alive through c, which
// may have been made for that entry alone.
func (c *core) weigh() {
	if c.backlog == nil {
		return
	}
	const encoderSize = 1200
	c.weight = encoderSize + logattr.Weight(c.ours...)
	for _, f := range c.added {
		c.weight += logattr.Weight(slog.String(f.Key, f.String), slog.Any("", f.Interface))
	}
}

// held is an entry that waits for its core. Most are never written, so they are used again.
type held struct {
	core   zapcore.Core
	entry  zapcore.Entry
	fields []zapcore.Field
	copier logattr.Copier
}

var spare = sync.Pool{New: func() any { return new(held) }}

func (d *held) Write() { _ = force(d.core, d.entry, d.fields) }

func (d *held) Discard() {
	if cap(d.fields) <= 16 { // a large one would take the room of many
		clear(d.fields)
		d.core, d.entry.Message, d.entry.Stack, d.fields = nil, "", "", d.fields[:0]
		spare.Put(d)
	}
}

// lazy is a core that adds ours when it first writes, since a request whose
// entries are all held never needs them.
type lazy struct {
	zapcore.Core // without ours
	ours         []slog.Attr
	once         sync.Once
	full         zapcore.Core
}

// lazyWith returns c with ours. Only texts can wait, because other values may change.
func lazyWith(c zapcore.Core, ours []slog.Attr) zapcore.Core {
	if slices.ContainsFunc(ours, func(a slog.Attr) bool { return a.Value.Kind() != slog.KindString }) {
		return c.With(toFields(ours))
	}
	return &lazy{Core: c, ours: ours}
}

func (l *lazy) With(fields []zapcore.Field) zapcore.Core { return l.get().With(fields) }

func (l *lazy) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	return l.get().Write(entry, fields)
}

func (l *lazy) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	return l.get().Check(entry, checked)
}

func (l *lazy) get() zapcore.Core {
	l.once.Do(func() { l.full = l.Core.With(toFields(l.ours)) })
	return l.full
}
