// Package saramamw carries correlation IDs in sarama's messages. Its messages
// and interceptors hold no context, so each one is passed through [Inject] or
// [Extract].
package saramamw

import (
	"context"
	"fmt"

	"github.com/IBM/sarama"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka"
)

// An Option is a setting for [Inject] and [Extract].
type Option = kafka.Option

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) Option { return kafka.WithPropagator(p) }

// Check returns an error if config is for a Kafka without record headers.
// With such a config a consumer sees no ID and a producer refuses every
// message that has one, so call Check at start-up. A nil config stands for
// sarama's default, as it does in sarama.
func Check(config *sarama.Config) error {
	if config == nil || config.Version.IsAtLeast(sarama.V0_11_0_0) {
		return nil
	}
	return fmt.Errorf("saramamw: Config.Version is %s, but record headers need Kafka 0.11 or later", config.Version)
}

type header struct {
	Key   string
	Value []byte
}

// Inject returns a copy of msg with the ID in ctx as its only ID. Send the
// copy. If ctx has no ID, Inject returns msg.
func Inject(ctx context.Context, msg *sarama.ProducerMessage, opts ...Option) *sarama.ProducerMessage {
	if msg == nil || correlation.FromContext(ctx) == "" {
		return msg
	}
	list := make([]header, len(msg.Headers))
	for i, h := range msg.Headers {
		list[i] = header{string(h.Key), h.Value}
	}
	list = kafka.Inject(ctx, list, opts...)

	out := *msg
	out.Headers = make([]sarama.RecordHeader, len(list))
	for i, h := range list {
		out.Headers[i] = sarama.RecordHeader{Key: []byte(h.Key), Value: h.Value}
	}
	return &out
}

// Extract returns the context in which to handle msg; see [kafka.Extract].
func Extract(ctx context.Context, msg *sarama.ConsumerMessage, opts ...Option) context.Context {
	var list []header
	if msg != nil {
		for _, h := range msg.Headers {
			if h != nil {
				list = append(list, header{string(h.Key), h.Value})
			}
		}
	}
	return kafka.Extract(ctx, list, opts...)
}
