package franzmw_test

import (
	"cmp"
	"context"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/internal/hoptest"
	"github.com/corrid/corrid/kafka"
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

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newClient(t *testing.T, hooks ...kgo.Hook) *kgo.Client {
	cluster := kfake.MustCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"))
	t.Cleanup(cluster.Close)
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic("orders"),
		kgo.ConsumeTopics("orders"), kgo.UnknownTopicRetries(0), kgo.WithHooks(hooks...))
	check(t, err)
	t.Cleanup(client.Close)
	return client
}

// setDefault is called after the hooks are made, which must follow it all the same.
func setDefault(t *testing.T, opts ...correlation.Option) {
	p, err := correlation.New(opts...)
	check(t, err)
	correlation.SetDefault(p)
	t.Cleanup(func() { correlation.SetDefault(nil) })
}

func TestTheHookAndExtractMintOneID(t *testing.T) {
	client := newClient(t, franzmw.Hook())
	setDefault(t, correlation.WithHeader("X-Flow"))
	check(t, client.ProduceSync(t.Context(), new(kgo.Record)).FirstErr())
	r := client.PollRecords(t.Context(), 1).Records()[0]
	hooks, extracted := correlation.FromContext(r.Context), correlation.FromContext(kafka.Extract(t.Context(), r.Headers))
	if hooks != extracted || r.Headers[0].Key != "X-Flow" {
		t.Errorf("got the IDs %q and %q, and the headers %s", hooks, extracted, r.Headers)
	}
}

func TestAPublishLeavesOneRecord(t *testing.T) {
	client, log := newClient(t, franzmw.Hook(), franzmw.Hook()), hoptest.New()
	setDefault(t, log.Option(), correlation.WithCausality())
	ctx := correlation.Start(t.Context())
	id := correlation.FromContext(ctx)

	check(t, client.ProduceSync(ctx, new(kgo.Record)).FirstErr())
	published := log.Expect(t, "level", "INFO", "hop_kind", "producer", "operation", "orders", "correlation_id", id)
	r := client.PollRecords(t.Context(), 1).Records()[0]
	check(t, correlation.Run(r.Context, r.Topic, func(context.Context) error { return nil }))
	log.Expect(t, "hop_kind", "consumer", "correlation_id", id, "causation_id", published["hop_id"])

	err := client.ProduceSync(ctx, &kgo.Record{Topic: "missing"}).FirstErr()
	failed := log.Expect(t, "level", "ERROR", "msg", "publish failed", "operation", "missing", "correlation_id", id)
	if err == nil || !strings.Contains(failed["error"], "UNKNOWN_TOPIC") {
		t.Errorf("the client got %v, and the record has %q", err, failed["error"])
	}
	log.ExpectNone(t)
}

func with(key, value string) *kgo.Record {
	return &kgo.Record{Headers: []kgo.RecordHeader{{Key: key, Value: []byte(value)}}}
}

func TestARelayWithNoIDRecordsTheMessagesAndChangesNothing(t *testing.T) {
	client, log := newClient(t, franzmw.Hook()), hoptest.New()
	setDefault(t, log.Option())
	for _, tc := range []struct{ key, value, want string }{
		{"X-Request-Id", "r-1", "r-1"}, {"X-Request-Id", "r-2", "r-2"}, {"correlation-id", "order-1", "order-1"},
		{"Correlation-Id", "not\nvalid", ""},
	} {
		r := with(tc.key, tc.value)
		check(t, client.ProduceSync(t.Context(), r).FirstErr())
		log.Expect(t, "hop_kind", "producer", "correlation_id", tc.want)
		if len(r.Headers) != 1 || r.Headers[0].Key != tc.key {
			t.Errorf("%v was sent as %s", tc, r.Headers)
		}
	}
}

func TestARelayedBatchStaysStrangers(t *testing.T) {
	const traceID = "0af7651916cd43dd8448eb211c80319c"
	client, log := newClient(t, franzmw.Hook()), hoptest.New()
	setDefault(t, log.Option())
	check(t, client.ProduceSync(correlationtest.Context(t, "relay"),
		with("traceparent", "00-"+traceID+"-b7ad6b7169203331-01"), with("b3", traceID[16:]+"-b7ad6b7169203331"),
		with("X-Request-Id", "r-1"), with("Correlation-Id", "order-1"), with("X-Request-Id", "not\nvalid")).FirstErr())
	for _, want := range []string{traceID, traceID[16:], "r-1", "order-1", "relay"} {
		log.Expect(t, "hop_kind", "producer", "correlation_id", want)
		if got := correlation.FromContext(client.PollRecords(t.Context(), 1).Records()[0].Context); got != want {
			t.Errorf("the consumer got %q, want %q", got, want)
		}
	}
}

func TestAFetchedRecordIsSentOnWithItsIdentity(t *testing.T) {
	const traceID = "0af7651916cd43dd8448eb211c80319c"
	relay, receiver := newClient(t, franzmw.Hook()), newClient(t, franzmw.Hook())
	forwards := map[string]func(r *kgo.Record) (context.Context, *kgo.Record){
		"the record":  func(r *kgo.Record) (context.Context, *kgo.Record) { return t.Context(), r },
		"its headers": func(r *kgo.Record) (context.Context, *kgo.Record) { return r.Context, &kgo.Record{Headers: r.Headers} },
		"in a batch": func(r *kgo.Record) (context.Context, *kgo.Record) {
			return correlationtest.Context(t, "relay"), &kgo.Record{Headers: r.Headers}
		},
	}
	for name, forward := range forwards {
		for _, tc := range []struct{ key, value, identity string }{
			{"b3", traceID + "-b7ad6b7169203331", traceID}, {"X-Request-Id", "r-1", "r-1"},
			{"X-Request-Id", "not\nvalid", ""}, {"kafka_correlationId", "token-1", ""}, {"other", "x", ""},
		} {
			check(t, relay.ProduceSync(t.Context(), with(tc.key, tc.value)).FirstErr())
			r := relay.PollRecords(t.Context(), 1).Records()[0]
			minted := correlation.FromContext(r.Context)
			if extracted := correlation.FromContext(kafka.Extract(t.Context(), r.Headers)); minted == tc.identity || extracted != minted {
				t.Errorf("%v: the relay's hook got %q, and Extract got %q", tc, minted, extracted)
			}
			check(t, receiver.ProduceSync(forward(r)).FirstErr())
			got := receiver.PollRecords(t.Context(), 1).Records()[0]
			if id := correlation.FromContext(got.Context); id != cmp.Or(tc.identity, minted) || len(got.Headers) != 2 {
				t.Errorf("%s, %v: the receiver got %q from %s", name, tc, id, got.Headers)
			}
		}
	}
}
