package main

import (
	"go/types"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"
)

// For an analyzer with facts, the driver type-checks every dependency from its
// source, which is nearly all of the time of a run. But only packages that the
// user can edit have facts. If the command line names all of those, as ./...
// does, they can pass their facts to one another without the driver.

// editablePackages returns the packages that patterns name, if the user can edit no other that those import.
func editablePackages(patterns []string) (paths []string, ok bool) {
	const format = `{{if .Module}}{{if not .Module.Version}}{{if .DepOnly}}-{{else}}{{.ImportPath}}{{end}}{{end}}{{end}}`
	out, err := exec.Command("go", append([]string{"list", "-deps", "-f", format, "--"}, patterns...)...).Output()
	paths = strings.Fields(string(out))
	return paths, err == nil && len(paths) > 0 && !slices.Contains(paths, "-")
}

// withOwnFacts returns a copy of a that declares no facts, and keeps those of the packages at paths itself.
func withOwnFacts(a *analysis.Analyzer, paths []string) *analysis.Analyzer {
	var facts sync.Map // by object, because a has one type of fact
	done := map[string]chan struct{}{}
	for _, path := range paths {
		done[path] = make(chan struct{})
	}
	own := *a
	own.FactTypes = nil
	own.Run = func(pass *analysis.Pass) (any, error) {
		if finished, ok := done[pass.Pkg.Path()]; ok {
			defer close(finished)
		}
		pass.ExportObjectFact = func(obj types.Object, fact analysis.Fact) { facts.Store(obj, fact) }
		pass.ImportObjectFact = func(obj types.Object, into analysis.Fact) bool {
			// The driver skips a package that does not compile, but then it skips its importers too.
			if finished, ok := done[obj.Pkg().Path()]; ok {
				<-finished
			}
			fact, ok := facts.Load(obj)
			if ok {
				reflect.ValueOf(into).Elem().Set(reflect.ValueOf(fact).Elem())
			}
			return ok
		}
		return a.Run(pass)
	}
	return &own
}
