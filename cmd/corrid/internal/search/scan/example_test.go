package scan_test

import (
	"fmt"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/search/scan"
)

func ExampleScanner_Next() {
	text := strings.NewReader("paid order-123\npaid order-12\n")
	scanner := scan.New(text, scan.WithMarkers(match.New(match.Options{}, "order-12")), 1, scan.ChunkSize)
	hits, err := scanner.Next(text.Size())
	fmt.Println(hits[0].Line, scanner.Near, err)
	// Output: 2 1 EOF
}
