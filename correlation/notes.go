package correlation

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/corrid/corrid/internal/logattr"
)

const maxAnnotations = 64

// notes are what a hop learns while it runs, for its record.
type notes struct {
	annotations []slog.Attr
	operation   string
	cause       error
	stream      bool
	inner       *Outcome  // how the request ended for an inner middleware
	panicked    *panicked // a panic that was recovered between two middlewares
}

var noNotes notes

// Annotate adds attrs to the hop record of the request or [Run] that ctx is in.
// A later attribute replaces an earlier one with the same key, and corrid's own
// keys stay. A record takes up to 64. Secrets in them are redacted.
//
// It is safe to call from any goroutine. It does nothing without [WithHopLog],
// or once the record has been written.
func Annotate(ctx context.Context, attrs ...slog.Attr) {
	r := recordOf(ctx)
	if r == nil {
		return
	}
	added := logattr.Keyed(attrs)
	for i := range added {
		added[i] = safeAttr(added[i])
	}
	r.note(func(n *notes) {
		for _, attr := range added {
			if i := slices.IndexFunc(n.annotations, func(a slog.Attr) bool { return a.Key == attr.Key }); i >= 0 {
				n.annotations[i] = attr
			} else if len(n.annotations) < maxAnnotations {
				n.annotations = append(n.annotations, attr)
			}
		}
	})
}

// SetError puts err on the hop record of the request or [Run] that ctx is in, as
// the cause of its failure. Call it where a handler turns an error into a status.
// The status still decides the level. A later error replaces an earlier one, and
// nil does nothing. Like [Annotate], it is safe to call from any goroutine.
func SetError(ctx context.Context, err error) {
	if r := recordOf(ctx); r != nil && err != nil {
		cause := errors.New(errorText(err)) // now, since the text may point into a buffer that is reused
		r.note(func(n *notes) { n.cause = cause })
	}
}

// SetOperation names the request or [Run] that ctx is in, such as
// "GET /orders/{id}", for a router that corrid does not know. It beats the route
// that an adapter finds. An empty name does nothing. Like [Annotate], it is safe
// to call from any goroutine.
func SetOperation(ctx context.Context, name string) {
	if r := recordOf(ctx); r != nil && name != "" {
		r.note(func(n *notes) { n.operation = strings.Clone(shorten(name, maxName)) })
	}
}

// recordOf returns the record of the hop that ctx is in, or nil.
func recordOf(ctx context.Context) *record {
	if s, _ := stateOf(ctx); s.hop != nil {
		return s.hop.record
	}
	return nil
}

// note lets change edit the notes. It reports false if the hop has ended.
func (r *record) note(change func(*notes)) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return false
	}
	if r.notes == nil {
		r.notes = new(notes)
	}
	change(r.notes)
	return true
}

func (r *record) markStream() { r.note(func(n *notes) { n.stream = true }) }
