package main

import (
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/klauspost/cpuid/v2"
)

func machine() string {
	return fmt.Sprintf("%s, %s/%s, %s, %d cores",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, cpuid.CPU.BrandName, runtime.GOMAXPROCS(0))
}

// format lays results out as a Markdown table that also lines up in a terminal.
func format(results []result) string {
	var table strings.Builder
	w := tabwriter.NewWriter(&table, 0, 0, 1, ' ', 0)
	row := func(cells ...string) {
		for _, cell := range cells {
			fmt.Fprintf(w, "| %s\t", strings.ReplaceAll(cell, "|", `\|`))
		}
		fmt.Fprintln(w, "|")
	}
	header := []string{"Work", "Peer", "Ours", "Peer's", "Ratio", "Our allocs", "Peer's allocs", "Must", "Aim"}
	row(header...)
	row(strings.Fields(strings.Repeat("--- ", len(header)))...)
	for _, r := range results {
		if r.failed || r.skipped {
			why := "skipped"
			if r.failed {
				why = "FAILED"
			}
			row(r.name, r.peer, why, "", "", "", "", "", "")
			continue
		}
		ours, theirs := medianSample(r.ours), medianSample(r.theirs)
		row(r.name, r.peer, amount(ours.value, ours.unit), amount(theirs.value, theirs.unit),
			cell("%.3fx", r.median(ratioToPeer)), cell("%.6g", ours.allocs), cell("%.6g", theirs.allocs),
			r.verdict(r.must), r.verdict(r.aim))
	}
	_ = w.Flush() // a strings.Builder does not fail
	return table.String()
}

// verdict judges each limit of a target, as in "0.7x met, 3 allocs MISS".
func (r *result) verdict(target limits) string {
	var verdicts []string
	for _, l := range target {
		text := strconv.FormatFloat(l.bound, 'f', -1, 64)
		switch {
		case l.of == ratioToPeer:
			text += "x"
		case l.of == ourAllocs:
			text += " allocs"
		case l.floor:
			text = "at least " + text
		default:
			text = "at most " + text
		}
		if r.holds(l) {
			verdicts = append(verdicts, text+" met")
		} else {
			verdicts = append(verdicts, text+" MISS")
		}
	}
	return strings.Join(verdicts, ", ")
}

// amount prints a figure to three significant digits, or more if it is whole.
func amount(value float64, unit string) string {
	switch {
	case math.IsNaN(value):
		return ""
	case value >= 100:
		return fmt.Sprintf("%.0f %s", value, unit)
	default:
		return fmt.Sprintf("%.3g %s", value, unit)
	}
}

func cell(format string, value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return fmt.Sprintf(format, value)
}
