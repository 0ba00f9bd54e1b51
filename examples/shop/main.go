// Command shop follows one order through five services, by its correlation ID:
//
//	gateway -HTTP-> orders -gRPC-> inventory -Kafka-> billing -HTTP or AMQP-> notify
//
// The services share a process, but they talk over loopback sockets and each
// has its own log file. The shop places some orders at once, and then goes from
// the two that failed to their stories.
//
// Much else looks wrong and is not: two orders need a retry, one logs a harmless
// error, one is refused, a stream stays open, and notify's clock is ahead. What
// is slow is inventory.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

func main() {
	c := config{logging: debugOnFailure}
	flag.StringVar(&c.kafka, "kafka", "", "use the Kafka `brokers`, as in host:9092,host:9093, in place of one inside this process")
	flag.StringVar(&c.amqpURL, "amqp", "", "reach notify through the RabbitMQ at `URL`, as in amqp://guest:guest@127.0.0.1:5672/")
	flag.StringVar(&c.logging, "log", c.logging, "`what` to log: info, debug or debug-on-failure")
	stayUp := flag.Bool("serve", false, "place no orders, but stay up for yours until Ctrl-C")
	flag.Parse()
	if flag.NArg() > 0 || !slices.Contains([]string{onlyInfo, allDebug, debugOnFailure}, c.logging) {
		fmt.Fprintln(os.Stderr, "shop: takes only these flags and values")
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait
	run := demo
	if *stayUp {
		run = serve
	}
	if err := run(ctx, c); err != nil {
		fmt.Fprintln(os.Stderr, "shop:", err)
		os.Exit(1)
	}
}

func serve(ctx context.Context, c config) error {
	s, err := openShop(c, func(order) {})
	if err != nil {
		return err
	}
	fmt.Printf(`The shop is open at %s until Ctrl-C. Logs are in %s

Place an order (add "card":%q to make it fail in billing, or "coupon":"SPRING" to make orders panic):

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
