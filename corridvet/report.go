package corridvet

import (
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// A finding is a place where the ID is dropped.
type finding struct {
	at                inspector.Cursor
	category, message string
	src               source // zero if the finding is not about a request
	fix               *fix   // nil if there is none
}

func newFinding(at inspector.Cursor, category, format string, args ...any) *finding {
	return &finding{at: at, category: category, message: fmt.Sprintf(format, args...)}
}

func (c *checker) report(findings []*finding) {
	findings = slices.DeleteFunc(findings, func(f *finding) bool { return c.ignores.cover(f.at) })
	slices.SortStableFunc(findings, func(a, b *finding) int { return inSourceOrder(a.at, b.at) })

	fixes := map[inspector.Cursor][]*fix{} // by file
	for _, f := range findings {
		if f.fix != nil && f.fix.abandoned {
			if f.fix.doubt != "" {
				f.message += " (no fix, because " + f.fix.doubt + ")"
			}
			f.fix = nil
		} else if f.fix != nil {
			fixes[fileOf(f.at)] = append(fixes[fileOf(f.at)], f.fix)
		}
	}
	for _, ofFile := range fixes {
		c.manageImports(ofFile)
	}

	for _, f := range findings {
		d := analysis.Diagnostic{Pos: f.at.Node().Pos(), Category: f.category, Message: f.message}
		if call, ok := f.at.Node().(*ast.CallExpr); ok {
			d.End = call.End()
		}
		if f.fix != nil {
			d.SuggestedFixes = []analysis.SuggestedFix{{Message: "Pass the request's ID", TextEdits: f.fix.edits}}
		}
		c.pass.Report(d)
	}
	for _, comment := range c.ignores.unexplained {
		c.pass.Report(analysis.Diagnostic{Pos: comment.Pos(), Category: "ignore", Message: "//corrid:ignore needs a reason after it"})
	}
}
