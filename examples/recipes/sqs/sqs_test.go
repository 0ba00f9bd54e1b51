package sqs

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/examples/recipes/internal/recipetest"
)

func attribute(value string) types.MessageAttributeValue {
	return types.MessageAttributeValue{DataType: aws.String("String"), StringValue: &value}
}

func TestCarrier(t *testing.T) {
	correlationtest.TestCarrier(t, func() correlation.Carrier { return Attributes{} })
}

func TestConformance(t *testing.T) {
	correlationtest.TestTransport(t, correlationtest.Transport{Open: open, SingleValued: true})
}

func open(t *testing.T, p *correlation.Propagator, base func(context.Context) context.Context) correlationtest.Link {
	recipetest.Use(t, p)
	q := newQueue(t)
	return correlationtest.Link{
		Compose: func(headers correlationtest.Headers) correlationtest.Message {
			own := Attributes{}
			for name, value := range headers.Joined() {
				own[name] = attribute(value)
			}
			return correlationtest.Message{
				Send: func(ctx context.Context, body string) ([]string, error) {
					return nil, q.send(ctx, body, Inject(ctx, own))
				},
				Snapshot: func() string { return fmt.Sprint(own) },
			}
		},
		Receive: func() correlationtest.Arrival {
			msg := q.receive(t)
			a := correlationtest.Arrival{Body: *msg.Body}
			for name, value := range msg.MessageAttributes {
				a.Headers = append(a.Headers, correlationtest.Header{Name: name, Value: aws.ToString(value.StringValue)})
			}
			recipetest.Check(t, Handle(base(t.Context()), "orders", msg, func(ctx context.Context) error {
				a.Context = ctx
				return nil
			}))
			return a
		},
	}
}

func TestTheLimitOfTenAttributes(t *testing.T) {
	log := recipetest.Setup(t, correlation.WithCausality(), correlation.WithTraceParticipation(1), correlation.WithExtraHeaders("X-Request-Id"))
	ctx, _ := correlation.Default().Extract(t.Context(), correlation.MapCarrier{"Correlation-Id": "A"})
	q, own, failure := newQueue(t), Attributes{}, errors.New("sold out")
	for len(own) < 10 {
		own[fmt.Sprint("own", len(own))] = attribute("kept")
		recipetest.Check(t, q.send(ctx, "order", Inject(ctx, own)))
		msg := q.receive(t)
		for name := range own {
			recipetest.Equal(t, name, Attributes(msg.MessageAttributes).Values(name), []string{"kept"})
		}
		recipetest.Equal(t, "the error", Handle(t.Context(), "orders", msg, func(context.Context) error { return failure }), failure)
		got := recipetest.Next(t, log)
		recipetest.Equal(t, fmt.Sprint("the ID arrived beside ", len(own)), got.ID == "A", len(own) < 10)
		recipetest.Equal(t, "the record", got, recipetest.Record{ID: got.ID, Kind: "consumer", Operation: "orders", Level: "ERROR", Error: "sold out"})
	}
}
