package zapctx

import (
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

	const entrySize, encoderSize = 128, 1024
	c := logattr.Copier{Size: entrySize + len(entry.Stack)}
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
			c.Size += encoderSize + encoded.Len()
			encoded.Free()
		}
		next, fields = next.With(fields), nil
	}
	h.backlog.Hold(c.Size, later(next, entry, fields))
	return nil
}

func later(c zapcore.Core, entry zapcore.Entry, fields []zapcore.Field) func() {
	return func() { _ = force(c, entry, fields) }
}
