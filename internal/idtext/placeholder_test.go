package idtext_test

import (
	"testing"

	"github.com/corrid/corrid/internal/idtext"
)

func TestIsPlaceholder(t *testing.T) {
	for want, ids := range map[bool][]string{
		true: {
			"", "-", "--", "0", "null", "NULL", "(null)", "<nil>", "None", "N/A", "Undefined", "unknown", "false", "{}",
			"[object Object]", "{{correlationId}}", "00000000-0000-0000-0000-000000000000",
			"{00000000-0000-0000-0000-000000000000}", "00000000000000000000000000000000",
		},
		false: {
			"1", "10", "req-0", "null-1", "nullable", "0null", "00000000-0000-0000-0000-000000000001",
			"{4bf92f35-77b3-4da6-a3ce-929d0e0e4736}", "01ARZ3NDEKTSV4RRFFQ69G5FAV",
		},
	} {
		for _, id := range ids {
			if got := idtext.IsPlaceholder(id); got != want {
				t.Errorf("IsPlaceholder(%q) = %v, want %v", id, got, want)
			}
			if n := testing.AllocsPerRun(100, func() { idtext.IsPlaceholder(id) }); n > 0 {
				t.Errorf("IsPlaceholder(%q) allocates", id)
			}
		}
	}
}
