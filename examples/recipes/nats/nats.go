// Package nats carries correlation IDs in the headers of NATS messages.
package nats

import (
	"context"
	"maps"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/corrid/corrid/correlation"
)

// Inject returns a copy of msg with the ID in ctx, for PublishMsg or RequestMsg.
func Inject(ctx context.Context, msg *nats.Msg) *nats.Msg {
	header := nats.Header{}
	maps.Copy(header, msg.Header)
	correlation.Default().Inject(ctx, correlation.HeaderCarrier(header))
	return &nats.Msg{Subject: msg.Subject, Reply: msg.Reply, Header: header, Data: msg.Data}
}

// Handler returns a handler for Subscribe that gives each message its own context.
func Handler(ctx context.Context, handle func(context.Context, *nats.Msg) error) nats.MsgHandler {
	return func(msg *nats.Msg) {
		ctx, _ := correlation.Default().Extract(ctx, correlation.HeaderCarrier(msg.Header))
		// Core NATS has no use for the error. It is in the hop record.
		_ = correlation.Run(ctx, msg.Sub.Subject, func(ctx context.Context) error { return handle(ctx, msg) })
	}
}

// StreamHandler is Handler for a JetStream consumer. handle acknowledges the message.
func StreamHandler(ctx context.Context, handle func(context.Context, jetstream.Msg) error) jetstream.MessageHandler {
	return func(msg jetstream.Msg) {
		ctx, _ := correlation.Default().Extract(ctx, correlation.HeaderCarrier(msg.Headers()))
		_ = correlation.Run(ctx, msg.Subject(), func(ctx context.Context) error { return handle(ctx, msg) })
	}
}
