// Package kafka carries correlation IDs in Kafka record headers. It imports no
// client: its functions take the header types of franz-go, kafka-go and
// confluent-kafka-go as they are. Packages franzmw and kafkagomw do the same
// with no call for each record, and saramamw serves sarama.
package kafka

import (
	"context"
	"slices"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/headers"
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
type Option interface{ apply(*settings) }

type settings struct{ propagator *correlation.Propagator }

type option func(*settings)

func (f option) apply(s *settings) { f(s) }

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) Option {
	return option(func(s *settings) { s.propagator = p })
}

func propagator(opts []Option) *correlation.Propagator {
	if len(opts) == 0 {
		return nil
	}
	var s settings
	for _, opt := range opts {
		if opt != nil {
			opt.apply(&s)
		}
	}
	return s.propagator
}

// Inject returns headers with the ID in ctx as the only ID. The slice passed
// in is never changed, and is what Inject returns if ctx has no ID.
func Inject[H Header](ctx context.Context, headers []H, opts ...Option) []H {
	c := &carrier[H]{list: headers}
	propagator(opts).Inject(ctx, c)
	return c.list
}

// InjectIfAbsent is [Inject], except that a valid ID in headers stays. Use it
// to send records on behalf of other requests, as an outbox relay does.
func InjectIfAbsent[H Header](ctx context.Context, headers []H, opts ...Option) []H {
	c := &carrier[H]{list: headers}
	propagator(opts).InjectIfAbsent(ctx, c)
	return c.list
}

// Extract returns the context in which to handle the record that has headers:
// ctx with the record's ID and trace, or a new ID, in place of its own. Call
// it for each record of a batch.
func Extract[H Header](ctx context.Context, headers []H, opts ...Option) context.Context {
	ctx, _ = propagator(opts).Extract(ctx, &carrier[H]{list: headers})
	return ctx
}

type header = struct {
	Key   string
	Value []byte
}

// carrier copies the list before its first change: concurrent sends may share
// it, spare capacity included.
type carrier[H Header] struct {
	list   []H
	copied bool
}

func (c *carrier[H]) Values(key string) (values []string) {
	for _, h := range c.list {
		if h := header(h); headers.Same(h.Key, key) {
			values = append(values, string(h.Value))
		}
	}
	return values
}

func (c *carrier[H]) Set(key, value string) {
	c.Del(key)
	c.list = append(c.list, H(header{key, []byte(value)}))
}

func (c *carrier[H]) Del(key string) {
	if !c.copied {
		const usuallyAdded = 2 // the ID and a traceparent
		c.list, c.copied = append(make([]H, 0, len(c.list)+usuallyAdded), c.list...), true
	}
	c.list = slices.DeleteFunc(c.list, func(h H) bool { return headers.Same(header(h).Key, key) })
}
