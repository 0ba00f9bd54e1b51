package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/rs/zerolog"
	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
	"github.com/corrid/corrid/logctx/zerologctx"
)

// shelfTime makes inventory the slow service. Gateway and orders take longer, but only wait.
const shelfTime = 300 * time.Millisecond

// inventory reserves the goods and tells billing through Kafka: gRPC, with zerolog.
type inventory struct {
	log      zerolog.Logger
	producer *kgo.Client
}

func (s *shop) startInventory(reserved topic) (string, error) {
	zerolog.TimeFieldFormat = time.RFC3339Nano
	log := zerolog.New(s.logs["inventory"]).With().Timestamp().Str("service", "inventory").Logger().Hook(zerologctx.Hook())
	if s.logging != allDebug { // corrid cannot hold zerolog's DEBUG records for a failure
		log = log.Level(zerolog.InfoLevel)
	}

	ids, err := s.newPropagator(zerologctx.WithHopLog(log))
	if err != nil {
		return "", err
	}
	producer, err := s.kafkaClient(reserved, ids, kgo.DefaultProduceTopic(reserved.name))
	if err != nil {
		return "", err
	}
	server := grpc.NewServer(grpcmw.ServerOptions(grpcmw.WithPropagator(ids))...)
	server.RegisterService(&inventoryService, &inventory{log, producer})
	s.onClose(server.GracefulStop)
	return s.listen(server.Serve)
}

// locate streams the warehouses that have the item.
func (i *inventory) locate(ctx context.Context, o order, send func(warehouse string) error) error {
	ctx = withOrder(ctx, o)
	for _, warehouse := range []string{"north", "south"} {
		i.log.Info().Ctx(ctx).Str("warehouse", warehouse).Msg("in stock")
		if err := send(warehouse); err != nil {
			return err
		}
	}
	return nil
}

func (i *inventory) reserve(ctx context.Context, o order) error {
	ctx = withOrder(ctx, o)
	i.log.Debug().Ctx(ctx).Str("item", o.Item).Int("attempt", o.Attempt).Msg("walking to the shelf")
	if o.Item == lockedItem && o.Attempt == 1 {
		return status.Error(codes.Unavailable, "the shelf is locked")
	}
	time.Sleep(shelfTime)
	if o.Item == heavyItem {
		time.Sleep(slowAfter)
	}
	i.log.Info().Ctx(ctx).Int("quantity", o.Quantity).Msg("stock reserved")

	// Reserved goods are billed even if the caller hangs up. Detach keeps the ID but not the cancellation.
	record := &kgo.Record{Key: []byte(o.Number), Value: o.encode()}
	if err := i.producer.ProduceSync(correlation.Detach(ctx), record).FirstErr(); err != nil {
		return status.Errorf(codes.Unavailable, "reservation not published: %v", err)
	}
	correlation.Annotate(ctx, slog.Int64("offset", record.Offset))
	return nil
}
