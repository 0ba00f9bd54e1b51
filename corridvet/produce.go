package corridvet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// checkProduce finds franz-go's Produce(ctx, r) where r has another context.
// The client then gives its hooks that one, and not ctx.
func (c *checker) checkProduce(cur inspector.Cursor) *finding {
	call, ok := cur.Node().(*ast.CallExpr)
	if !ok || !is(c.callee(call), franzPath, "Produce", "TryProduce", "ProduceSync") || !c.isRequest(cur.ChildAt(edge.CallExpr_Args, 0)) {
		return nil
	}
	ctx := call.Args[0]
	for _, record := range call.Args[1:] {
		if is(typeName(c.info.TypeOf(record)), franzPath, "Record") && c.hasOtherContext(record, ctx, cur) {
			return newFinding(cur, "call", "the record already has a Context, so the ID is not taken from %[1]s: "+
				"produce a new record, or set its Context to %[1]s and clear an ID in its Headers", types.ExprString(ctx))
		}
	}
	return nil
}

func (c *checker) hasOtherContext(record, ctx ast.Expr, at inspector.Cursor) bool {
	v := c.object(record)
	if v != nil && c.anyOrigin(ctx, func(e ast.Expr) bool { return c.mentionsObject(e, v) }) {
		return false // ctx is made from the record's
	}
	var set []inspector.Cursor // the values that its Context is given
	for _, f := range c.flowsTo[member(c.info.TypeOf(record), "Context")] {
		assign, assigned := f.value.Parent().Node().(*ast.AssignStmt)
		if assigned && v != nil && c.mentionsObject(assign.Lhs[0], v) || !assigned && c.anyOrigin(record, func(e ast.Expr) bool {
			_, isLiteral := e.(*ast.UnaryExpr)
			return isLiteral && contains(e, f.expr())
		}) {
			set = append(set, f.value)
		}
	}
	if len(set) > 0 {
		return !slices.ContainsFunc(set, func(value inspector.Cursor) bool { return c.info.Types[exprOf(value)].IsNil() || c.isRequest(value) })
	}
	return isGlobal(v) || v != nil && c.isFetched(v, at) // the first Produce sets the Context of a shared record
}

// isFetched reports whether the record in v comes straight from a poll.
func (c *checker) isFetched(v types.Object, at inspector.Cursor) bool {
	fetches := api{franzPath: {"EachRecord", "Records", "RecordsAll", "Next"}}.has
	for outer := range at.Enclosing((*ast.RangeStmt)(nil), (*ast.CallExpr)(nil)) {
		switch n := outer.Node().(type) {
		case *ast.RangeStmt:
			if n.Pos() < v.Pos() && v.Pos() < n.X.Pos() && c.mentions(n.X, fetches) {
				return true
			}
		case *ast.CallExpr:
			if c.paramOf(v).Var != nil && c.paramOf(v).fn.Parent() == outer && fetches(c.callee(n)) {
				return true
			}
		}
	}
	return slices.ContainsFunc(c.flowsTo[v], func(f flow) bool {
		call, ok := f.expr().(*ast.CallExpr)
		return ok && fetches(c.callee(call))
	})
}
