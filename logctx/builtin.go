package logctx

import (
	"context"
	"log"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"time"
)

// isBuiltin reports whether h is the handler that slog starts with. That one
// writes through the log package, and slog.SetDefault points the log package
// at the new default handler, so a default that wraps it would deadlock.
func isBuiltin(h slog.Handler) bool { return reflect.TypeOf(h).String() == "*slog.defaultHandler" }

// builtin is that handler until the default changes. From then on it writes
// the same format with a log.Logger of its own, less any attributes that the
// handler had before it was wrapped, which slog keeps to itself.
type builtin struct {
	slog.Handler
	logger *log.Logger
	steps  []step
}

func newBuiltin(h slog.Handler) builtin {
	// The log package would name this file as the source of every record.
	flags := log.Flags() &^ (log.Lshortfile | log.Llongfile)
	return builtin{Handler: h, logger: log.New(log.Writer(), log.Prefix(), flags)}
}

func (b builtin) WithAttrs(attrs []slog.Attr) slog.Handler {
	return b.with(step{attrs: attrs}, b.Handler.WithAttrs(slices.Clone(attrs)))
}

func (b builtin) WithGroup(name string) slog.Handler {
	return b.with(step{group: name}, b.Handler.WithGroup(name))
}

func (b builtin) with(s step, next slog.Handler) builtin {
	b.Handler, b.steps = next, append(slices.Clip(b.steps), s)
	return b
}

func (b builtin) Handle(ctx context.Context, r slog.Record) error {
	if isBuiltin(slog.Default().Handler()) {
		return b.Handler.Handle(ctx, r)
	}
	// A text handler spells the attributes, after a start that is always the same.
	level, message := r.Level, r.Message
	r.Time, r.Level, r.Message = time.Time{}, slog.LevelInfo, ""
	var line strings.Builder
	if err := replay(slog.NewTextHandler(&line, nil), b.steps, nil, "").Handle(ctx, r); err != nil {
		return err
	}
	return b.logger.Output(0, level.String()+" "+message+strings.TrimPrefix(line.String(), `level=INFO msg=""`))
}
