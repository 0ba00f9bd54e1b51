// Package kafka carries correlation IDs in Kafka record headers. It imports no
// client: its functions take the header types of franz-go, kafka-go and
// confluent-kafka-go as they are. Packages franzmw and kafkagomw do the same
// with no call for each record, and saramamw serves sarama.
package kafka

import (
	"context"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka/internal/records"
)

// Header is a client's type for one record header.
type Header interface {
	~struct {
		Key   string
		Value []byte
	}
}

// An Option is a setting for this package and those below it. A nil Option
// changes nothing.
type Option interface{ records.Option }

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) Option { return records.WithPropagator{Propagator: p} }

// Inject returns headers with the ID in ctx as the only ID. The slice passed
// in is never changed, and is what Inject returns if ctx has no ID.
func Inject[H Header](ctx context.Context, headers []H, opts ...Option) []H {
	c := &records.Carrier[H]{List: headers}
	records.Propagator(opts).Inject(ctx, c)
	return c.List
}

// InjectIfAbsent is [Inject] for a relay or an outbox: a record that has an
// identity keeps it. See [correlation.Propagator.InjectIfAbsent].
func InjectIfAbsent[H Header](ctx context.Context, headers []H, opts ...Option) []H {
	c := &records.Carrier[H]{List: headers}
	records.Propagator(opts).InjectIfAbsent(ctx, c)
	return c.List
}

// Extract returns the context in which to handle the record that has headers:
// ctx with the record's ID and trace, or a new ID, in place of its own. Call
// it for each record of a batch.
func Extract[H Header](ctx context.Context, headers []H, opts ...Option) context.Context {
	ctx, _ = records.Propagator(opts).Extract(ctx, &records.Carrier[H]{List: headers})
	return ctx
}
