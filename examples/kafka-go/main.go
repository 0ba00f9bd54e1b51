// Command kafka-go carries an ID in each Kafka message, with segmentio's kafka-go.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka"
	"github.com/corrid/corrid/kafka/kafkagomw"
)

func main() {
	if err := corrid.Setup(slog.NewTextHandler(os.Stdout, nil)); err != nil {
		log.Fatal(err)
	}

	// A broker in this process stands in for your cluster.
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"))
	if err != nil {
		log.Fatal(err)
	}
	err = run(cluster.ListenAddrs())
	cluster.Close()
	if err != nil {
		log.Fatal(err)
	}
}

func run(brokers []string) error {
	writer := kafkagomw.NewWriter(&kafkago.Writer{
		Addr: kafkago.TCP(brokers...), Topic: "orders", RequiredAcks: kafkago.RequireAll, BatchSize: 1,
	})
	defer writer.Close()
	ctx := correlation.Start(context.Background()) // in a service, the request's context
	if err := writer.WriteMessages(ctx, kafkago.Message{Value: []byte("kettle")}); err != nil {
		return err
	}

	reader := kafkago.NewReader(kafkago.ReaderConfig{Brokers: brokers, Topic: "orders", MaxWait: time.Second})
	defer reader.Close()
	polling := context.Background()
	msg, err := reader.ReadMessage(polling)
	if err != nil {
		return err
	}
	return correlation.Run(kafka.Extract(polling, msg.Headers), msg.Topic, func(ctx context.Context) error {
		slog.InfoContext(ctx, "consumed", "item", string(msg.Value))
		return nil
	})
}
