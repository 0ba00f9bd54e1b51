package idgen_test

import (
	"context"
	"fmt"
	"log"

	"github.com/google/uuid"

	"github.com/corrid/corrid/idgen"
)

func Example() {
	id, err := idgen.UUIDv7().NewID(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(id), idgen.Inspect(id)[0].Scheme)
	// Output: 36 uuidv7
}

func ExampleInspect() {
	reading := idgen.Inspect("01ARZ3NDEKTSV4RRFFQ69G5FAV")[0]
	fmt.Println(reading.Scheme, reading.Time)
	fmt.Println(reading.Fields[0])
	// Output:
	// ulid 2016-07-30 23:54:10.259 +0000 UTC
	// unix_ms=1469922850259
}

func ExampleUUIDv5() {
	hosts := idgen.UUIDv5(uuid.NameSpaceDNS)
	fmt.Println(hosts.ID("www.example.com"))
	// Output: 2ed6657d-e927-568b-95e1-2665a8aea6a2
}

func ExampleReadable() {
	address := idgen.Func(func(context.Context) (string, error) { return "192.168.1.1", nil })
	g, err := idgen.Readable(address, "1234", "Oldwood")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.NewID(context.Background()))
	// Output: 1234/Oldwood/192.168.1.1 <nil>
}
