// Package amqp carries correlation IDs in amqp091-go's publishings and
// deliveries.
//
// The ID always travels in the Correlation-Id table header, which survives
// dead-lettering. AMQP's own CorrelationId property matches an RPC reply to
// its request, and several RPCs may run under one correlation ID, so the
// property is touched only on a message that has no ReplyTo. An RPC caller
// handles the reply in its own context, with no Extract.
package amqp

import (
	"context"
	"fmt"
	"maps"

	"github.com/rabbitmq/amqp091-go"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/foreign"
	"github.com/corrid/corrid/internal/headers"
)

// An Option is a setting for [Inject] and [Extract]. A nil Option changes nothing.
type Option interface{ apply(*settings) }

type settings struct {
	propagator     *correlation.Propagator
	ignoreProperty bool
	uuidProperty   bool
}

type option func(*settings)

func (f option) apply(s *settings) { f(s) }

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) Option {
	return option(func(s *settings) { s.propagator = p })
}

// WithoutProperty neither fills nor reads the CorrelationId property, for
// systems that give it a meaning of their own.
func WithoutProperty() Option { return option(func(s *settings) { s.ignoreProperty = true }) }

// WithUUIDProperty fills the CorrelationId property as
// [correlation.WithUUIDHeaders] fills a header: with the ID's 128 bits as a
// dashed UUID. Use it for a receiver that wants a GUID there, such as
// MassTransit with raw JSON.
func WithUUIDProperty() Option { return option(func(s *settings) { s.uuidProperty = true }) }

func merge(opts []Option) settings {
	if len(opts) == 0 {
		return settings{}
	}
	var s settings
	for _, opt := range opts {
		if opt != nil {
			opt.apply(&s)
		}
	}
	return s
}

// Inject returns msg with the ID in ctx as its only ID. The CorrelationId
// property gets the ID too, if it and ReplyTo are both empty. The caller's
// table is never changed. If ctx has no ID, Inject returns msg.
func Inject(ctx context.Context, msg amqp091.Publishing, opts ...Option) amqp091.Publishing {
	id := correlation.FromContext(ctx)
	if id == "" {
		return msg
	}
	settings := merge(opts)
	c := &carrier{table: amqp091.Table{}}
	maps.Copy(c.table, msg.Headers)
	settings.propagator.Inject(ctx, c)
	msg.Headers = c.table
	if !settings.ignoreProperty && msg.CorrelationId == "" && msg.ReplyTo == "" {
		if settings.uuidProperty {
			id = foreign.UUID(id)
		}
		msg.CorrelationId = id
	}
	return msg
}

// Extract returns the context in which to handle d: ctx with d's ID and trace,
// or a new ID, in place of its own. If no header has an ID and ReplyTo is
// empty, the CorrelationId property is used, without the urn:uuid: that RabbitMQ
// puts before an AMQP 1.0 sender's UUID.
func Extract(ctx context.Context, d amqp091.Delivery, opts ...Option) context.Context {
	settings := merge(opts)
	c := &carrier{table: d.Headers}
	if !settings.ignoreProperty && d.ReplyTo == "" {
		c.property = foreign.TrimURN(d.CorrelationId)
	}
	ctx, _ = settings.propagator.Extract(ctx, c)
	return ctx
}

type carrier struct {
	table    amqp091.Table
	property string
}

var _ correlation.Carrier = (*carrier)(nil)

func (c *carrier) FallbackID() string         { return c.property }
func (c *carrier) Values(key string) []string { return headers.Values(c.table, key, text) }
func (c *carrier) Del(key string)             { headers.Delete(c.table, key) }

func (c *carrier) Set(key, value string) {
	c.Del(key)
	c.table[key] = value
}

// text reads the types that clients use for an ID. Any other counts as empty.
func text(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case []byte:
		return string(v)
	case int, int8, int16, int32, int64, uint8, uint16, uint32, uint64:
		return fmt.Sprint(v)
	default:
		return ""
	}
}
