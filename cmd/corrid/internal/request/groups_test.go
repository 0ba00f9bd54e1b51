package request_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/request"
)

func TestGroups(t *testing.T) {
	// The web service calls the bank twice at once, and waits 90 ms in all.
	log := logfmt(`
		80 bank INFO hop=b from=a kind=server op=Pay ms=70 status=200 pod=bank-1
		81 web INFO hop=a kind=client op=Pay ms=76 status=200
		94 bank ERROR hop=c from=a kind=server op=Pay ms=60 status=500 error="db1 timed out after 3s" pod=bank-2
		95 web ERROR hop=a kind=client op=Pay ms=70 status=500
		100 web ERROR hop=a kind=server op="GET /orders/17" ms=100 status=502
		208 bank ERROR id=r-2 hop=b from=a kind=server op=Pay ms=5 status=500 error="db22 timed out after 3s" pod=bank-2
		210 web ERROR id=r-2 hop=a kind=server op="GET /orders/18" ms=10 status=502
		9000 web INFO id=r-3 hop=a kind=server op=Watch ms=8000 status=200 stream=true`)
	for by, want := range map[string][]string{
		request.ByService:   {"bank: 2, 2 failed, 2 caused, p99 100ms, own 130ms", "web: 3, 2 failed, 0 caused, p99 100ms, own 10ms"},
		request.ByError:     {"db# timed out after 3s: 2, 2 failed, 0 caused, p99 100ms, own 0s", ": 1, 0 failed, 0 caused, p99 0s, own 0s"},
		request.ByOperation: {"GET /orders/{id}: 2, 2 failed, 0 caused, p99 100ms, own 0s", "Watch: 1, 0 failed, 0 caused, p99 0s, own 0s"},
		"pod":               {"bank-2: 2, 2 failed, 0 caused, p99 100ms, own 0s", "bank-1: 1, 1 failed, 0 caused, p99 100ms, own 0s"},
	} {
		var got []string
		for _, g := range list(t, log, by).Groups() {
			got = append(got, fmt.Sprintf("%s: %d, %d failed, %d caused, p99 %v, own %v", g.Name, g.Count, g.Failures, g.Caused, g.Took.P99, g.Own.P99))
		}
		if !slices.Equal(got, want) {
			t.Errorf("by %s:\n got %q\nwant %q", by, got, want)
		}
	}
}
