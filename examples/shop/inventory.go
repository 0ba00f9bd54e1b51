package main

import (
	"context"
	"time"

	"github.com/rs/zerolog"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
	"github.com/corrid/corrid/logctx/zerologctx"
)

// inventory reserves the goods and tells billing through Kafka: gRPC, with zerolog.
type inventory struct {
	log      zerolog.Logger
	producer *kgo.Client
}

func (s *shop) startInventory(kafka *kfake.Cluster) (string, error) {
	zerolog.TimeFieldFormat = time.RFC3339Nano
	log := zerolog.New(s.logs["inventory"]).With().Timestamp().Str("service", "inventory").Logger().Hook(zerologctx.Hook())

	producer, err := s.kafkaClient(kafka, kgo.DefaultProduceTopic(reservedTopic))
	if err != nil {
		return "", err
	}
	server := grpc.NewServer(
		grpc.UnaryInterceptor(grpcmw.UnaryServerInterceptor(grpcmw.WithPropagator(s.ids))),
		grpc.StreamInterceptor(grpcmw.StreamServerInterceptor(grpcmw.WithPropagator(s.ids))))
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
	i.log.Info().Ctx(ctx).Int("quantity", o.Quantity).Msg("stock reserved")

	// Reserved goods are billed even if the caller hangs up. Detach keeps the ID but not the cancellation.
	record := &kgo.Record{Key: []byte(o.Number), Value: o.encode()}
	if err := i.producer.ProduceSync(correlation.Detach(ctx), record).FirstErr(); err != nil {
		i.log.Error().Ctx(ctx).Err(err).Msg("reservation not published")
		return status.Error(codes.Unavailable, "reservation not published")
	}
	i.log.Info().Ctx(ctx).Int64("offset", record.Offset).Msg("reservation published")
	return nil
}
