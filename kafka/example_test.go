package kafka_test

import (
	"context"
	"fmt"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka"
)

// header stands for kgo.RecordHeader, or the Header of kafka-go or confluent-kafka-go.
type header struct {
	Key   string
	Value []byte
}

func Example() {
	ctx, _ := correlation.WithID(context.Background(), "order-1234")

	// The producer.
	headers := kafka.Inject(ctx, []header{{"Content-Type", []byte("application/json")}})
	fmt.Printf("%s\n", headers)

	// The consumer, for each record.
	ctx = kafka.Extract(context.Background(), headers)
	fmt.Println(correlation.FromContext(ctx))
	// Output:
	// [{Content-Type application/json} {Correlation-Id order-1234}]
	// order-1234
}

func ExampleInjectIfAbsent() {
	ctx, _ := correlation.WithID(context.Background(), "relay-run-7")

	outbox := [][]header{{{"Correlation-Id", []byte("order-1234")}}, nil}
	for _, headers := range outbox {
		fmt.Printf("%s\n", kafka.InjectIfAbsent(ctx, headers))
	}
	// Output:
	// [{Correlation-Id order-1234}]
	// [{Correlation-Id relay-run-7}]
}
