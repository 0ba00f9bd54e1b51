package kafka_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka"
)

// The rules that all transports share are tested in test/conformance.

func TestInjectKeepsOtherHeadersAsTheyAre(t *testing.T) {
	ctx, _ := correlation.WithID(t.Context(), "new")
	own := []header{{"b", nil}, {"CORRELATION-ID", []byte("old")}, {"a", []byte{}}, {"correlation-id", nil}, {"b", []byte{0xff}}}
	// %#v tells Kafka's null value from an empty one.
	before, want := fmt.Sprintf("%#v", own), fmt.Sprintf("%#v", []header{own[0], own[2], own[4], {"Correlation-Id", []byte("new")}})
	if got := fmt.Sprintf("%#v", kafka.Inject(ctx, own)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if after := fmt.Sprintf("%#v", own); after != before {
		t.Errorf("the caller's headers became %s", after)
	}
}

func TestInjectWithoutIDKeepsNil(t *testing.T) {
	for _, inject := range []func(context.Context, []header, ...kafka.Option) []header{kafka.Inject[header], kafka.InjectIfAbsent[header]} {
		if got := inject(t.Context(), nil); got != nil {
			t.Errorf("got %#v", got)
		}
	}
}

func TestExtractKeepsThePollContextsCancellation(t *testing.T) {
	poll, cancel := context.WithCancel(t.Context())
	ctx := kafka.Extract[header](poll, nil)
	cancel()
	if correlation.FromContext(ctx) == "" || ctx.Err() == nil {
		t.Errorf("got the ID %q and the error %v, want both", correlation.FromContext(ctx), ctx.Err())
	}
}

func TestOptions(t *testing.T) {
	ctx, _ := correlation.WithID(t.Context(), "order-1")
	renamed, err := correlation.New(correlation.WithHeader("X-Flow"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		opts []kafka.Option
		key  string
	}{
		{[]kafka.Option{nil, kafka.WithPropagator(nil)}, "Correlation-Id"},
		{[]kafka.Option{kafka.WithPropagator(renamed), nil}, "X-Flow"},
		{[]kafka.Option{kafka.WithPropagator(renamed), kafka.WithPropagator(nil)}, "Correlation-Id"},
	} {
		if got := kafka.Inject[header](ctx, nil, c.opts...); len(got) != 1 || got[0].Key != c.key {
			t.Errorf("got %s, want only %s", got, c.key)
		}
	}
}
