package zapctx

import (
	"errors"
	"log/slog"
	"slices"
	"strings"

	"go.uber.org/zap/zapcore"

	"github.com/corrid/corrid/internal/hop"
)

// core remembers the fields added to it, so that it can put the context's
// before them: above any namespace, and in place of any with the same key.
type core struct {
	zapcore.Core // root with ours, then added
	root         zapcore.Core
	ours         []slog.Attr
	added        []zapcore.Field
	nested       bool // added opens a namespace
	key          string
}

// wrap returns a new core over next, or a copy of next if it is one of ours.
func wrap(next zapcore.Core) *core {
	if c, ok := next.(*core); ok {
		clone := *c
		return &clone
	}
	return &core{Core: next, root: next, key: hop.IDKey}
}

func (c *core) bind(ours []slog.Attr) {
	c.ours = ours
	fields := make([]zapcore.Field, len(ours), len(ours)+len(c.added))
	for i, attr := range ours {
		fields[i] = field(attr)
	}
	c.Core = c.root.With(append(fields, c.withoutRepeats(c.added, false)...))
}

// withoutRepeats returns fields less those that would repeat ours.
func (c *core) withoutRepeats(fields []zapcore.Field, nested bool) []zapcore.Field {
	for i, f := range fields {
		if f.Type == zapcore.NamespaceType {
			nested = true
		} else if hop.Repeats(c.ours, f.Key, nested, c.key) {
			return slices.Concat(fields[:i], c.withoutRepeats(fields[i+1:], nested))
		}
	}
	return fields
}

func (c *core) With(fields []zapcore.Field) zapcore.Core {
	clone := *c
	clone.Core = c.Core.With(c.withoutRepeats(fields, c.nested))
	clone.added = slices.Concat(c.added, fields)
	clone.nested = c.nested || slices.ContainsFunc(fields, func(f zapcore.Field) bool { return f.Type == zapcore.NamespaceType })
	return &clone
}

// Level keeps zap.Logger.Level as cheap and as exact as it was.
func (c *core) Level() zapcore.Level { return zapcore.LevelOf(c.Core) }

func (c *core) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	return c.Core.Write(entry, c.withoutRepeats(fields, c.nested))
}

// Check lets the wrapped core choose where the entry goes, since that is
// where samplers and tees decide, and filters the fields on their way there.
func (c *core) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if len(c.ours) == 0 {
		return c.Core.Check(entry, checked)
	}
	chosen := c.Core.Check(entry, nil)
	if chosen == nil {
		return checked
	}
	return checked.AddCore(entry, &pendingWrite{core: c, chosen: chosen})
}

// pendingWrite is the core for one entry that has passed Check.
type pendingWrite struct {
	*core
	chosen *zapcore.CheckedEntry
	failed error
}

func (p *pendingWrite) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	p.chosen.Entry = entry // the logger has since added the caller and the stack
	p.chosen.ErrorOutput = (*failure)(p)
	p.chosen.Write(p.withoutRepeats(fields, p.nested)...)
	return p.failed
}

// failure catches the report of a failed write, the only form in which a
// CheckedEntry tells of one.
type failure pendingWrite

func (f *failure) Write(report []byte) (int, error) {
	f.failed = errors.New(strings.TrimSpace(string(report)))
	return len(report), nil
}

func (*failure) Sync() error { return nil }
