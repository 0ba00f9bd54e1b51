package kafkagomw_test

import (
	"context"
	"fmt"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka"
	"github.com/corrid/corrid/kafka/kafkagomw"
)

func Example() {
	cluster := kfake.MustCluster(kfake.SeedTopics(1, "orders"))
	defer cluster.Close()
	brokers := cluster.ListenAddrs()

	writer := kafkagomw.NewWriter(&kafkago.Writer{Addr: kafkago.TCP(brokers...), Topic: "orders", BatchSize: 1})
	defer writer.Close()
	ctx, _ := correlation.WithID(context.Background(), "order-1234")
	if err := writer.WriteMessages(ctx, kafkago.Message{Value: []byte("placed")}); err != nil {
		panic(err)
	}

	reader := kafkago.NewReader(kafkago.ReaderConfig{Brokers: brokers, Topic: "orders", MaxWait: time.Second})
	defer reader.Close()
	msg, err := reader.ReadMessage(context.Background())
	if err != nil {
		panic(err)
	}
	ctx = kafka.Extract(context.Background(), msg.Headers)
	fmt.Println(correlation.FromContext(ctx))
	// Output: order-1234
}
