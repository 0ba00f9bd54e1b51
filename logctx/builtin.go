package logctx

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"slices"
	"strings"
	"time"
)

// isBuiltin reports whether h is the handler that slog starts with. That one
// writes through the log package, and slog.SetDefault points the log package
// at the new default handler, so a default that wraps it would deadlock.
func isBuiltin(h slog.Handler) bool { return fmt.Sprintf("%T", h) == "*slog.defaultHandler" }

// builtin stands in for that handler, with a log.Logger of its own.
type builtin struct {
	slog.Handler // the real one, for Enabled, which follows slog.SetLogLoggerLevel
	logger       *log.Logger
	steps        []step
}

func newBuiltin(h slog.Handler) builtin {
	// The log package would name this file as the source of every record.
	flags := log.Flags() &^ (log.Lshortfile | log.Llongfile)
	return builtin{Handler: h, logger: log.New(log.Writer(), log.Prefix(), flags)}
}

func (b builtin) WithAttrs(attrs []slog.Attr) slog.Handler { return b.with(step{attrs: attrs}) }
func (b builtin) WithGroup(name string) slog.Handler       { return b.with(step{group: name}) }

func (b builtin) with(s step) builtin {
	b.steps = append(slices.Clip(b.steps), s)
	return b
}

func (b builtin) Handle(ctx context.Context, r slog.Record) error {
	// A text handler spells the attributes, after a start that is always the same.
	level, message := r.Level, r.Message
	r.Time, r.Level, r.Message = time.Time{}, slog.LevelInfo, ""
	var line strings.Builder
	if err := replay(slog.NewTextHandler(&line, nil), b.steps, nil, "").Handle(ctx, r); err != nil {
		return err
	}
	return b.logger.Output(0, level.String()+" "+message+strings.TrimPrefix(line.String(), `level=INFO msg=""`))
}
