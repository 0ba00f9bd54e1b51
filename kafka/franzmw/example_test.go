package franzmw_test

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka/franzmw"
)

func Example() {
	cluster := kfake.MustCluster(kfake.SeedTopics(1, "orders"))
	defer cluster.Close()

	client, err := kgo.NewClient(
		kgo.SeedBrokers(cluster.ListenAddrs()...),
		kgo.ConsumeTopics("orders"),
		kgo.WithHooks(franzmw.Hook()),
	)
	if err != nil {
		panic(err)
	}
	defer client.Close()

	ctx, _ := correlation.WithID(context.Background(), "order-1234")
	if err := client.ProduceSync(ctx, &kgo.Record{Topic: "orders"}).FirstErr(); err != nil {
		panic(err)
	}

	for _, record := range client.PollFetches(context.Background()).Records() {
		fmt.Println(correlation.FromContext(record.Context))
	}
	// Output: order-1234
}
