package correlationtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"strings"
	"testing"

	"github.com/corrid/corrid/correlation"
)

// TestLogger checks that a logger writes what package logctx writes.
//
// newLogger must return a function that logs one record with ctx, as a line of
// JSON to w. The keys time, ts, level, msg and message are the logger's own.
func TestLogger(t *testing.T, newLogger func(w io.Writer) (log func(ctx context.Context))) {
	var out strings.Builder
	log := newLogger(&out)
	logs := func(t *testing.T, ctx context.Context, wantJSON string) {
		t.Helper()
		out.Reset()
		log(ctx)
		var got, want map[string]any
		check(t, json.Unmarshal([]byte(wantJSON), &want))
		if err := json.Unmarshal([]byte(out.String()), &got); err != nil {
			t.Fatalf("the record %q is not one JSON object: %v", &out, err)
		}
		for _, key := range []string{"time", "ts", "level", "msg", "message"} {
			delete(got, key)
		}
		if !reflect.DeepEqual(got, want) || strings.Count(out.String(), `"correlation_id"`) > 1 {
			t.Errorf("logged %s, want %s", &out, wantJSON)
		}
	}

	t.Run("EachRecordHasItsOwnID", func(t *testing.T) {
		logs(t, Context(t, "A"), `{"correlation_id":"A"}`)
		logs(t, Context(t, "-_.:/+=@|~{}"), `{"correlation_id":"-_.:/+=@|~{}"}`)
		logs(t, t.Context(), `{}`)
	})
	t.Run("FieldsWithoutAnID", func(t *testing.T) {
		logs(t, correlation.WithFields(correlation.WithScope(t.Context(), "s"), slog.Int("n", 1)), `{"scope":"s","n":1}`)
	})
	t.Run("EveryKey", func(t *testing.T) {
		p := propagator(t, correlation.WithCausality(), correlation.WithBaggage("tenant"))
		ctx, _ := p.Extract(t.Context(), correlation.MapCarrier{
			idHeader: "A", "Causation-Id": "c", "traceparent": traceparent, "baggage": "tenant=acme,hidden=1",
		})
		sent := correlation.MapCarrier{}
		p.Inject(ctx, sent)
		logs(t, ctx, fmt.Sprintf(`{"correlation_id":"A","trace_id":%q,"hop_id":%q,"causation_id":"c","tenant":"acme"}`, traceID, sent["Causation-Id"]))
	})
	t.Run("EveryKindOfField", func(t *testing.T) {
		ctx := correlation.WithFields(Context(t, "A"),
			slog.String("correlation_id", "mine"), slog.Bool("ok", true), slog.Float64("f", 0.5), slog.Any("err", errors.New("failed")),
			slog.Any("list", []string{"x"}), slog.Any("card", redacted{}), slog.Group("empty"),
			slog.Group("g", "pin", redacted{}, "err", errors.New("inner"), slog.Group("", "u", uint64(2))))
		logs(t, ctx, `{"correlation_id":"A","ok":true,"f":0.5,"err":"failed","list":["x"],"card":"***","g":{"pin":"***","err":"inner","u":2}}`)
	})
}

type redacted struct{}

func (redacted) LogValue() slog.Value { return slog.StringValue("***") }
