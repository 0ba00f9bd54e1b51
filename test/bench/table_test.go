package main

import (
	"strings"
	"testing"
)

// replay is a trial that gives the values in turn, and notes each call in order.
func replay(order *string, side string, allocs float64, values ...float64) trial {
	return func(testing.TB) sample {
		*order += side
		value := values[0]
		values = values[1:]
		return sample{value, nsPerOp, allocs}
	}
}

func TestTableGivesMediansAndVerdicts(t *testing.T) {
	var order string
	results := []result{
		{comparison: comparison{
			name: "pair", peer: "a|b",
			setup: func(testing.TB) (trial, trial) {
				return replay(&order, "o", 3, 10, 90, 30), replay(&order, "t", 5, 20, 100, 50)
			},
			must: limits{ratio(0.7), allocs(3)}, aim: limits{ratio(0.5), allocs(2)},
		}},
		{comparison: comparison{
			name:  "alone",
			setup: func(testing.TB) (trial, trial) { return figure("IDs/s", func() float64 { return 2e6 }), nil },
			must:  limits{atLeast(1e6), atLeast(3e6)}, aim: limits{atMost(1e6), ratio(1), allocs(1)},
		}},
	}
	for i := range results {
		results[i].measure(t, 3)
	}
	if order != "ottoot" {
		t.Errorf("the sides ran in the order %s", order)
	}
	got := strings.Join(strings.Fields(format(append(results, result{failed: true}))), " ")
	for _, want := range []string{
		`| pair | a\|b | 30 ns/op | 50 ns/op | 0.600x | 3 | 5 | 0.7x met, 3 allocs met | 0.5x MISS, 2 allocs MISS |`,
		`| alone | | 2000000 IDs/s | | | | | at least 1000000 met, at least 3000000 MISS | at most 1000000 MISS, 1x MISS, 1 allocs MISS |`,
		`| FAILED |`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}
