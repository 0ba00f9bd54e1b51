package main

import (
	"math"
	"slices"
	"testing"
)

// A result holds a comparison's samples, one a round for each side.
type result struct {
	comparison
	ours, theirs    []sample
	failed, skipped bool
}

func (r *result) measure(tb testing.TB, rounds int) {
	ours, theirs := r.setup(tb)
	for round := range rounds {
		// Going first has effects of its own (cold caches, no garbage), so take turns.
		if theirs != nil && round%2 == 1 {
			r.theirs = append(r.theirs, theirs(tb))
		}
		r.ours = append(r.ours, ours(tb))
		if theirs != nil && round%2 == 0 {
			r.theirs = append(r.theirs, theirs(tb))
		}
	}
}

// median returns the median of a quantity, or NaN if it was not measured.
func (r *result) median(of quantity) float64 {
	switch of {
	case ourAllocs:
		return medianSample(r.ours).allocs
	case ratioToPeer:
		var ratios []float64
		for i, theirs := range r.theirs {
			ratios = append(ratios, r.ours[i].value/theirs.value)
		}
		return median(ratios)
	default:
		return medianSample(r.ours).value
	}
}

// holds is false of a quantity that was not measured.
func (r *result) holds(l limit) bool {
	if l.floor {
		return r.median(l.of) >= l.bound
	}
	return r.median(l.of) <= l.bound
}

func medianSample(samples []sample) sample {
	var values, counts []float64
	unit := ""
	for _, s := range samples {
		values, counts, unit = append(values, s.value), append(counts, s.allocs), s.unit
	}
	return sample{median(values), unit, median(counts)}
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
