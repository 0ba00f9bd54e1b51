package corridvet

import (
	"go/ast"
	"go/types"
	"slices"
)

// anyOrigin reports whether match accepts e, or any expression in the package
// that e may get its value from: through variables, fields, parameters, results,
// and the receivers of calls.
func (c *checker) anyOrigin(e ast.Expr, match func(ast.Expr) bool) bool {
	seen := map[types.Object]bool{}
	var search func(ast.Expr) bool
	search = func(e ast.Expr) bool {
		if match(e) {
			return true
		}
		obj := c.object(e)
		if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
			if recv := c.receiver(call); recv != nil && search(recv) {
				return true
			}
			obj = c.callee(call)
		}
		if obj == nil || seen[obj] {
			return false
		}
		seen[obj] = true
		if p := c.paramOf(obj); p.Var != nil {
			args, _ := c.arguments(p)
			for _, arg := range args {
				if search(exprOf(arg)) {
					return true
				}
			}
		}
		return slices.ContainsFunc(c.flowsTo[obj], func(f flow) bool {
			return types.Identical(firstResult(c.info.TypeOf(f.expr())), firstResult(c.info.TypeOf(e))) && search(f.expr())
		})
	}
	return search(e)
}

// givesContext reports whether e is a call that gives a context to a logger or a GORM handle.
func (c *checker) givesContext(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return false
	}
	fn := c.callee(call)
	return api{gormPath: {"WithContext"}, logrusPath: {"WithContext"}, zerologPath: {"Ctx"}}.has(fn) ||
		is(fn, gormPath, "Session") && c.mentions(call, api{gormPath: {"Context"}}.has)
}

// allCallsInSight reports whether the package's own calls are all that fill p.
func (c *checker) allCallsInSight(p param) bool {
	args, complete := c.arguments(p)
	return complete && len(args) > 0 && !c.isExported(p.fn)
}
