package sequence_test

import (
	"context"
	"fmt"
	"log"
	"sync/atomic"

	"github.com/corrid/corrid/idgen/sequence"
)

// memory stands in for a store from package redisstore or sqlstore.
type memory struct{ last atomic.Int64 }

func (m *memory) Claim(_ context.Context, n int64) (sequence.Range, error) {
	return sequence.Range{First: m.last.Add(n) - n + 1, Count: n}, nil
}

func Example() {
	ctx := context.Background()
	orders, err := sequence.NewSegment(ctx, new(memory))
	if err != nil {
		log.Fatal(err)
	}
	defer orders.Close()
	fmt.Println(orders.Next(ctx))

	g, err := orders.Generator("order-")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(g.NewID(ctx))
	// Output:
	// 1 <nil>
	// order-2 <nil>
}
