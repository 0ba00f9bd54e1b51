package main

import (
	"flag"
	"io"
	"math"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"
)

// A trial measures one side of a comparison, once a round.
type trial func(testing.TB) sample

type sample struct {
	value  float64
	unit   string
	allocs float64 // per operation; NaN if not counted
}

const nsPerOp = "ns/op"

// loop is a Go benchmark, run for -benchtime, with its allocations counted.
func loop(benchmark func(*testing.B)) trial {
	return func(tb testing.TB) sample {
		failed := false
		r := testing.Benchmark(func(b *testing.B) {
			defer func() { failed = failed || b.Failed() }()
			benchmark(b)
		})
		if failed || r.N == 0 {
			// testing.Benchmark discards messages; this prints them.
			_ = flag.Set("test.bench", ".")
			testing.RunBenchmarks(matchAll, []testing.InternalBenchmark{{Name: tb.Name(), F: benchmark}})
			tb.Fatal("the benchmark failed or was skipped")
		}
		n := float64(r.N)
		// One decimal hides the runtime's own stray allocations, but not an occasional one of ours.
		return sample{float64(r.T) / n, nsPerOp, math.Round(10*float64(r.MemAllocs)/n) / 10}
	}
}

// onCores runs a trial with GOMAXPROCS set to n, for use with [testing.B.RunParallel].
func onCores(n int, t trial) trial {
	return func(tb testing.TB) sample {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(n))
		return t(tb)
	}
}

// figure is whatever measure returns, such as a rate, a percentile or a peak.
func figure(unit string, measure func() float64) trial {
	return func(testing.TB) sample { return sample{measure(), unit, math.NaN()} }
}

// command times one run of a program, which must exit with status 0. Its
// output goes through a pipe, since some programs stop early on /dev/null.
func command(program string, args ...string) trial {
	return func(tb testing.TB) sample {
		var stderr strings.Builder
		cmd := exec.Command(program, args...)
		cmd.Stdout, cmd.Stderr = io.Discard, &stderr
		start := time.Now()
		if err := cmd.Run(); err != nil {
			tb.Fatalf("%v: %v\n%s", cmd, err, &stderr)
		}
		return sample{time.Since(start).Seconds() * 1000, "ms", math.NaN()}
	}
}
