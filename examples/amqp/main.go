// Command amqp carries an ID in a message through RabbitMQ:
//
//	go run ./examples/amqp amqp://guest:guest@127.0.0.1:5672/
package main

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"os"

	"github.com/rabbitmq/amqp091-go"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/amqp"
	"github.com/corrid/corrid/correlation"
)

func main() {
	if err := corrid.Setup(slog.NewTextHandler(os.Stdout, nil)); err != nil {
		log.Fatal(err)
	}

	if len(os.Args) != 2 {
		log.Fatal("usage: amqp amqp://user:password@host:5672/")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(url string) error {
	if _, err := amqp091.ParseURI(url); err != nil { // err may quote the password
		return errors.New("the URL is not like amqp://user:password@host:5672/")
	}
	conn, err := amqp091.Dial(url)
	if err != nil {
		return err
	}
	defer conn.Close()
	channel, err := conn.Channel()
	if err != nil {
		return err
	}
	queue, err := channel.QueueDeclare("", false, true, true, false, nil) // gone with the connection
	if err != nil {
		return err
	}

	ctx := correlation.Start(context.Background()) // in a service, the request's context
	msg := amqp.Inject(ctx, amqp091.Publishing{Body: []byte("kettle")})
	if err := channel.PublishWithContext(ctx, "", queue.Name, false, false, msg); err != nil {
		return err
	}
	slog.InfoContext(ctx, "published")

	deliveries, err := channel.Consume(queue.Name, "", false, false, false, false, nil)
	if err != nil {
		return err
	}
	d, open := <-deliveries
	if !open {
		return amqp091.ErrClosed
	}
	return correlation.Run(amqp.Extract(context.Background(), d), "orders", func(ctx context.Context) error {
		slog.InfoContext(ctx, "consumed", "item", string(d.Body))
		return d.Ack(false)
	})
}
