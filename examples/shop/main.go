// Command shop follows one order through five services, by its correlation ID:
//
//	gateway -HTTP-> orders -gRPC-> inventory -Kafka-> billing -HTTP or AMQP-> notify
//
// The services share a process, but they talk over loopback sockets and each
// has its own log file. The shop places some orders at once, and then shows
// the story of the one that failed.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	amqpURL := flag.String("amqp", "", "reach notify through the RabbitMQ at `URL`, as in amqp://guest:guest@127.0.0.1:5672/")
	stayUp := flag.Bool("serve", false, "place no orders, but stay up for yours until Ctrl-C")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "shop: takes only flags")
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait
	run := demo
	if *stayUp {
		run = serve
	}
	if err := run(ctx, *amqpURL); err != nil {
		fmt.Fprintln(os.Stderr, "shop:", err)
		os.Exit(1)
	}
}

func serve(ctx context.Context, amqpURL string) error {
	s, err := openShop(amqpURL, func(order) {})
	if err != nil {
		return err
	}
	fmt.Printf(`The shop is open at %s until Ctrl-C. Logs are in %s

Place an order (add "card":%q to make it fail in billing):

  curl -i %[1]s/orders -d '{"order":"A-1","item":"kettle","quantity":1}'

Then follow it, by the Correlation-Id in the response:

  %[4]s
`, s.gatewayURL, s.logDir, expiredCard, grepCommand("ID", s.logDir))

	select {
	case <-ctx.Done():
	case err = <-s.failed:
	}
	s.close()
	fmt.Println("\nThe shop is closed.")
	return err
}
