package corridvet

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// This file finds what a fix would break in the package's tests.

// mockExpectsContext reports whether a test tells a testify or gomock mock to
// expect one context, and no other, in calls of a method.
func (c *checker) mockExpectsContext(method string) bool {
	return slices.ContainsFunc(filesIn(c.dir()), func(file *neighbour) bool {
		return file.isTest() && file.contains(func(n ast.Node) bool {
			call, ok := n.(*ast.CallExpr)
			if !ok || len(call.Args) == 0 {
				return false
			}
			var expected ast.Expr
			if sel, ok := call.Fun.(*ast.SelectorExpr); ok && sel.Sel.Name == method && lastName(sel.X) == "EXPECT" {
				expected = call.Args[0]
			} else if len(call.Args) > 1 && slices.Contains([]string{"On", "AssertCalled"}, lastName(call)) {
				i := slices.IndexFunc(call.Args[:len(call.Args)-1], func(e ast.Expr) bool { return types.ExprString(e) == strconv.Quote(method) })
				if i >= 0 {
					expected = call.Args[i+1]
				}
			}
			return expected != nil && lastName(expected) != "Any" && lastName(expected) != "Anything"
		})
	})
}

// mayHaveNoRequest reports whether a handler is called without a request, as
// tests do with one that never looks at it.
func (c *checker) mayHaveNoRequest(src source, cur inspector.Cursor) bool {
	carrier, ok := carrierOf(src.variable.Type())
	if !ok || src.variable.Kind() != types.ParamVar || c.alreadyRead(src.variable, cur) {
		return false
	}
	position := slices.Index(slices.Collect(c.signature(src.owner).Params().Variables()), src.variable)
	decl, declared := src.owner.Node().(*ast.FuncDecl)
	passesNil := func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(call.Args) != c.signature(src.owner).Params().Len() || lastName(call.Args[position]) != "nil" {
			return false
		}
		_, isSelector := call.Fun.(*ast.SelectorExpr)
		return lastName(call) == "ServeHTTP" || declared && lastName(call) == decl.Name.Name || !declared && !isSelector
	}
	return slices.ContainsFunc(filesIn(c.dir()), func(file *neighbour) bool {
		return (declared || file.isTest()) && file.contains(passesNil) || carrier.pooled && file.isTest() && makesEmptyCarrier(file)
	})
}

// makesEmptyCarrier reports whether a file makes a Gin or Echo context with no request.
func makesEmptyCarrier(file *neighbour) bool {
	return slices.ContainsFunc(file.syntax().Decls, func(decl ast.Decl) bool {
		made, filled := false, false
		for n := range ast.Preorder(decl) {
			switch n := n.(type) {
			case *ast.CallExpr:
				made = made || file.refersTo(n.Fun, ginPath, "CreateTestContext", "CreateTestContextOnly") ||
					lastName(n) == "NewContext" && len(n.Args) == 2 && lastName(n.Args[0]) == "nil"
			case *ast.CompositeLit:
				made = made || file.refersTo(n.Type, ginPath, "Context")
			case *ast.KeyValueExpr:
				filled = filled || lastName(n.Key) == "Request"
			case *ast.AssignStmt:
				filled = filled || lastName(n.Lhs[0]) == "Request"
			}
		}
		return made && !filled
	})
}

// alreadyRead reports whether the code reads the request in v on its way to cur.
func (c *checker) alreadyRead(v *types.Var, cur inspector.Cursor) bool {
	return slices.ContainsFunc(c.uses[v], func(use inspector.Cursor) bool {
		if carrier, _ := carrierOf(v.Type()); carrier.pooled {
			if use = use.Parent(); !is(c.object(exprOf(use)), ginPath, "Request") {
				return false
			}
		}
		stmt := statementOf(use)
		return use.ParentEdgeKind() == edge.SelectorExpr_X && stmt.Node().Pos() <= cur.Node().Pos() && contains(stmt.Parent().Node(), cur.Node())
	})
}
