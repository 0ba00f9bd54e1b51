// Package logctx writes the correlation ID, and what else corrid keeps in a
// context, into every log/slog record.
//
// Call corrid.Setup, or wrap a handler with [NewHandler]. Then log with the Context
// methods, such as [slog.InfoContext].
//
// The keys, each written only when it has a value,
// are correlation_id, trace_id, hop_id, causation_id, client_correlation_id,
// scope, the fields of correlation.WithFields, and the baggage keys given to
// correlation.WithBaggage. They come at the top level, whatever groups are
// open, and once. Under the first five corrid's value wins, and under the others
// a value that the caller logs does.
package logctx

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/logopt"
)

// An Option is a setting for [NewHandler], and for the packages below this one.
type Option interface{ logopt.Option }

// WithKey logs the ID under key. The default, also meant by "", is correlation_id.
func WithKey(key string) Option {
	return logopt.Func(func(f *correlation.LogFormat) { f.IDKey = cmp.Or(key, f.IDKey) })
}

// WithTraceIDs logs trace_id and span_id in every record that has a trace, with
// or without a correlation ID. Grafana and others link logs to traces by those
// keys. With no tracer in the service, span_id is the caller's span.
func WithTraceIDs() Option {
	return logopt.Func(func(f *correlation.LogFormat) { f.TraceIDs = true })
}

// NewHandler returns a handler that adds what the context holds to each record
// and passes it to next. A record whose context holds nothing is unchanged.
//
// Give it a handler with no open groups, which it cannot reach above. It cannot see
// next's attributes either, so it may repeat one of their keys. A nil next means the
// default logger's handler. The result may be given to [slog.SetDefault] even if
// next is slog's built-in handler.
//
// To keep its keys outside a group, the handler encodes the group's attributes
// again for each record. It copies plain data for that, but not a struct that has private
// fields or encodes itself, so do not change one after giving it to With inside a group.
func NewHandler(next slog.Handler, opts ...Option) slog.Handler {
	if next == nil {
		next = slog.Default().Handler()
	}
	h := wrap(next)
	h.format = logopt.Apply(h.format, opts)
	return h
}

// Logger returns a logger that adds what ctx holds now, for code that logs
// without a context. A record logged with a context that has an ID gets
// what that one holds instead. A nil base means [slog.Default].
func Logger(ctx context.Context, base *slog.Logger) *slog.Logger {
	if base == nil {
		base = slog.Default()
	}
	h := wrap(base.Handler())
	var room [12]slog.Attr
	if len(h.format.AppendAttrs(ctx, room[:0])) == 0 {
		return base
	}
	h.bound, h.backlog = correlation.Detach(ctx), correlation.BacklogOf(ctx)
	return slog.New(h)
}

// Batch returns the attribute correlation_ids, whatever [WithKey] says, which
// lists the distinct IDs in ctxs. Log it with a record about a whole batch of
// messages, and a search for any one of them finds that record.
func Batch(ctxs ...context.Context) slog.Attr {
	ids := make([]string, 0, len(ctxs))
	seen := map[string]bool{"": true}
	for _, ctx := range ctxs {
		if id := correlation.FromContext(ctx); !seen[id] {
			ids, seen[id] = append(ids, id), true
		}
	}
	return slog.Any("correlation_ids", ids)
}
