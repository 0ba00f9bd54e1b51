// Command outbox keeps a request's ID through a transactional outbox. The ID
// is stored with the event, in the transaction that stores the order. Later a
// relay, under an ID of its own, sends a batch in which each event keeps its own.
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
	"github.com/corrid/corrid/logctx"
)

type service struct {
	db    store
	kafka *kgo.Client
}

func (s service) placeOrder(ctx context.Context, number string) error {
	event := outboxRow{Order: number, Payload: number + " placed", Headers: correlation.MapCarrier{}}
	correlation.Default().Inject(ctx, event.Headers)
	if err := s.db.commit(number, event); err != nil {
		return err
	}
	slog.InfoContext(ctx, "stored", "order", number)
	return nil
}

// relay sends each row at least once: a crash before markSent sends it again.
func (s service) relay(ctx context.Context) error {
	rows, err := s.db.unsent()
	if err != nil {
		return err
	}
	var batch []*kgo.Record
	var origins []context.Context
	for _, row := range rows {
		record := kgo.KeyStringRecord(row.Order, row.Payload)
		for key, value := range row.Headers {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: key, Value: []byte(value)})
		}
		origin, _ := correlation.Default().Extract(ctx, row.Headers)
		batch, origins = append(batch, record), append(origins, origin)
	}
	// The hook gives the ID in ctx only to a record that has none.
	if err := s.kafka.ProduceSync(ctx, batch...).FirstErr(); err != nil {
		return err
	}
	// A search for any of the orders' IDs finds this record.
	slog.InfoContext(ctx, "relayed", logctx.Batch(origins...))
	return s.db.markSent(rows)
}

func main() {
	if err := corrid.Setup(slog.NewTextHandler(os.Stdout, nil)); err != nil {
		log.Fatal(err)
	}

	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	dir, err := os.MkdirTemp("", "outbox")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders")) // stands in for yours
	if err != nil {
		return err
	}
	defer cluster.Close()
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...),
		kgo.DefaultProduceTopic("orders"), kgo.ConsumeTopics("orders"),
		kgo.WithHooks(franzmw.Hook()))
	if err != nil {
		return err
	}
	defer client.Close()
	s := service{store{dir}, client}

	orders := []string{"A-1", "A-2"}
	for _, number := range orders {
		if err := s.placeOrder(correlation.Start(context.Background()), number); err != nil {
			return err
		}
	}
	if err := correlation.Run(context.Background(), "relay", s.relay); err != nil {
		return err
	}

	for range orders {
		fetches := client.PollRecords(context.Background(), 1)
		if err := fetches.Err(); err != nil {
			return err
		}
		fetches.EachRecord(func(r *kgo.Record) { slog.InfoContext(r.Context, "consumed", "order", string(r.Key)) })
	}
	return nil
}
