// Command sarama carries an ID in each Kafka message, with IBM's sarama.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka/saramamw"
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
	config := sarama.NewConfig()
	config.Producer.Return.Successes = true
	if err := saramamw.Check(config); err != nil { // a Version before 0.11 has no headers
		return err
	}

	producer, err := sarama.NewSyncProducer(brokers, config)
	if err != nil {
		return err
	}
	defer producer.Close()
	ctx := correlation.Start(context.Background()) // in a service, the request's context
	msg := &sarama.ProducerMessage{Topic: "orders", Value: sarama.StringEncoder("kettle")}
	partition, offset, err := producer.SendMessage(saramamw.Inject(ctx, msg))
	if err != nil {
		return err
	}
	slog.InfoContext(ctx, "produced")

	consumer, err := sarama.NewConsumer(brokers, config)
	if err != nil {
		return err
	}
	defer consumer.Close()
	claim, err := consumer.ConsumePartition("orders", partition, offset)
	if err != nil {
		return err
	}
	defer claim.Close()
	received := <-claim.Messages()
	return correlation.Run(saramamw.Extract(context.Background(), received), received.Topic, func(ctx context.Context) error {
		slog.InfoContext(ctx, "consumed", "item", string(received.Value))
		return nil
	})
}
