package main

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx/zapctx"
)

const expiredCard = "expired"

// billing charges for each reserved order and tells notify: a Kafka consumer, with zap.
type billing struct {
	log        *zap.Logger
	sendNotice noticeSender
}

func (s *shop) startBilling(kafka *kfake.Cluster, sendNotice noticeSender) error {
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime = zapcore.RFC3339NanoTimeEncoder
	core := zapcore.NewCore(zapcore.NewJSONEncoder(format), zapcore.AddSync(s.logs["billing"]), zap.InfoLevel)
	b := billing{zap.New(zapctx.NewCore(core)).With(zap.String("service", "billing")), sendNotice}

	consumer, err := s.kafkaClient(kafka, kgo.ConsumeTopics(reservedTopic))
	if err != nil {
		return err
	}
	s.background(func(running context.Context) {
		for running.Err() == nil {
			fetches := consumer.PollRecords(running, 500)
			if err := fetches.Err(); err != nil && running.Err() == nil {
				b.log.Warn("poll failed", zap.Error(err))
			}
			// A batch mixes orders, so each record is handled in its own Context.
			var batch sync.WaitGroup
			var next int64
			for record := range fetches.RecordsAll() {
				batch.Go(func() { b.bill(record.Context, running.Done(), record.Value) })
				next = record.Offset + 1
			}
			batch.Wait()
			if next == 0 {
				continue
			}
			// A real broker would have a retention time for this.
			if err := kafka.DeleteRecords(reservedTopic, 0, next); err != nil {
				b.log.Warn("handled records not freed", zap.Error(err))
			}
		}
	})
	return nil
}

func (b billing) bill(ctx context.Context, closing <-chan struct{}, body []byte) {
	var o order
	if err := json.Unmarshal(body, &o); err != nil {
		zapctx.Logger(ctx, b.log).Error("bad record", zap.Error(err))
		return
	}
	ctx = withOrder(ctx, o)
	o.Paid = b.charge(correlation.WithScope(ctx, "payment"), o)

	log := zapctx.Logger(ctx, b.log)
	for attempt := 1; ; attempt++ {
		err := b.sendNotice(ctx, o)
		if err == nil {
			log.Info("notice sent", zap.Int("attempts", attempt))
			return
		}
		if attempt == 1 {
			log.Warn("notice delayed", zap.Error(err))
		}
		select {
		case <-time.After(retryDelay):
		case <-closing:
			log.Error("notice not sent", zap.Error(err))
			return
		}
	}
}

func (b billing) charge(ctx context.Context, o order) (paid bool) {
	log := zapctx.Logger(ctx, b.log)
	log.Info("charging card", zap.Int("cents", 1950*o.Quantity))
	time.Sleep(5 * time.Millisecond) // the bank
	if o.Card == expiredCard {
		log.Error("payment declined", zap.String("reason", "card expired"))
		return false
	}
	log.Info("payment taken")
	return true
}
