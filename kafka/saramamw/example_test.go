package saramamw_test

import (
	"context"
	"fmt"

	"github.com/IBM/sarama"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka/saramamw"
)

func ExampleInject() {
	ctx, _ := correlation.WithID(context.Background(), "order-1234")
	msg := saramamw.Inject(ctx, &sarama.ProducerMessage{Topic: "orders"})
	fmt.Printf("%s\n", msg.Headers) // then producer.SendMessage(msg)
	// Output: [{Correlation-Id order-1234}]
}

func ExampleExtract() {
	// As received from claim.Messages().
	msg := &sarama.ConsumerMessage{Headers: []*sarama.RecordHeader{{Key: []byte("Correlation-Id"), Value: []byte("order-1234")}}}
	ctx := saramamw.Extract(context.Background(), msg)
	fmt.Println(correlation.FromContext(ctx))
	// Output: order-1234
}

func ExampleCheck() {
	config := sarama.NewConfig()
	fmt.Println(saramamw.Check(config))
	config.Version = sarama.V0_10_2_1
	fmt.Println(saramamw.Check(config))
	// Output:
	// <nil>
	// saramamw: Config.Version is 0.10.2.1, but record headers need Kafka 0.11 or later
}
