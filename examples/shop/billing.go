package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx/zapctx"
)

var errBankBusy = errors.New("the bank is busy")

// billing charges for each reserved order and tells notify: a Kafka consumer, with zap.
type billing struct {
	log        *zap.Logger
	sendNotice noticeSender
}

func (s *shop) startBilling(reserved topic, notices noticeRoute) error {
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime = zapcore.RFC3339NanoTimeEncoder
	level := zap.InfoLevel
	if s.logging == allDebug {
		level = zap.DebugLevel
	}
	core := zapcore.NewCore(zapcore.NewJSONEncoder(format), zapcore.AddSync(s.logs["billing"]), level)
	log := zap.New(zapctx.NewCore(core)).With(zap.String("service", "billing"))
	ids, err := s.newPropagator(zapctx.WithHopLog(log))
	if err != nil {
		return err
	}
	b := billing{log, notices(ids)}

	consumer, err := s.kafkaClient(reserved, ids, kgo.ConsumeTopics(reserved.name))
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
				batch.Go(func() {
					// Each Run is a hop of its own, and logs its error.
					for attempt := 1; attempt <= maxAttempts; attempt++ {
						bill := func(ctx context.Context) error { return b.bill(ctx, running.Done(), record.Value, attempt) }
						if !errors.Is(ids.Run(record.Context, "bill", bill), errBankBusy) {
							return
						}
					}
				})
				next = record.Offset + 1
			}
			batch.Wait()
			if next == 0 {
				continue
			}
			if err := reserved.free(next); err != nil {
				b.log.Warn("handled records not freed", zap.Error(err))
			}
		}
	})
	return nil
}

func (b billing) bill(ctx context.Context, closing <-chan struct{}, body []byte, attempt int) error {
	var o order
	if err := json.Unmarshal(body, &o); err != nil {
		return err
	}
	ctx = withOrder(ctx, o)
	declined := b.charge(correlation.WithScope(ctx, "payment"), o, attempt)
	if errors.Is(declined, errBankBusy) {
		return declined
	}
	o.Paid = declined == nil

	for sent := 1; ; sent++ {
		err := b.sendNotice(ctx, o)
		if err == nil {
			correlation.Annotate(ctx, slog.Int("notices", sent))
			return declined
		}
		if sent == 1 {
			zapctx.Logger(ctx, b.log).Warn("notice delayed", zap.Error(err))
		}
		select {
		case <-time.After(retryDelay):
		case <-closing:
			return fmt.Errorf("notice not sent: %w", err)
		}
	}
}

func (b billing) charge(ctx context.Context, o order, attempt int) error {
	log := zapctx.Logger(ctx, b.log)
	log.Info("charging card", zap.Int("cents", unitCents*o.Quantity))
	log.Debug("asking the bank", zap.String("currency", "EUR"), zap.Int("attempt", attempt))
	time.Sleep(5 * time.Millisecond)
	code, err := "00", error(nil)
	switch {
	case o.Card == expiredCard:
		code, err = "54", errors.New("payment declined: card expired")
	case o.Card == busyCard && attempt == 1:
		code, err = "91", errBankBusy
	}
	log.Debug("the bank answered", zap.String("bank_code", code))
	return err
}
