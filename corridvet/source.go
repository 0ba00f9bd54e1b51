package corridvet

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// A source is the variable from which some code can get the request's context.
type source struct {
	variable *types.Var
	owner    inspector.Cursor // the function that declares it

	// copyBefore is valid if the code is in a closure that may run when the
	// variable has changed. The context must be copied before that statement.
	copyBefore inspector.Cursor
}

// String returns the expression for the context.
func (s source) String() string {
	carrier, _ := carrierOf(s.variable.Type())
	return s.variable.Name() + carrier.selector
}

// advised returns the expression for a message, which a user may copy by hand.
func (s source) advised() string {
	if s.copyBefore.Valid() {
		return copyBase
	}
	return s.String()
}

// advisedDetached is like advised, for a call that must not be cancelled.
func (s source) advisedDetached() string {
	if s.copyBefore.Valid() {
		return copyBase
	}
	return "correlation.Detach(" + s.String() + ")"
}

// finding returns a finding whose advice is to use s.
func (s source) finding(at inspector.Cursor, category, format string, args ...any) *finding {
	f := newFinding(at, category, format, args...)
	f.src = s
	if s.copyBefore.Valid() {
		f.message += ", with " + copyBase + " := correlation.Detach(" + s.String() + ") before the closure"
	}
	return f
}

// sourceAt returns the request's context that is at hand at cur, if there is one.
func (c *checker) sourceAt(cur inspector.Cursor) (source, bool) {
	var later inspector.Cursor // the outermost closure so far that may run at another time
	outlives := false          // one of them may well run when the handler has returned
	for fn := range cur.Enclosing(funcNodes...) {
		if v := c.bestVariable(fn, cur); v != nil {
			s := source{variable: v, owner: fn}
			if later.Valid() && (c.mayChange(v, later) || c.mayBePooled(v, outlives, map[*types.Var]bool{}) && !c.hasOwnID(v, cur, later)) {
				s.copyBefore = statementOf(later)
			}
			return s, true
		}
		// A function that is given a context of its own must not use an outer one.
		if _, isClosure := fn.Node().(*ast.FuncLit); !isClosure || c.takesContext(fn) || c.servesOthers(fn) {
			break
		}
		if call := whole(fn); call.ParentEdgeKind() != edge.CallExpr_Fun || call.Parent().ParentEdgeKind() == edge.GoStmt_Call {
			later = fn
			outer, _ := call.Parent().Node().(*ast.CallExpr)
			outlives = outlives || call.ParentEdgeKind() == edge.CallExpr_Fun || outer != nil && is(c.callee(outer), "time", "AfterFunc")
		}
	}
	return source{}, false
}

// bestVariable chooses among fn's own variables: the last that got an ID of its
// own, or else ctx, or else the first context, or else the first carrier.
func (c *checker) bestVariable(fn, cur inspector.Cursor) (best *types.Var) {
	bestRank := 0
	for _, v := range c.contexts[fn.Node()] {
		if !c.usable(v, cur) || c.isFixCopy(v) {
			continue
		}
		rank := 1
		switch {
		case isCarrier(v.Type()):
			if c.isCopy(v) {
				rank = 2
			}
		case c.hasOwnID(v, cur, fn):
			best, bestRank = v, 5
		case v.Name() == "ctx":
			rank = 4
		default:
			rank = 3
		}
		if rank > bestRank {
			best, bestRank = v, rank
		}
	}
	return cmp.Or(best, c.added[fn])
}

// hasOwnID reports whether v is given an ID in fn, before cur.
func (c *checker) hasOwnID(v *types.Var, cur, fn inspector.Cursor) bool {
	return slices.ContainsFunc(c.flowsTo[v], func(f flow) bool {
		call, ok := f.expr().(*ast.CallExpr)
		return ok && contains(fn.Node(), call) && call.End() <= cur.Node().Pos() && c.givesID(call)
	})
}

// isFixCopy reports whether an earlier fix declared v. As a source it would give
// a second run more to fix, wherever the variable that it copies is shadowed.
func (c *checker) isFixCopy(v *types.Var) bool {
	return isCopyName(v.Name()) && c.isResultOf(v, correlationPath, "Detach")
}

// isCopy reports whether v holds the result of Gin's c.Copy(), which is not reused.
func (c *checker) isCopy(v *types.Var) bool { return c.isResultOf(v, ginPath, "Copy") }

func (c *checker) isResultOf(v *types.Var, path, name string) bool {
	return slices.ContainsFunc(c.flowsTo[v], func(f flow) bool {
		call, ok := f.expr().(*ast.CallExpr)
		return ok && is(c.callee(call), path, name)
	})
}

// usable reports whether v can be named at cur, and has a request's context there.
func (c *checker) usable(v *types.Var, cur inspector.Cursor) bool {
	return v.Type() == futureContext || c.requests.at(v, cur.Node().Pos()) && c.lookup(cur, v.Name()) == v && !c.mayBeNil(v, cur)
}

func (c *checker) mayBeNil(v *types.Var, cur inspector.Cursor) bool {
	here := cur.Node()
	set := v.Kind() == types.ParamVar
	for _, f := range c.flowsTo[v] {
		if f.expr().End() <= here.Pos() {
			set = set || contains(statementOf(f.value).Parent().Node(), here)
			if c.inErrorBranch(f, here) {
				return true
			}
		}
	}
	// Code that compares v with nil expects that it may be.
	compared := false
	for _, use := range c.uses[v] {
		test, ok := use.Parent().Node().(*ast.BinaryExpr)
		if !ok || !c.info.Types[test.X].IsNil() && !c.info.Types[test.Y].IsNil() {
			continue
		}
		if c.rulesOutNil(use.Parent(), v, here) {
			return false
		}
		compared = true
	}
	return compared || !set
}

// doubtAboutVariable returns why a fix at cur should not read src's request, or "".
func (c *checker) doubtAboutVariable(src source, cur inspector.Cursor) string {
	v := src.variable
	if slices.ContainsFunc(c.flowsTo[v], func(f flow) bool {
		fn, _ := enclosingFunc(f.value)
		return fn != src.owner && !contains(fn.Node(), cur.Node()) && c.inBackground(f.value, v.Pos())
	}) {
		return "another goroutine may be assigning to " + v.Name()
	}
	if !isCarrier(v.Type()) {
		return "" // fixes accept a nil context
	}
	if v.Kind() == types.ParamVar && slices.ContainsFunc(c.contexts[src.owner.Node()], func(other *types.Var) bool {
		return other != v && other.Kind() == types.ParamVar && types.Identical(other.Type(), v.Type())
	}) {
		return "the function is given two requests, and either may be the one that it serves"
	}
	for _, f := range c.flowsTo[v] {
		if c.mayPrecede(f, src, cur) && !c.leavesRequestSet(f, cur) {
			return "an assignment may have set the request to nil"
		}
	}
	return ""
}

// mayPrecede reports whether an assignment may happen before a fix at cur reads src.
func (c *checker) mayPrecede(f flow, src source, cur inspector.Cursor) bool {
	if src.copyBefore.Valid() {
		cur = src.copyBefore
	}
	for outer := range cur.Enclosing((*ast.FuncLit)(nil), (*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		if outer.Node().Pos() > src.variable.Pos() {
			return true // it may run later, or again
		}
	}
	return f.expr().End() <= cur.Node().Pos()
}

// leavesRequestSet reports whether the variable that f assigns to is sure to have a request at cur.
func (c *checker) leavesRequestSet(f flow, cur inspector.Cursor) bool {
	if len(c.targets(f.value)) > 1 { // r, err = authenticate(r)
		_, isChecked := checkOf(f)
		return isChecked && f.expr().End() <= cur.Node().Pos()
	}
	declares := f.value.Parent().Node().Pos() <= f.target.Pos()
	return declares || c.mentionsObject(f.expr(), f.target) // r = r.WithContext(ctx)
}

// checkOf returns the if statement that f is in or that follows it, which may check its error.
func checkOf(f flow) (check *ast.IfStmt, ok bool) {
	stmt := statementOf(f.value)
	if check, ok = stmt.Node().(*ast.IfStmt); ok {
		return check, true
	}
	if next, more := stmt.NextSibling(); more {
		check, ok = next.Node().(*ast.IfStmt)
	}
	return check, ok
}

// inErrorBranch reports whether here is in the if statement that checks the
// other result of ctx, err := f().
func (c *checker) inErrorBranch(f flow, here ast.Node) bool {
	check, ok := checkOf(f)
	return ok && contains(check, here) && slices.ContainsFunc(c.targets(f.value), func(other types.Object) bool {
		return other != f.target && c.mentionsObject(check.Cond, other)
	})
}

// rulesOutNil reports whether the comparison of v with nil at test shows that v is not nil here.
func (c *checker) rulesOutNil(test inspector.Cursor, v *types.Var, here ast.Node) bool {
	op, joiner := test.Node().(*ast.BinaryExpr).Op, token.LOR
	if op == token.NEQ {
		joiner = token.LAND
	}
	for {
		outer, ok := test.Parent().Node().(*ast.BinaryExpr)
		if !ok || outer.Op != joiner {
			break
		}
		test = test.Parent()
	}
	check, ok := test.Parent().Node().(*ast.IfStmt)
	switch {
	case !ok:
		return false
	case op == token.NEQ:
		return contains(check.Body, here)
	case here.Pos() < check.Body.End() || len(check.Body.List) == 0 || !contains(test.Parent().Parent().Node(), here):
		return false
	}
	switch last := check.Body.List[len(check.Body.List)-1].(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.AssignStmt:
		return c.object(last.Lhs[0]) == v
	case *ast.ExprStmt:
		return c.mentionsObject(last, types.Universe.Lookup("panic"))
	}
	return false
}

// mayBePooled reports whether v is, or is derived from, a value that a framework
// reuses. Gin's and Fiber's c pass as contexts, so any context parameter may be
// one; suspectParams says whether that counts.
func (c *checker) mayBePooled(v *types.Var, suspectParams bool, seen map[*types.Var]bool) bool {
	if carrier, ok := carrierOf(v.Type()); ok {
		return carrier.pooled && !c.isCopy(v)
	}
	if seen[v] || !isContext(v.Type()) {
		return false
	}
	seen[v] = true
	var pooled func(ast.Expr) bool
	pooled = func(e ast.Expr) bool {
		if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
			return !is(c.callee(call), correlationPath, "Detach") && slices.ContainsFunc(call.Args, pooled)
		}
		from, ok := c.object(e).(*types.Var)
		return ok && c.mayBePooled(from, suspectParams, seen)
	}
	return suspectParams && v.Kind() == types.ParamVar || slices.ContainsFunc(c.flowsTo[v], func(f flow) bool { return pooled(f.expr()) })
}

// mayChange reports whether v may be assigned to after the closure is made.
func (c *checker) mayChange(v *types.Var, closure inspector.Cursor) bool {
	from := closure.Node().Pos()
	for loop := range closure.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		if v.Pos() < loop.Node().Pos() {
			from = loop.Node().Pos()
		}
	}
	isLater := func(n ast.Node) bool { return n.End() > from && !contains(closure.Node(), n) }
	return slices.ContainsFunc(c.flowsTo[v], func(f flow) bool { return isLater(f.expr()) }) ||
		slices.ContainsFunc(c.uses[v], func(use inspector.Cursor) bool { // *r = *r.WithContext(ctx)
			return use.ParentEdgeKind() == edge.StarExpr_X && use.Parent().ParentEdgeKind() == edge.AssignStmt_Lhs && isLater(use.Node())
		})
}
