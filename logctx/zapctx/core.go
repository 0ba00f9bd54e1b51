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

// binding travels down With as the first field, to a core of ours that is
// under a sampler, a hook or a tee. Wrapped again, that core would take the
// new ID for a repeat of its own.
type binding struct {
	view  hop.View
	taken bool
}

// bind returns next with what view holds.
func bind(next zapcore.Core, view hop.View) zapcore.Core {
	if _, direct := next.(*core); !direct {
		b := &binding{view: view}
		marker := []zapcore.Field{{Type: zapcore.SkipType, Interface: b}}
		if next.With(marker); b.taken {
			// The plain fields are for the other branches of a tee.
			return next.With(append(marker, toFields(view.AppendAttrs(nil, hop.IDKey))...))
		}
	}
	c := wrap(next)
	fresh := len(c.ours) == 0 && !c.nested
	c.ours = view.AppendAttrs(nil, c.key)
	if kept := c.withoutRepeats(c.added, false); fresh && len(kept) == len(c.added) {
		c.Core = c.Core.With(toFields(c.ours)) // without encoding added a second time
	} else {
		c.Core = c.root.With(append(toFields(c.ours), kept...))
	}
	return c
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
	if len(fields) > 0 {
		if b, ok := fields[0].Interface.(*binding); ok {
			b.taken = true
			return bind(c, b.view)
		}
	}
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
