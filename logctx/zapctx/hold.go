package zapctx

import (
	"log/slog"
	"reflect"
	"slices"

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
	weight := h.weight()
	c := logattr.Copier{Size: entrySize + len(entry.Stack) + weight}
	entry.Message, fields = c.Text(entry.Message), slices.Clone(fields)
	for i := range fields {
		f := &fields[i]
		c.Size += len(f.Key) + int(reflect.TypeFor[zapcore.Field]().Size())
		if f.String = c.Text(f.String); f.Type != zapcore.TimeType { // that one has only a zone
			f.Interface = c.Any(f.Interface)
		}
	}
	if c.Shared && c.Size <= logattr.MaxHeld {
		// With has the core encode them now.
		if encoded, err := zapcore.NewJSONEncoder(zapcore.EncoderConfig{}).EncodeEntry(entry, fields); err == nil {
			c.Size += weight + encoded.Len()
			encoded.Free()
		}
		next, fields = next.With(fields), nil
	}
	h.backlog.Hold(c.Size, &held{next, entry, fields})
	return nil
}

// weight returns about how many bytes a held entry keeps alive through c, which
// may have been made for that entry alone.
func (c *core) weight() int {
	const encoderSize = 1200
	size := encoderSize + logattr.Weight(c.ours...)
	for _, f := range c.added {
		size += logattr.Weight(slog.String(f.Key, f.String), slog.Any("", f.Interface))
	}
	return size
}

// held is an entry that waits for its core.
type held struct {
	core   zapcore.Core
	entry  zapcore.Entry
	fields []zapcore.Field
}

func (h *held) Write() { _ = force(h.core, h.entry, h.fields) }
func (*held) Discard() {}
