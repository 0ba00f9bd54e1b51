// Package kafkagomw sends correlation IDs through a kafka-go writer. To read
// them, give each message's Headers to [kafka.Extract].
package kafkagomw

import (
	"context"
	"slices"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka"
)

// An Option is a setting for [NewWriter].
type Option = kafka.Option

// WithPropagator uses p's settings. Nil means the defaults.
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
// valid ID of its own. The caller's messages are not changed.
func (w *Writer) WriteMessages(ctx context.Context, msgs ...kafkago.Message) error {
	msgs = slices.Clone(msgs)
	for i := range msgs {
		msgs[i].Headers = kafka.InjectIfAbsent(ctx, msgs[i].Headers, w.opts...)
	}
	return w.Writer.WriteMessages(ctx, msgs...)
}
