package correlation_test

import (
	"context"
	"fmt"
	"log"

	"github.com/corrid/corrid/correlation"
)

// An outbox row stores a MapCarrier, and the relay that reads it carries on
// under the same ID.
func Example() {
	p, err := correlation.New(correlation.WithFallbacks("X-Request-Id"))
	if err != nil {
		log.Fatal(err)
	}
	ctx, err := correlation.WithID(context.Background(), "order-1042")
	if err != nil {
		log.Fatal(err)
	}

	row := correlation.MapCarrier{}
	p.Inject(ctx, row)
	fmt.Println(row)

	ctx, source := p.Extract(context.Background(), row)
	fmt.Println(correlation.FromContext(ctx), "from the", source)
	// Output:
	// map[Correlation-Id:order-1042]
	// order-1042 from the header
}

func ExampleDetach() {
	request, finish := context.WithCancel(correlation.Start(context.Background()))
	background := correlation.Detach(request)
	finish()
	fmt.Println(background.Err(), correlation.FromContext(background) == correlation.FromContext(request))
	// Output: <nil> true
}

func ExampleFileName() {
	ctx, _ := correlation.WithID(context.Background(), "eu/1042")
	name, err := correlation.FileName(ctx, "outbox/invoice.pdf")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(name)
	fmt.Println(correlation.FromContext(correlation.StartFromFileName(context.Background(), name)))
	// Output:
	// outbox/invoice.cid=eu~2F1042.pdf
	// eu/1042
}
