package snowflake_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/corrid/corrid/idgen/snowflake"
)

func Example() {
	ctx := context.Background()
	layout := snowflake.Twitter()
	g, err := snowflake.New(ctx, layout, snowflake.Static(7))
	if err != nil {
		log.Fatal(err)
	}
	defer g.Close()

	id, err := g.Next(ctx)
	if err != nil {
		fmt.Println(err)
		return
	}
	parts, _ := layout.Decode(id)
	fmt.Println("worker", parts.Worker, "health", g.Health())
	// Output: worker 7 health <nil>
}

func ExampleLayout_End() {
	layout := snowflake.Baidu()
	fmt.Println(layout.End().Format(time.DateOnly))
	layout.Epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	fmt.Println(layout.End().Format(time.DateOnly))
	// Output:
	// 2024-11-20
	// 2034-07-04
}
