package watermill

import (
	"context"
	"testing"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/pubsub/gochannel"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/examples/recipes/internal/recipetest"
)

// route runs handle on the topic "in" until the test ends. What it returns goes to "out".
func route(t *testing.T, ctx context.Context, handle message.HandlerFunc) *gochannel.GoChannel {
	broker := gochannel.NewGoChannel(gochannel.Config{}, watermill.NopLogger{})
	router, err := message.NewRouter(message.RouterConfig{}, watermill.NopLogger{})
	recipetest.Check(t, err)
	router.AddMiddleware(Middleware())
	router.AddHandler("bill", "in", broker, "out", broker, handle)
	stopped := make(chan error, 1)
	go func() { stopped <- router.Run(ctx) }()
	recipetest.Next(t, router.Running())
	t.Cleanup(func() { recipetest.Check(t, recipetest.Next(t, stopped)) })
	return broker
}

func TestConformance(t *testing.T) {
	correlationtest.TestTransport(t, correlationtest.Transport{
		Open: func(t *testing.T, p *correlation.Propagator, base func(context.Context) context.Context) correlationtest.Link {
			recipetest.Use(t, p)
			arrivals := recipetest.NewArrivals()
			broker := route(t, base(t.Context()), func(msg *message.Message) ([]*message.Message, error) {
				arrivals <- correlationtest.Arrival{Context: msg.Context(), Body: msg.UUID, Headers: recipetest.Headers(msg.Metadata)}
				return nil, nil
			})
			return recipetest.Link(t, arrivals, correlationtest.Headers.Joined, func(ctx context.Context, own map[string]string, body string) ([]string, error) {
				msg := message.NewMessage(body, nil)
				msg.Metadata = own
				return nil, broker.Publish("in", Inject(ctx, msg))
			})
		},
		SingleValued: true,
	})
}

func TestProducedMessagesHaveTheID(t *testing.T) {
	log := recipetest.Setup(t)
	broker := route(t, t.Context(), func(*message.Message) ([]*message.Message, error) {
		return []*message.Message{message.NewMessage("billed", nil)}, nil
	})
	out, err := broker.Subscribe(t.Context(), "out")
	recipetest.Check(t, err)
	recipetest.Check(t, broker.Publish("in", Inject(recipetest.WithID(t, "A"), message.NewMessage("placed", nil))))
	produced := recipetest.Next(t, out)
	produced.Ack()
	recipetest.Equal(t, "its ID", produced.Metadata["Correlation-Id"], "A")
	recipetest.Equal(t, "the record", recipetest.Next(t, log), recipetest.Record{ID: "A", Kind: "consumer", Operation: "bill", Level: "INFO"})
}
