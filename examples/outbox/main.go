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

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka/franzmw"
	"github.com/corrid/corrid/logctx"
)

type service struct {
	ids    *correlation.Propagator
	db     store
	kafka  *kgo.Client
	logger *slog.Logger
}

func (s service) placeOrder(ctx context.Context, number string) error {
	event := outboxRow{Order: number, Payload: number + " placed", Headers: correlation.MapCarrier{}}
	s.ids.Inject(ctx, event.Headers)
	if err := s.db.commit(number, event); err != nil {
		return err
	}
	s.logger.InfoContext(ctx, "stored", "order", number)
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
		origin, _ := s.ids.Extract(ctx, row.Headers)
		batch, origins = append(batch, record), append(origins, origin)
	}
	// The hook gives the ID in ctx only to a record that has none.
	if err := s.kafka.ProduceSync(ctx, batch...).FirstErr(); err != nil {
		return err
	}
	// A search for any of the orders' IDs finds this record.
	s.logger.InfoContext(ctx, "relayed", logctx.Batch(origins...))
	return s.db.markSent(rows)
}

func main() {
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
	ids, err := correlation.New()
	if err != nil {
		return err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...),
		kgo.DefaultProduceTopic("orders"), kgo.ConsumeTopics("orders"),
		kgo.WithHooks(franzmw.Hook(franzmw.WithPropagator(ids))))
	if err != nil {
		return err
	}
	defer client.Close()
	s := service{ids, store{dir}, client, slog.New(logctx.NewHandler(slog.NewTextHandler(os.Stdout, nil)))}

	orders := []string{"A-1", "A-2"}
	for _, number := range orders {
		if err := s.placeOrder(ids.Start(context.Background()), number); err != nil {
			return err
		}
	}
	if err := s.relay(ids.Start(context.Background())); err != nil {
		return err
	}

	for range orders {
		fetches := client.PollRecords(context.Background(), 1)
		if err := fetches.Err(); err != nil {
			return err
		}
		fetches.EachRecord(func(r *kgo.Record) { s.logger.InfoContext(r.Context, "consumed", "order", string(r.Key)) })
	}
	return nil
}
