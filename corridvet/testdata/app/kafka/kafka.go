package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"
)

var heartbeat = kgo.StringRecord("a")

func Produce(ctx context.Context, client *kgo.Client, given *kgo.Record) {
	client.Produce(ctx, &kgo.Record{Context: context.Background()}, nil) // want `the record already has a Context, so the ID is not taken from ctx`
	client.ProduceSync(ctx, heartbeat)                                   // want `the record already has`
	client.PollFetches(ctx).EachRecord(func(r *kgo.Record) {
		client.Produce(ctx, r, nil) // want `the record already has`
		client.Produce(r.Context, r, nil)
	})
	for _, r := range client.PollFetches(ctx).Records() {
		client.TryProduce(ctx, r, nil) // want `the record already has`
	}
	for _, r := range client.PollFetches(ctx).Records() {
		r.Context = ctx
		client.Produce(ctx, r, nil)
	}
	client.Produce(ctx, &kgo.Record{Context: ctx}, nil)
	client.Produce(ctx, &kgo.Record{}, nil)
	client.Produce(ctx, given, nil)
}
