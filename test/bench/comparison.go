package main

import "testing"

// A comparison is one row of the table. Each file of this package registers
// those of one topic from its init function.
type comparison struct {
	name string // what -run matches
	peer string // "" for a figure that stands alone

	// setup runs once, and only if the comparison is selected. It may start
	// servers and make files with tb, whose cleanups run after the last round.
	// It returns a nil theirs if there is no peer. See also [pair].
	setup func(tb testing.TB) (ours, theirs trial)

	must, aim limits // either may be empty
}

var comparisons []comparison

func register(list ...comparison) { comparisons = append(comparisons, list...) }

// pair is the setup of two benchmarks that need no other.
func pair(ours, theirs func(*testing.B)) func(testing.TB) (trial, trial) {
	return func(testing.TB) (trial, trial) { return loop(ours), loop(theirs) }
}

// limits is a target, which is met if all its limits hold.
type limits []limit

// A limit bounds one median.
type limit struct {
	of    quantity
	bound float64
	floor bool // the median must be at least bound, not at most
}

type quantity int

const (
	ourFigure quantity = iota
	ourAllocs
	ratioToPeer
)

// ratio is a ceiling on our figure divided by the peer's.
func ratio(bound float64) limit { return limit{of: ratioToPeer, bound: bound} }

// allocs is a ceiling on our allocations per operation.
func allocs(bound float64) limit { return limit{of: ourAllocs, bound: bound} }

// atMost is a ceiling on our figure, in its own unit.
func atMost(bound float64) limit { return limit{of: ourFigure, bound: bound} }

// atLeast is a floor under our figure, in its own unit.
func atLeast(bound float64) limit { return limit{of: ourFigure, bound: bound, floor: true} }
