// Command franz-go carries an ID in each Kafka record, with one hook on a franz-go client.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka/franzmw"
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
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.ConsumeTopics("orders"), kgo.WithHooks(franzmw.Hook()))
	if err != nil {
		return err
	}
	defer client.Close()

	items := []string{"kettle", "teapot"}
	for _, item := range items {
		ctx := correlation.Start(context.Background()) // in a service, the request's context
		if err := client.ProduceSync(ctx, &kgo.Record{Topic: "orders", Value: []byte(item)}).FirstErr(); err != nil {
			return err
		}
	}

	for left := len(items); left > 0; {
		fetches := client.PollFetches(context.Background())
		if err := fetches.Err(); err != nil {
			return err
		}
		for record := range fetches.RecordsAll() {
			// A batch mixes requests, so each record has a context of its own.
			if err := correlation.Run(record.Context, record.Topic, func(ctx context.Context) error {
				slog.InfoContext(ctx, "consumed", "item", string(record.Value))
				return nil
			}); err != nil {
				return err
			}
			left--
		}
	}
	return nil
}
