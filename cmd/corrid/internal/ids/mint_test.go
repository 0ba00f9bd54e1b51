package ids_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/ids"
)

func ExampleOrder_Mint() {
	order := ids.Order{Scheme: "uuidv5", Name: "www.example.com", Count: 1}
	if err := order.Mint(context.Background(), os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output: 2ed6657d-e927-568b-95e1-2665a8aea6a2
}

func TestASnowflakeNeedsAWorkerThatFitsItsLayout(t *testing.T) {
	for _, scheme := range ids.Schemes() {
		if !strings.Contains(scheme, "flake") {
			continue
		}
		seven, huge := int64(7), int64(1)<<40
		for worker, lines := range map[*int64]int{nil: 0, &huge: 0, &seven: 3} {
			var out strings.Builder
			err := ids.Order{Scheme: scheme, Count: 3, Worker: worker}.Mint(t.Context(), &out)
			if strings.Count(out.String(), "\n") != lines || (err == nil) != (lines > 0) || worker == nil && !strings.Contains(err.Error(), "--worker") {
				t.Errorf("%s: %q, %v", scheme, out.String(), err)
			}
		}
	}
}
