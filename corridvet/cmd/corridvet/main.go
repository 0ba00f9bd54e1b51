// Corridvet finds, and fixes, the places where code drops the correlation ID.
//
//	corridvet ./...
//	corridvet -fix ./...
//	corridvet -indirect -fix ./...
//	go vet -vettool="$(command -v corridvet)" ./...
//
// It exits with 3 if there are findings, and with 1 if a package does not compile.
package main

import (
	"bytes"
	"cmp"
	"flag"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/corrid/corrid/corridvet"
)

func main() {
	// Tests have no findings, so do not spend time on compiling them.
	os.Args = slices.Insert(os.Args, 1, "-test=false")
	log.SetOutput(explainer{})
	singlechecker.Main(chooseAnalyzer())
}

// chooseAnalyzer reads two flags before the driver parses them. The driver loads
// packages in a different way for each analyzer, and has an -all that does nothing.
func chooseAnalyzer() *analysis.Analyzer {
	flag.Bool("indirect", false, "also report functions that need a request's context and have none")
	flag.CommandLine.Usage = func() {
		flag.Lookup("all").Usage = "make no guesses from names; the same as -guess=false"
		flag.Usage()
	}
	if isSet("all") {
		os.Args = slices.Insert(os.Args, 1, "-guess=false")
	}
	if !isSet("indirect") {
		return corridvet.Analyzer
	}
	// With tests, a package is loaded more than once. Go vet passes a .cfg file, and caches facts.
	if args := patterns(); len(args) > 0 && !isSet("test") && !strings.HasSuffix(args[0], ".cfg") {
		if paths, ok := editablePackages(args); ok {
			return withOwnFacts(corridvet.Indirect, paths)
		}
	}
	return corridvet.Indirect
}

// patterns returns the arguments after the last flag.
func patterns() []string {
	i := len(os.Args)
	for !strings.HasPrefix(os.Args[i-1], "-") { // main has added a flag
		i--
	}
	return os.Args[i:]
}

// isSet reports whether a boolean flag is true on the command line.
func isSet(flagName string) (set bool) {
	for _, arg := range os.Args[1:] {
		if name, value, _ := strings.Cut(arg, "="); name == "-"+flagName || name == "--"+flagName {
			set, _ = strconv.ParseBool(cmp.Or(value, "true")) // the driver reports a bad value
		}
	}
	return set
}

// explainer adds the cause to the driver's "matched no packages". The driver
// says only that when go.mod is out of date, as it may be after -fix.
type explainer struct{}

func (explainer) Write(message []byte) (int, error) {
	n, err := os.Stderr.Write(message)
	if bytes.HasSuffix(message, []byte("matched no packages\n")) {
		list := exec.Command("go", append([]string{"list"}, flag.Args()...)...)
		list.Stderr = os.Stderr
		_ = list.Run() // it prints its own error
	}
	return n, err
}
