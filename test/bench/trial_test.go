package main

import "testing"

func TestCommandTimesTheWholeRun(t *testing.T) {
	if got := command("sleep", "0.05")(t); got.value < 50 || got.unit != "ms" {
		t.Errorf("a sleep of 50 ms took %v %s", got.value, got.unit)
	}
}
