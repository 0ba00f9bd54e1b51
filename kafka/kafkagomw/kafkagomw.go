// Package kafkagomw sends correlation IDs through a kafka-go writer. To read
// them, give each message's Headers to [kafka.Extract].
package kafkagomw

import (
	"cmp"
	"context"
	"errors"
	"slices"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka"
	"github.com/corrid/corrid/kafka/internal/records"
)

// An Option is a setting for [NewWriter].
type Option = kafka.Option

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) Option { return kafka.WithPropagator(p) }

// Writer is a kafka-go writer whose messages carry a correlation ID. It is
// safe for concurrent use.
type Writer struct {
	*kafkago.Writer
	opts []Option
}

// NewWriter wraps w.
func NewWriter(w *kafkago.Writer, opts ...Option) *Writer { return &Writer{w, opts} }

// WriteMessages writes msgs, giving the ID in ctx to each one that has no
// identity of its own. The caller's messages are not changed.
//
// With hop records on, each message leaves one. An Async writer does not tell its
// caller the result, so there only a message that is refused at once leaves one.
func (w *Writer) WriteMessages(ctx context.Context, msgs ...kafkago.Message) error {
	p := records.Propagator(w.opts)
	msgs = slices.Clone(msgs)
	var calls []correlation.Call
	for i, msg := range msgs {
		c := &records.Carrier[kafkago.Header]{List: msg.Headers}
		p.InjectIfAbsent(ctx, c)
		if msgs[i].Headers = c.List; p.LogsHops() {
			calls = append(calls, records.BeginPublish(ctx, p, cmp.Or(msg.Topic, w.Topic), c))
		}
	}
	err := w.Writer.WriteMessages(ctx, msgs...)
	if calls == nil || w.Async && err == nil {
		return err
	}
	var each kafkago.WriteErrors
	if !errors.As(err, &each) || len(each) != len(calls) {
		each = slices.Repeat([]error{err}, len(calls))
	}
	for i, call := range calls {
		call.End(records.Outcome(each[i]))
	}
	return err
}
