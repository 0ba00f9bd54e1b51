package corridvet

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
)

const doc = `find, and fix, code that drops the correlation ID

Where a request's context is at hand, corridvet reports log calls (slog, zap,
zerolog, logrus, log), queries and outbound calls that do not use it. Anywhere,
it reports clients, servers and loggers that are made without corrid.

-fix adds the ID where that is certain to change nothing else; run again without
it to see what is left. The comment "//corrid:ignore reason" silences its line,
or the next line if it stands alone. Tests and generated files are left alone.`

// Analyzer reports code that drops the correlation ID. With its flag guess set
// to false, it also reports code that is otherwise left alone because of its name.
var Analyzer = newAnalyzer("corridvet", (*checker).check)

// Indirect does all that [Analyzer] does, so use one or the other. It also
// reports the functions that log or call out on a request's path and have no
// context, and its fixes give them one. It has facts, for which most drivers
// read the source of every dependency. The corridvet command avoids that if it
// is given all of the module's packages.
var Indirect = newAnalyzer("corridvet_indirect", (*checker).checkIndirect, new(dropsFact))

func newAnalyzer(name string, check func(*checker) []*finding, facts ...analysis.Fact) *analysis.Analyzer {
	a := &analysis.Analyzer{Name: name, Doc: doc, Requires: []*analysis.Analyzer{inspect.Analyzer}, FactTypes: facts}
	// Drivers keep the name "all" for themselves.
	guess := a.Flags.Bool("guess", true, "leave code alone because of its name, such as NewServer for start-up code")
	a.Run = func(pass *analysis.Pass) (any, error) {
		var files []inspector.Cursor
		for file := range pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root().Children() {
			if !isTest(pass.Fset, file.Node().(*ast.File)) {
				files = append(files, file)
			}
		}
		if len(files) > 0 && !isDependency(pass) {
			c := newChecker(pass, newIndex(pass, files), !*guess, nil)
			c.report(check(c))
		}
		return nil, nil
	}
	return a
}

// A checker holds what is known about one package.
type checker struct {
	*index
	pass *analysis.Pass
	all  bool

	added    additions // parameters that -indirect gives to functions
	requests holders   // of a request's context
	bound    holders   // of a logger that writes the ID by itself

	names     map[inspector.Cursor]map[string]bool // see namesIn
	copyNames map[inspector.Cursor]string          // see copyName
	declared  map[string]bool                      // see declaredNames
	linked    []*neighbour                         // see program
	answers   map[string]bool                      // see once
}

func newChecker(pass *analysis.Pass, x *index, all bool, added additions) *checker {
	c := &checker{
		index: x, pass: pass, all: all, added: added, requests: holders{}, bound: holders{},
		names: map[inspector.Cursor]map[string]bool{}, copyNames: map[inspector.Cursor]string{}, answers: map[string]bool{},
	}
	c.findRequestContexts()
	c.findBoundLoggers()
	return c
}

// check runs every check on every file that is not generated.
func (c *checker) check() (findings []*finding) {
	clients := newWiring(c)
	checks := []func(inspector.Cursor) *finding{
		c.checkLogCall, c.checkStoredLogger, c.checkLoggerFunc,
		c.checkEmptyContext, c.checkProgramContext, c.checkTwin, c.checkHTTPShortcut, c.checkGORM, c.checkProduce,
		clients.checkHTTPClient, clients.checkGRPC, c.checkHTTPServer, c.checkEngine, c.checkMain, c.checkNewLogger,
	}
	for _, file := range c.files {
		if isGenerated(file) {
			continue
		}
		for cur := range file.Preorder((*ast.CallExpr)(nil), (*ast.CompositeLit)(nil), (*ast.Ident)(nil), (*ast.AssignStmt)(nil), (*ast.FuncDecl)(nil)) {
			for _, check := range checks {
				if f := check(cur); f != nil {
					findings = append(findings, f)
				}
			}
		}
	}
	return findings
}

// once answers a question about the whole program only the first time that it is asked.
func (c *checker) once(question string, answer func() bool) bool {
	if _, known := c.answers[question]; !known {
		c.answers[question] = answer()
	}
	return c.answers[question]
}

// isDependency is true of packages that are not the user's to change: those
// that are vendored, in the module cache, or in the standard library.
func isDependency(pass *analysis.Pass) bool {
	if m := pass.Module; m != nil && m.Path != "" {
		return m.Version != ""
	}
	return pass.Pkg.Path() != "command-line-arguments" && !strings.Contains(pass.Pkg.Path(), ".")
}

func isGenerated(cur inspector.Cursor) bool { return ast.IsGenerated(fileOf(cur).Node().(*ast.File)) }

// isTest is also true of test helpers, which import testing from an ordinary file.
func isTest(fset *token.FileSet, file *ast.File) bool {
	return strings.HasSuffix(fset.File(file.FileStart).Name(), "_test.go") ||
		slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"testing"` })
}
