package request_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/request"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

func ExampleRequests() {
	logs := files.New([]string{source.Stdin}, strings.NewReader(`
level=error msg="the cache is down" request_id=r-1
level=info msg=done method=GET path=/cart status=200 duration=30ms request_id=r-1`))
	defer logs.Close()
	list, err := request.Requests(context.Background(), logs, record.Options{}, request.Filter{}, "")
	if err != nil {
		panic(err)
	}
	for _, q := range list.Requests {
		fmt.Printf("%s took %v, and %s: %s\n", q.Operation, q.Took, q.Outcome(), q.Cause)
	}
	// Output: GET /cart took 30ms, and recovered: the cache is down
}
