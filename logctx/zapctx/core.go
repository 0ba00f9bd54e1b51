package zapctx

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"strings"

	"go.uber.org/zap/zapcore"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/logattr"
	"github.com/corrid/corrid/internal/logopt"
)

// core remembers the fields added to it, so that it can put the context's
// before them, outside any namespace, and write each key once.
type core struct {
	zapcore.Core // root with ours, then added
	root         zapcore.Core
	ours         []slog.Attr // less those that the caller has replaced
	added        []zapcore.Field
	format       correlation.LogFormat
	backlog      *correlation.Backlog
	weight       int  // see weigh
	nested       bool // added opens a namespace
	debug        bool // see correlation.DebugEnabled
}

// wrap returns a new core over next, or a copy of next if it is one of ours.
func wrap(next zapcore.Core) *core {
	if c, ok := next.(*core); ok {
		clone := *c
		return &clone
	}
	return &core{Core: next, root: next, format: logopt.Default}
}

// binding travels down With as the first field, to a core of ours that is
// under a sampler, a hook or a tee. Wrapped again, that core would take the
// new ID for a repeat of its own.
type binding struct {
	ctx     context.Context
	backlog *correlation.Backlog
	taken   bool
}

// bind returns next with what ctx holds.
func bind(ctx context.Context, backlog *correlation.Backlog, next zapcore.Core) zapcore.Core {
	if _, direct := next.(*core); !direct && !isStock(next) { // a stock core hides none of ours
		b := &binding{ctx: correlation.Detach(ctx), backlog: backlog} // a core may keep its fields
		marker := []zapcore.Field{{Type: zapcore.SkipType, Interface: b}}
		if next.With(marker); b.taken {
			// The plain fields are for the other branches of a tee.
			return next.With(append(marker, toFields(logopt.Default.AppendAttrs(ctx, nil))...))
		}
	}
	c := wrap(next)
	fresh := len(c.ours) == 0 && !c.nested
	var room [8]slog.Attr
	if c.ours = slices.Clone(c.format.AppendAttrs(ctx, room[:0])); len(c.ours) == 0 {
		return next
	}
	c.debug, c.backlog = correlation.DebugEnabled(ctx), backlog
	switch ours, added := c.settle(c.added, false); {
	case !fresh || len(ours) < len(c.ours) || len(added) < len(c.added):
		c.ours, c.Core = ours, c.root.With(append(toFields(ours), added...))
	case backlog != nil:
		c.Core = lazyWith(c.Core, ours)
	default:
		c.Core = c.Core.With(toFields(ours)) // without encoding added a second time
	}
	c.weigh()
	return c
}

// contextTypes are the types of field in which any context can stand.
var contextTypes = []zapcore.FieldType{zapcore.StringerType, zapcore.ReflectType, zapcore.SkipType}

// settle returns what stays of ours and of the caller's fields, where a key is in both.
// A context among the fields is marked, since a core may ship the entry with it.
func (c *core) settle(fields []zapcore.Field, nested bool) (ours []slog.Attr, kept []zapcore.Field) {
	ours = c.ours
	for i := 0; i < len(fields); i++ {
		key, kind := fields[i].Key, fields[i].Type
		if ctx, ok := fields[i].Interface.(context.Context); ok && slices.Contains(contextTypes, kind) && correlation.FromContext(ctx) != "" {
			fields = slices.Clone(fields)
			fields[i].Interface = correlation.InLogger(ctx)
		}
		switch {
		case !logattr.HasKey(ours, key):
		case !logattr.Displaces(ours, key, nested, c.format.IDKey):
			if !nested && kind != zapcore.SkipType {
				ours = slices.DeleteFunc(slices.Clone(ours), func(a slog.Attr) bool { return a.Key == key })
			}
		case kind == zapcore.NamespaceType:
			fields = slices.Clone(fields)
			fields[i].Key += "_"
		default:
			fields = slices.Concat(fields[:i], fields[i+1:])
			i--
		}
		nested = nested || kind == zapcore.NamespaceType
	}
	return ours, fields
}

// having returns the wrapped core with only some of ours, which it has encoded already.
func (c *core) having(ours []slog.Attr) zapcore.Core {
	if len(ours) == len(c.ours) {
		return c.Core
	}
	_, added := c.settle(c.added, false)
	return c.root.With(append(toFields(ours), added...))
}

func (c *core) With(fields []zapcore.Field) zapcore.Core {
	if len(fields) > 0 {
		if b, ok := fields[0].Interface.(*binding); ok {
			b.taken = true
			return bind(b.ctx, b.backlog, c)
		}
	}
	ours, kept := c.settle(fields, c.nested)
	clone := *c
	clone.Core, clone.ours, clone.added = c.having(ours).With(kept), ours, slices.Concat(c.added, fields)
	clone.nested = c.nested || slices.ContainsFunc(fields, func(f zapcore.Field) bool { return f.Type == zapcore.NamespaceType })
	clone.weigh()
	return &clone
}

// wants reports whether level is to be written or held, even if the wrapped core would hide it.
func (c *core) wants(level zapcore.Level) bool {
	return level >= zapcore.DebugLevel && (c.debug || c.backlog.Enabled()) && c.Core.Enabled(zapcore.ErrorLevel)
}

func (c *core) Enabled(level zapcore.Level) bool { return c.Core.Enabled(level) || c.wants(level) }

// Level keeps zap.Logger.Level as cheap and as exact as it was.
func (c *core) Level() zapcore.Level {
	if c.wants(zapcore.DebugLevel) {
		return min(zapcore.LevelOf(c.Core), zapcore.DebugLevel)
	}
	return zapcore.LevelOf(c.Core)
}

func (c *core) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	ours, fields := c.settle(fields, c.nested)
	return c.having(ours).Write(entry, fields)
}

// Check lets the wrapped core choose where the entry goes, since that is
// where samplers and tees decide, and settles the fields on their way there.
func (c *core) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if entry.Level >= zapcore.ErrorLevel {
		c.backlog.Flush()
	}
	switch enabled := c.Core.Enabled(entry.Level); {
	case !enabled && c.wants(entry.Level):
		return checked.AddCore(entry, hidden{c})
	case len(c.ours) == 0:
		return c.Core.Check(entry, checked)
	case enabled && reflect.TypeOf(c.Core) == writerType: // it has no choice to make
		return checked.AddCore(entry, c)
	}
	if chosen := c.Core.Check(entry, nil); chosen != nil {
		return checked.AddCore(entry, pending{c, chosen})
	}
	return checked
}

// pending is the core for one entry that has passed Check.
type pending struct {
	*core
	chosen *zapcore.CheckedEntry
}

func (p pending) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	ours, fields := p.settle(fields, p.nested)
	if len(ours) < len(p.ours) {
		return force(p.having(ours), entry, fields)
	}
	return write(p.chosen, entry, fields)
}

// force writes an entry past any sampler. One below c's level goes to the most
// verbose outputs, and not to one that takes only errors.
func force(c zapcore.Core, entry zapcore.Entry, fields []zapcore.Field) error {
	asked := entry
	asked.Level = max(entry.Level, zapcore.LevelOf(c))
	return write(unsampled(c).Check(asked, nil), entry, fields)
}

func write(chosen *zapcore.CheckedEntry, entry zapcore.Entry, fields []zapcore.Field) error {
	if chosen == nil {
		return nil
	}
	report := new(failure)
	chosen.Entry, chosen.ErrorOutput = entry, report // the logger has since added the caller and the stack
	chosen.Write(fields...)
	return report.err
}

// failure catches the report of a failed write, the only form in which a
// CheckedEntry tells of one.
type failure struct{ err error }

func (f *failure) Write(report []byte) (int, error) {
	f.err = errors.New(strings.TrimSpace(string(report)))
	return len(report), nil
}

func (*failure) Sync() error { return nil }
