package corridvet

import (
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// This file reads and changes the two fields through which corrid gets into
// net/http: a Client's Transport and a Server's Handler.

func (c *checker) newWiringFinding(cur inspector.Cursor, message string) *finding {
	return &finding{at: cur, category: "wiring", message: message, fix: c.newFix(cur, source{})}
}

// fieldOf returns a field's value in a literal, or nil. Only a Client can be
// written without keys, and Transport is its first field.
func fieldOf(literal *ast.CompositeLit, name string) ast.Expr {
	for _, element := range literal.Elts {
		pair, keyed := element.(*ast.KeyValueExpr)
		if !keyed {
			return element
		}
		if lastName(pair.Key) == name {
			return pair.Value
		}
	}
	return nil
}

// isField reports whether e selects a field of one of net/http's types.
func (c *checker) isField(e ast.Expr, owner, name string) bool {
	sel, ok := e.(*ast.SelectorExpr)
	if !ok || sel.Sel.Name != name || pathOf(c.object(sel)) != httpPath {
		return false
	}
	return c.object(sel) == member(c.object(sel).Pkg().Scope().Lookup(owner).Type(), name)
}

// assignedTo returns the value that a statement gives to such a field, or nil.
func (c *checker) assignedTo(assign *ast.AssignStmt, owner, name string) ast.Expr {
	if len(assign.Lhs) == 1 && c.isField(assign.Lhs[0], owner, name) {
		return assign.Rhs[0]
	}
	return nil
}

// usesOfField reports whether the package reads, and whether it assigns to, such a field.
func (c *checker) usesOfField(owner, name string) (read, assigned bool) {
	for _, file := range c.files {
		for cur := range file.Preorder((*ast.SelectorExpr)(nil)) {
			if !c.isField(exprOf(cur), owner, name) {
				continue
			}
			assigned = assigned || cur.ParentEdgeKind() == edge.AssignStmt_Lhs
			read = read || cur.ParentEdgeKind() != edge.AssignStmt_Lhs && cur.ParentEdgeKind() != edge.SelectorExpr_X
		}
	}
	return read, assigned
}

// inspectsField reports whether the program or its tests may notice a wrapper in
// such a field: by asserting its type, say, or by comparing it with nil.
func (c *checker) inspectsField(owner, name string) bool {
	return c.once(name, func() bool {
		read, _ := c.usesOfField(owner, name)
		return read || slices.ContainsFunc(c.program(), func(file *neighbour) bool {
			isField := func(e ast.Expr) bool {
				sel, ok := e.(*ast.SelectorExpr)
				return ok && sel.Sel.Name == name && file.imports[lastName(sel.X)] == ""
			}
			return file.contains(func(node ast.Node) bool {
				switch n := node.(type) {
				case *ast.TypeAssertExpr:
					return isField(n.X)
				case *ast.BinaryExpr:
					return n.Op != token.ADD && isField(n.X) && file.importsPackage(httpPath)
				case *ast.AssignStmt: // the type may be asserted later
					return slices.ContainsFunc(n.Rhs, isField) && file.importsPackage(httpPath) && filepath.Dir(file.name) != c.dir()
				case *ast.CallExpr: // such as assert.Nil(t, client.Transport)
					return file.isTest() && len(n.Args) > 1 && lastName(n.Args[0]) == "t" && slices.ContainsFunc(n.Args, isField)
				}
				return false
			})
		})
	})
}

// wrapField puts value in a call of wrapper. If value is nil, it adds the field
// to the literal, with the wrapper's default.
func (f *fix) wrapField(literal *ast.CompositeLit, name string, value ast.Expr, wrapper string) {
	if value != nil {
		f.insert(value.Pos(), wrapper+"(")
		f.insert(value.End(), ")")
		return
	}
	text := name + ": " + wrapper + "(nil)"
	switch n := len(literal.Elts); {
	case lineStart(f.pass.Fset, literal.Rbrace) > literal.Lbrace && (n == 0 || lineStart(f.pass.Fset, literal.Rbrace) > literal.Elts[n-1].End()):
		f.insert(literal.Rbrace, text+",\n")
	case n > 0:
		f.insert(literal.Elts[n-1].End(), ", "+text)
	default:
		f.insert(literal.Rbrace, text)
	}
}
