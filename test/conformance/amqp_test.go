package conformance_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/rabbitmq/amqp091-go"

	"github.com/corrid/corrid/amqp"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/test/servers"
)

func overAMQP(t *testing.T) opener {
	conn, err := amqp091.Dial(servers.RabbitMQ(t).URL)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return func(t *testing.T, p *correlation.Propagator, base decorator) link {
		ch, err := conn.Channel()
		check(t, err)
		t.Cleanup(func() { _ = ch.Close() })
		queue, err := ch.QueueDeclare("", false, true, true, false, nil)
		check(t, err)
		deliveries, err := ch.Consume(queue.Name, "", true, true, false, false, nil)
		check(t, err)

		compose := func(own headers) message {
			table := amqp091.Table{}
			for name, value := range own.joined() {
				table[name] = value
			}
			return message{own: printer(table), send: func(ctx context.Context, body string) ([]string, error) {
				msg := amqp.Inject(ctx, amqp091.Publishing{Headers: table, Body: []byte(body)}, amqp.WithPropagator(p))
				return nil, ch.PublishWithContext(ctx, "", queue.Name, false, false, msg)
			}}
		}
		return link{compose, func() arrival {
			d := next(t, deliveries)
			a := arrival{ctx: amqp.Extract(base(t.Context()), d, amqp.WithPropagator(p)), body: string(d.Body)}
			for name, value := range d.Headers {
				a.headers = append(a.headers, header{name, fmt.Sprint(value)})
			}
			return a
		}}
	}
}
