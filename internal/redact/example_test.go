package redact_test

import (
	"fmt"

	"github.com/corrid/corrid/internal/redact"
)

func ExampleText() {
	fmt.Println(redact.Text(`Get "https://ann:hunter2@shop/cart?user=7": invalid token: expired`))
	// Output: Get "https://REDACTED@shop/cart?user=REDACTED": invalid token: expired
}
