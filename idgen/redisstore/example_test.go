package redisstore_test

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/corrid/corrid/idgen/redisstore"
	"github.com/corrid/corrid/idgen/sequence"
)

// This needs a Redis in which the counter has been seeded.
func Example() {
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:6379"})
	defer client.Close()
	orders := sequence.NewCounter(redisstore.NewCounter(client, "orders"))
	defer orders.Close()
	fmt.Println(orders.Next(context.Background()))
}

// Seed takes the next number to issue, not the last one issued.
func ExampleCounter_Seed() {
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:6379"})
	defer client.Close()
	fmt.Println(redisstore.NewCounter(client, "orders").Seed(context.Background(), 0))
	// Output: redisstore: counter "orders": the first number must be at least 1, not 0
}
