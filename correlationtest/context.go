package correlationtest

import (
	"context"
	"testing"

	"github.com/corrid/corrid/correlation"
)

// Context returns the test's context with id as its correlation ID. It ends the
// test if id is not a valid ID.
func Context(tb testing.TB, id string) context.Context {
	tb.Helper()
	ctx, err := correlation.WithID(tb.Context(), id)
	if err != nil {
		tb.Fatalf("correlationtest: %v", err)
	}
	return ctx
}
