package nats

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/examples/recipes/internal/recipetest"
)

func connect(t *testing.T) *nats.Conn {
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoLog: true, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
	})
	recipetest.Check(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	conn, err := nats.Connect(s.ClientURL(), nats.Timeout(time.Minute))
	recipetest.Check(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func TestConformance(t *testing.T) {
	conn := connect(t)
	correlationtest.TestTransport(t, correlationtest.Transport{
		Open: func(t *testing.T, p *correlation.Propagator, base func(context.Context) context.Context) correlationtest.Link {
			recipetest.Use(t, p)
			subject, arrivals := nats.NewInbox(), recipetest.NewArrivals()
			_, err := conn.Subscribe(subject, Handler(base(t.Context()), func(ctx context.Context, msg *nats.Msg) error {
				arrivals <- correlationtest.Arrival{Context: ctx, Body: string(msg.Data), Headers: correlationtest.HeadersFrom(msg.Header)}
				return nil
			}))
			recipetest.Check(t, err)
			return recipetest.Link(t, arrivals, correlationtest.Headers.Map, func(ctx context.Context, own map[string][]string, body string) ([]string, error) {
				return nil, conn.PublishMsg(Inject(ctx, &nats.Msg{Subject: subject, Header: own, Data: []byte(body)}))
			})
		},
		Refuses: func(value string) bool { return strings.ContainsAny(value, "\r\n") },
	})
}

func TestHopRecord(t *testing.T) {
	conn := connect(t)
	log := recipetest.Setup(t)
	_, err := conn.Subscribe("orders.*", Handler(t.Context(), func(context.Context, *nats.Msg) error { return errors.New("sold out") }))
	recipetest.Check(t, err)
	recipetest.Check(t, conn.PublishMsg(Inject(recipetest.WithID(t, "A"), &nats.Msg{Subject: "orders.7"})))
	recipetest.Equal(t, "the record", recipetest.Next(t, log),
		recipetest.Record{ID: "A", Kind: "consumer", Operation: "orders.*", Level: "ERROR", Error: "sold out"})
}

func TestRedeliveryKeepsTheID(t *testing.T) {
	log := recipetest.Setup(t)
	js, err := jetstream.New(connect(t), jetstream.WithDefaultTimeout(time.Minute))
	recipetest.Check(t, err)
	stream, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "orders", Storage: jetstream.MemoryStorage})
	recipetest.Check(t, err)
	consumer, err := stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{MaxDeliver: 2})
	recipetest.Check(t, err)
	consuming, err := consumer.Consume(StreamHandler(t.Context(), func(_ context.Context, msg jetstream.Msg) error { return msg.Nak() }))
	recipetest.Check(t, err)
	defer consuming.Stop()

	_, err = js.PublishMsg(t.Context(), Inject(recipetest.WithID(t, "A"), &nats.Msg{Subject: "orders"}))
	recipetest.Check(t, err)
	for range 2 {
		recipetest.Equal(t, "the record", recipetest.Next(t, log), recipetest.Record{ID: "A", Kind: "consumer", Operation: "orders", Level: "INFO"})
	}
}
