package match_test

import (
	"fmt"

	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
)

func ExampleMatcher_Holds() {
	m := match.New(match.Options{}, "order-12")
	fmt.Println(m.Holds("paid order-12"), m.Holds("paid order-123"))
	// Output: true false
}
