package order_test

import (
	"fmt"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/order"
)

func ExampleStore() {
	var store order.Store
	defer store.Close()
	w := store.NewWriter()
	w.Add(&record.Record{Time: time.Unix(20, 0), Message: "paid"})
	w.Add(&record.Record{Time: time.Unix(10, 0), Message: "ordered"})
	w.Close()
	for r := range store.All {
		fmt.Println(r.Message)
	}
	// Output:
	// ordered
	// paid
}
