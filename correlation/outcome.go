package correlation

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
)

// Outcome says how a call ended, for its hop record. Describe what the other
// side saw, and give no status if that is not known. Every field is optional.
type Outcome struct {
	// Operation replaces the one that the call began with. Use it for a route,
	// such as "GET /orders/{id}", which is known only after routing.
	Operation string

	Status        int    // the HTTP status
	GRPCStatus    string // the gRPC code as codes.Code.String spells it, such as "NotFound"
	ResponseBytes int64  // the length of the body that a server wrote; negative if it is not known

	// Err is logged. It makes the record an ERROR only if there is no status.
	Err error

	// Broken is why the answer did not reach the other side whole, such as a write
	// that timed out. It is logged, and makes the record an ERROR whatever the status.
	Broken error

	// Canceled says that the client left before it had the whole answer, which is
	// nobody's error. A call that has an Err and no status counts as canceled too,
	// if its context was.
	Canceled bool

	// Panic is what recover returned. [Call.End] logs it with the stack, and then
	// panics again with the same value.
	Panic any
}

// serverFaults are the gRPC codes that blame the server, as in OpenTelemetry's
// semantic conventions.
var serverFaults = []string{"Unknown", "DeadlineExceeded", "Unimplemented", "Internal", "Unavailable", "DataLoss"}

func (o *Outcome) failed() bool {
	switch {
	case o.GRPCStatus != "":
		return slices.Contains(serverFaults, o.GRPCStatus)
	case o.Status != 0:
		return o.Status >= 500
	default:
		return o.Err != nil
	}
}

// fillFrom takes from an inner middleware's outcome what only that one knows.
func (o *Outcome) fillFrom(inner *Outcome) {
	o.Operation, o.GRPCStatus = cmp.Or(inner.Operation, o.Operation), cmp.Or(o.GRPCStatus, inner.GRPCStatus)
	if o.Err == nil || o.Canceled && inner.Err != nil {
		o.Err = inner.Err
	}
}

type hopMessages struct{ done, failed, panicked, canceled string }

func messagesFor(kind HopKind) hopMessages {
	switch kind {
	case HopServer:
		return hopMessages{"request served", "request failed", "request panicked", "request canceled"}
	case HopClient:
		return hopMessages{"call made", "call failed", "call panicked", "call canceled"}
	case HopProducer:
		return hopMessages{"message published", "publish failed", "publish panicked", "publish canceled"}
	case HopConsumer:
		return hopMessages{"message handled", "message failed", "message panicked", "message canceled"}
	default:
		return hopMessages{"job done", "job failed", "job panicked", "job canceled"}
	}
}

// judge returns the level and message for a hop that ran in ctx.
func judge(ctx context.Context, kind HopKind, o *Outcome, p *panicked) (slog.Level, string) {
	canceled := o.Canceled || o.GRPCStatus == "Canceled"
	if kind != HopConsumer && kind != HopJob && o.Err != nil && o.Status == 0 && o.GRPCStatus == "" {
		canceled = canceled || errors.Is(ctx.Err(), context.Canceled)
	}
	switch words := messagesFor(kind); {
	case p != nil && (p.stack != "" || !canceled && o.Broken == nil):
		return slog.LevelError, words.panicked
	case o.Broken != nil, o.failed() && !canceled:
		return slog.LevelError, words.failed
	case canceled:
		return slog.LevelInfo, words.canceled
	default:
		return slog.LevelInfo, words.done
	}
}

// errorText joins the texts of errs, without those that another one contains.
func errorText(errs ...error) string {
	var texts []string
	for _, err := range errs {
		if err == nil {
			continue
		}
		text := redacted(err)
		if _, joined := err.(interface{ Unwrap() []error }); joined { // only now, since a line's end may end a secret
			text = strings.ReplaceAll(text, "\n", "; ")
		}
		text = printable(text, maxText)
		if !slices.ContainsFunc(texts, func(other string) bool { return strings.Contains(other, text) }) {
			texts = append(slices.DeleteFunc(texts, func(other string) bool { return strings.Contains(text, other) }), text)
		}
	}
	return shorten(strings.Join(texts, "; "), maxText)
}
