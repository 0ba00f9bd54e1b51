// Package golangci registers corridvet as a module plugin of golangci-lint.
// Write these two files, build with "golangci-lint custom", and run "./custom-gcl run".
//
//	# .custom-gcl.yml
//	version: v2.15.0
//	plugins:
//	  - module: github.com/corrid/corrid/corridvet
//	    import: github.com/corrid/corrid/corridvet/golangci
//	    path: /path/to/the/clone/corridvet # or version: with a git URL
//
//	# .golangci.yml
//	version: "2"
//	linters:
//	  enable: [corridvet]
//	  settings:
//	    custom:
//	      corridvet:
//	        type: module
//	        settings:
//	          indirect: false # true chooses corridvet.Indirect
//	          all: false      # true makes no guesses from names
package golangci

import (
	"strconv"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/corrid/corrid/corridvet"
)

func init() { register.Plugin(corridvet.Analyzer.Name, newPlugin) }

type plugin struct {
	Indirect bool `json:"indirect"`
	All      bool `json:"all"`
}

func newPlugin(settings any) (register.LinterPlugin, error) {
	return register.DecodeSettings[plugin](settings)
}

func (p plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	analyzer := corridvet.Analyzer
	if p.Indirect {
		analyzer = corridvet.Indirect
	}
	return []*analysis.Analyzer{analyzer}, analyzer.Flags.Set("guess", strconv.FormatBool(!p.All))
}

func (plugin) GetLoadMode() string { return register.LoadModeTypesInfo }
