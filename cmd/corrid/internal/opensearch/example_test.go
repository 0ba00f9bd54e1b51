package opensearch_test

import (
	"fmt"

	"github.com/corrid/corrid/cmd/corrid/internal/opensearch"
)

func ExampleNew() {
	logs, _ := opensearch.New(opensearch.Config{URL: "https://ann:hunter2@logs:9200", Pattern: "logs-*", TimeField: "@timestamp"})
	defer logs.Close()
	fmt.Println(logs)
	// Output: logs-* at https://logs:9200
}
