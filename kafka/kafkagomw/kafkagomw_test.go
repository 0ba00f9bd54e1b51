package kafkagomw_test

import (
	"errors"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/internal/hoptest"
	"github.com/corrid/corrid/kafka/kafkagomw"
)

func TestEachMessageLeavesARecord(t *testing.T) {
	cluster := kfake.MustCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"))
	defer cluster.Close()
	newWriter := func(async bool) *kafkagomw.Writer {
		return kafkagomw.NewWriter(&kafkago.Writer{
			Addr: kafkago.TCP(cluster.ListenAddrs()...), RequiredAcks: kafkago.RequireAll, BatchTimeout: time.Millisecond,
			MaxAttempts: 1, Async: async, Balancer: kafkago.BalancerFunc(func(m kafkago.Message, _ ...int) int { return len(m.Key) }),
		})
	}
	writer, async, log := newWriter(false), newWriter(true), hoptest.New()
	defer writer.Close()
	p, _ := correlation.New(log.Option())
	correlation.SetDefault(p) // after the writers were made
	defer correlation.SetDefault(nil)
	ctx := correlationtest.Context(t, "relay")

	// The second message is for a partition that does not exist.
	err := writer.WriteMessages(ctx, kafkago.Message{Topic: "orders"},
		kafkago.Message{Topic: "orders", Key: []byte("far"), Headers: []kafkago.Header{{Key: "X-Request-Id", Value: []byte("r-1")}}})
	var each kafkago.WriteErrors
	if !errors.As(err, &each) || each[0] != nil {
		t.Fatalf("got %v, want only the second message to fail", err)
	}
	log.Expect(t, "level", "INFO", "hop_kind", "producer", "operation", "orders", "correlation_id", "relay", "error", "")
	log.Expect(t, "level", "ERROR", "hop_kind", "producer", "correlation_id", "r-1", "error", each[1].Error())

	for _, w := range []*kafkagomw.Writer{writer, async} {
		if w.WriteMessages(ctx, kafkago.Message{Topic: "missing"}) == nil {
			t.Fatal("a missing topic took a message")
		}
		log.Expect(t, "level", "ERROR", "operation", "missing", "correlation_id", "relay")
	}
	if err := errors.Join(async.WriteMessages(ctx, kafkago.Message{Topic: "orders"}), async.Close()); err != nil {
		t.Fatal(err)
	}
	log.ExpectNone(t) // the result was not seen
}
