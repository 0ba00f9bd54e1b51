// Bench times corrid and its peers in turn and prints one Markdown table.
//
// The two sides of a comparison alternate over several rounds, and the ratio is
// the median of the rounds' own ratios, so a machine whose speed drifts moves it
// little. The exit status is 1 if a comparison could not be measured; a missed
// target is printed as a miss and does not change it.
//
//	go run ./bench -run ULID -rounds 9 -benchtime 200ms -cpuprofile cpu.prof
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime/pprof"
	"slices"
	"testing"
	"time"
)

func main() {
	log.SetFlags(0)
	flags := flag.NewFlagSet("bench", flag.ExitOnError) // apart from the testing package's
	run := flags.String("run", "", "run only the comparisons whose name matches this `regexp`")
	rounds := flags.Int("rounds", 15, "how many times to measure each side")
	benchtime := flags.Duration("benchtime", 100*time.Millisecond, "how long an in-process side runs in each round")
	cpuprofile := flags.String("cpuprofile", "", "write a CPU profile of this process to `file`")
	_ = flags.Parse(os.Args[1:]) // exits on an error
	if flags.NArg() > 0 || *rounds < 1 || *benchtime <= 0 {
		log.Fatal("bench: takes only flags, and -rounds and -benchtime must be positive; see -h")
	}
	pattern, err := regexp.Compile(*run)
	if err != nil {
		log.Fatalf("bench: -run: %v", err)
	}
	selected := slices.DeleteFunc(comparisons, func(c comparison) bool { return !pattern.MatchString(c.name) })
	if len(selected) == 0 {
		log.Fatalf("bench: no comparison's name matches %q", *run)
	}
	if *cpuprofile != "" {
		file, err := os.Create(*cpuprofile)
		if err == nil {
			err = pprof.StartCPUProfile(file)
		}
		if err != nil {
			log.Fatalf("bench: -cpuprofile: %v", err)
		}
	}
	runAll(selected, *rounds, *benchtime)
}

// runAll prints the table and exits. It runs each comparison as a test, which
// is the only way to have a testing.TB, with its cleanups, to give to a setup.
func runAll(selected []comparison, rounds int, benchtime time.Duration) {
	table := os.Stdout
	os.Stdout = os.Stderr // where the testing package reports failures
	results := make([]result, len(selected))
	status := 0
	var tests []testing.InternalTest
	for i, c := range selected {
		tests = append(tests, testing.InternalTest{Name: c.name, F: func(t *testing.T) {
			log.Printf("[%d/%d] %s", i+1, len(selected), c.name)
			results[i] = result{comparison: c}
			t.Cleanup(func() {
				results[i].skipped = t.Skipped()
				if t.Failed() {
					results[i].failed, status = true, 1
				}
			})
			results[i].measure(loudSkip{t}, rounds)
		}})
	}
	tests = append(tests, testing.InternalTest{Name: "report", F: func(*testing.T) {
		pprof.StopCPUProfile()
		fmt.Fprintf(table, "%s; medians of %d rounds, each %v a side for ns/op.\n\n%s", machine(), rounds, benchtime, format(results))
		os.Exit(status) // before the testing package prints PASS under a table that may hold misses
	}})
	os.Args = []string{os.Args[0], "-test.benchtime=" + benchtime.String()}
	testing.Main(matchAll, tests, nil, nil)
}

func matchAll(_, _ string) (bool, error) { return true, nil }

// loudSkip prints the reason for a skip, which the testing package keeps for -v.
type loudSkip struct{ testing.TB }

func (tb loudSkip) Skip(args ...any) {
	log.Print("skipped: ", fmt.Sprint(args...))
	tb.SkipNow()
}

func (tb loudSkip) Skipf(format string, args ...any) { tb.Skip(fmt.Sprintf(format, args...)) }
