package amqp_test

import (
	"context"
	"fmt"

	"github.com/rabbitmq/amqp091-go"

	"github.com/corrid/corrid/amqp"
	"github.com/corrid/corrid/correlation"
)

func ExampleInject() {
	ctx, _ := correlation.WithID(context.Background(), "order-1234")

	// Give either to Channel.PublishWithContext.
	event := amqp.Inject(ctx, amqp091.Publishing{Body: []byte("placed")})
	request := amqp.Inject(ctx, amqp091.Publishing{ReplyTo: "replies", CorrelationId: "call-1"})

	fmt.Println(event.Headers, event.CorrelationId)
	fmt.Println(request.Headers, request.CorrelationId)
	// Output:
	// map[Correlation-Id:order-1234] order-1234
	// map[Correlation-Id:order-1234] call-1
}

func ExampleExtract() {
	// As received from Channel.Consume.
	for _, d := range []amqp091.Delivery{
		{Headers: amqp091.Table{"Correlation-Id": "order-1234"}},
		{CorrelationId: "order-5678"}, // from a publisher that sets only the property
	} {
		ctx := amqp.Extract(context.Background(), d)
		fmt.Println(correlation.FromContext(ctx))
	}
	// Output:
	// order-1234
	// order-5678
}
