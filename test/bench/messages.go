package main

import (
	"context"
	"testing"

	"github.com/rabbitmq/amqp091-go"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/corrid/corrid/amqp"
	"github.com/corrid/corrid/kafka"
)

func init() {
	ctx, poll := withInboundID(), context.Background()
	own := []kgo.RecordHeader{{Key: "content-type", Value: []byte("application/json")}}
	record := kafka.Inject(ctx, own)
	publishing := amqp091.Publishing{Headers: amqp091.Table{"tenant": "acme"}}
	delivery := amqp091.Delivery{Headers: amqp.Inject(ctx, publishing).Headers}

	alone := func(name string, work func()) comparison {
		return comparison{name: name, setup: func(testing.TB) (trial, trial) { return loop(repeat(work)), nil }}
	}
	register(
		alone("Kafka inject", func() { kafka.Inject(ctx, own) }),
		alone("Kafka extract", func() { kafka.Extract(poll, record) }),
		alone("AMQP inject", func() { amqp.Inject(ctx, publishing) }),
		alone("AMQP extract", func() { amqp.Extract(poll, delivery) }),
	)
}
