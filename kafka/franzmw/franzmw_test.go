package franzmw_test

import (
	"context"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka/franzmw"
)

func fetched(r *kgo.Record) string {
	franzmw.Hook().(kgo.HookFetchRecordBuffered).OnFetchRecordBuffered(r)
	return correlation.FromContext(r.Context)
}

// The client keeps pool and share-group state in a record's Context, and a
// tracer's hook keeps there the span that it will end.
func TestFetchKeepsWhatTheContextHolds(t *testing.T) {
	type key struct{}
	ctx, span := sdktrace.NewTracerProvider().Tracer("test").Start(context.WithValue(t.Context(), key{}, "kept"), "receive")
	r := &kgo.Record{Context: ctx, Headers: []kgo.RecordHeader{{Key: "Correlation-Id", Value: []byte("order-1")}}}
	if id := fetched(r); id != "order-1" {
		t.Errorf("got the ID %q", id)
	}
	if r.Context.Value(key{}) != "kept" || trace.SpanFromContext(r.Context) != span {
		t.Error("the Context lost its value or its span")
	}
}

func TestTwoHooksMintOnce(t *testing.T) {
	r := new(kgo.Record)
	if first, second := fetched(r), fetched(r); first == "" || second != first {
		t.Errorf("got the IDs %q and %q", first, second)
	}
}
