package logctx_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"reflect"
	"testing"

	"github.com/rs/zerolog"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx"
	"github.com/corrid/corrid/logctx/zapctx"
	"github.com/corrid/corrid/logctx/zerologctx"
)

type redacted struct{}

func (redacted) LogValue() slog.Value { return slog.StringValue("***") }

func TestTheThreeLoggersWriteTheSame(t *testing.T) {
	p, err := correlation.New(correlation.WithCausality(), correlation.WithBaggage("tenant"))
	if err != nil {
		t.Fatal(err)
	}
	ctx, _ := p.Extract(t.Context(), correlation.MapCarrier{"Correlation-Id": "A", "Causation-Id": "c", "baggage": "tenant=acme,hidden=1"})
	ctx = correlation.WithFields(correlation.WithScope(withSpan(ctx, 1), "s"),
		slog.Int("n", 1), slog.Bool("ok", true), slog.Float64("f", 0.5), slog.Any("err", errors.New("failed")),
		slog.Any("list", []string{"x"}), slog.Any("card", redacted{}), slog.Group("g", "pin", redacted{}, slog.Group("", "u", uint64(2))),
		slog.Group("empty"))

	var out bytes.Buffer
	logctx.Logger(ctx, slog.New(slog.NewJSONHandler(&out, nil))).Info("")
	zapctx.Logger(ctx, zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(zapcore.EncoderConfig{}), zapcore.AddSync(&out), zap.InfoLevel))).Info("")
	zero := zerologctx.Logger(ctx, zerolog.New(&out))
	zero.Log().Send()

	var want map[string]any
	if err := json.Unmarshal([]byte(`{"correlation_id":"A","trace_id":"00000000000000000000000000000001","causation_id":"c","scope":"s",
		"n":1,"ok":true,"f":0.5,"err":"failed","list":["x"],"card":"***","g":{"pin":"***","u":2},"tenant":"acme"}`), &want); err != nil {
		t.Fatal(err)
	}
	sent := correlation.MapCarrier{}
	p.Inject(ctx, sent)
	want["hop_id"] = sent["Causation-Id"]

	records := json.NewDecoder(&out)
	for _, logger := range []string{"slog", "zap", "zerolog"} {
		var got map[string]any
		err := records.Decode(&got)
		for _, key := range []string{slog.TimeKey, slog.LevelKey, slog.MessageKey} {
			delete(got, key)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s logged %v, %v; want %v", logger, got, err, want)
		}
	}
}
