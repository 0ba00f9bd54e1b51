package corridvet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// This file finds code that may run for other requests than the one whose
// context is at hand. No fix may give it that one's ID.

// servesOthers reports whether a closure is so likely to run for other requests
// that it has no findings.
func (c *checker) servesOthers(closure inspector.Cursor) bool {
	others := false
	switch closure.ParentEdgeKind() {
	case edge.ReturnStmt_Results:
		others = c.signature(closure).Params().Len() > 0
	case edge.AssignStmt_Rhs:
		others = !isLocal(c.targets(closure)[0])
	case edge.CallExpr_Args:
		fn := c.callee(closure.Parent().Node().(*ast.CallExpr))
		others = c.runsOnce(closure) || fn != nil && c.hides(registersName, fn.Name())
	}
	return others && !c.usesRequest(closure)
}

// runsOnce reports whether a closure is given to sync.Once. What it starts serves all requests.
func (c *checker) runsOnce(closure inspector.Cursor) bool {
	call, ok := closure.Parent().Node().(*ast.CallExpr)
	return ok && is(c.callee(call), "sync", "Do", "OnceFunc", "OnceValue", "OnceValues")
}

// usesRequest reports whether a closure already uses the context of the request that makes it.
func (c *checker) usesRequest(closure inspector.Cursor) bool {
	pos := closure.Node().Pos()
	return c.mentions(closure.Node(), func(obj types.Object) bool {
		return isLocal(obj) && obj.Pos() < pos && c.requests.at(obj, pos) && !c.startsEmpty(obj, map[types.Object]bool{})
	})
}

// startsEmpty reports whether v is made from an empty context, and so would be
// a request's only after a fix.
func (c *checker) startsEmpty(v types.Object, seen map[types.Object]bool) bool {
	seen[v] = true
	return slices.ContainsFunc(c.flowsTo[v], func(f flow) bool {
		return c.mentions(f.expr(), func(from types.Object) bool {
			return makesEmpty(from) || from != nil && isContext(from.Type()) && !seen[from] && c.startsEmpty(from, seen)
		})
	})
}

// doubtAbout returns why the code at cur may not be working for src's request, or "".
func (c *checker) doubtAbout(src source, cur inspector.Cursor) string {
	if c.inWorker(cur, src.variable.Pos()) {
		return doubtWorker
	}
	for closure := range cur.Enclosing(funcNodes...) {
		if closure == src.owner {
			break
		}
		if c.runsOnce(closure) && c.inBackground(cur, closure.Node().Pos()) {
			return doubtClosure
		}
		if !c.usesRequest(closure) && !c.runsForMaker(closure, map[types.Object]bool{}) {
			return doubtClosure
		}
	}
	return ""
}

// runsForMaker reports whether the function value at cur is only called by the
// code that makes it, or by a function that does not keep it.
func (c *checker) runsForMaker(cur inspector.Cursor, seen map[types.Object]bool) bool {
	switch cur = whole(cur); cur.ParentEdgeKind() {
	case edge.CallExpr_Fun:
		return true
	case edge.AssignStmt_Lhs:
		return true // not a use of the value
	case edge.CallExpr_Args:
		return !c.keepsCallback(cur)
	case edge.AssignStmt_Rhs, edge.ValueSpec_Values:
		v := c.targets(cur)[0]
		if seen[v] {
			return true
		}
		seen[v] = true
		return isLocal(v) && !slices.ContainsFunc(c.uses[v], func(use inspector.Cursor) bool {
			return !c.runsForMaker(use, seen) || c.inWorker(use, v.Pos())
		})
	}
	return false
}

// inWorker reports whether cur is in code that may go from one request's work
// to another's, while the variable declared at pos stays the same.
func (c *checker) inWorker(cur inspector.Cursor, pos token.Pos) bool {
	for fn := range cur.Enclosing(funcNodes...) {
		if c.schedulesItself(fn) {
			return true
		} else if fn.Node().Pos() <= pos {
			break
		}
	}
	for loop := range cur.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		if loop.Node().Pos() < pos {
			break
		}
		if c.isOpenEnded(loop) && (c.inBackground(loop, pos) || c.takesWork(loop) && !c.inHandler(loop)) {
			return true
		}
	}
	return c.followsReceive(cur, pos)
}

// followsReceive reports whether background code takes a value that another
// request may have sent, after pos and on its way to cur. That finds a worker
// with no loop: one that does one job, calls itself, or uses goto.
func (c *checker) followsReceive(cur inspector.Cursor, pos token.Pos) bool {
	if !c.inBackground(cur, pos) {
		return false
	}
	for fn := range cur.Enclosing(funcNodes...) {
		for op := range fn.Preorder(receivingNodes...) {
			if at := op.Node().Pos(); pos < at && at < statementOf(cur).Node().End() && (c.receivesWork(op) || c.fetches(op)) {
				if in, _ := enclosingFunc(op); in == fn && c.inBackground(op, pos) {
					return true
				}
			}
		}
	}
	return false
}

// fetches reports whether op is a call that gets a value without saying which,
// as queue.Next(ctx) does. It may be anyone's job.
func (c *checker) fetches(op inspector.Cursor) bool {
	call, ok := op.Node().(*ast.CallExpr)
	if !ok || op.ParentEdgeKind() == edge.ExprStmt_X || op.ParentEdgeKind() == edge.GoStmt_Call || op.ParentEdgeKind() == edge.DeferStmt_Call {
		return false
	}
	fn, result := c.callee(call), firstResult(c.info.TypeOf(call))
	if !c.info.Types[call.Fun].IsValue() || fn != nil && (fn.Pkg() == nil || c.isStandard(pathOf(fn)) || c.isCorrid(fn) || isLoggerLibrary(pathOf(fn))) {
		return false
	}
	if recv := c.receiver(call); recv != nil && isCarrier(c.info.TypeOf(recv)) {
		return false // a part of the request
	}
	return result != nil && !isError(result) && !holdsContext(result) && !isLoggerLibrary(pathOf(typeName(result))) &&
		!slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return c.info.Types[arg].Value == nil && !isContext(c.info.TypeOf(arg)) })
}

// isCounted is true of a loop like for i := 0; i < n; i++.
func isCounted(loop *ast.ForStmt) bool {
	step, assigns := loop.Post.(*ast.AssignStmt)
	_, counts := loop.Post.(*ast.IncDecStmt)
	return loop.Cond != nil && (counts || assigns && step.Tok != token.ASSIGN)
}

// isOpenEnded reports whether a loop's work is not yet known when it starts.
func (c *checker) isOpenEnded(loop inspector.Cursor) bool {
	if n, ok := loop.Node().(*ast.RangeStmt); ok {
		switch c.info.TypeOf(n.X).Underlying().(type) {
		case *types.Chan:
			return !c.isPrivateChannel(n.X)
		case *types.Signature:
			call, ok := n.X.(*ast.CallExpr)
			return !ok || !c.isStandard(pathOf(c.callee(call)))
		}
		return c.takesWork(loop)
	}
	n := loop.Node().(*ast.ForStmt)
	return n.Cond == nil || c.takesWork(loop) || !isCounted(n) && !c.mentions(n.Cond, api{"database/sql": {"Next"}}.has)
}

// takesWork reports whether a loop or a function receives values that other requests may have sent.
func (c *checker) takesWork(loop inspector.Cursor) bool {
	if n, ok := loop.Node().(*ast.RangeStmt); ok && n.Key != nil {
		if _, isChannel := c.info.TypeOf(n.X).Underlying().(*types.Chan); isChannel {
			return !c.isPrivateChannel(n.X)
		}
	}
	for cur := range loop.Preorder(receivingNodes...) {
		if c.receivesWork(cur) {
			return true
		}
	}
	return false
}

var receivingNodes = []ast.Node{(*ast.UnaryExpr)(nil), (*ast.CallExpr)(nil)}

// receivesWork reports whether op takes a value from a shared channel, or calls a
// function that returns such a value. One that returns only an error gives no work.
func (c *checker) receivesWork(op inspector.Cursor) bool {
	receives := func(e ast.Expr) bool {
		n, ok := e.(*ast.UnaryExpr)
		return ok && n.Op == token.ARROW && !c.isPrivateChannel(n.X)
	}
	if op.ParentEdgeKind() == edge.ExprStmt_X {
		return false
	}
	if call, ok := op.Node().(*ast.CallExpr); ok {
		return slices.ContainsFunc(c.flowsTo[c.callee(call)], func(f flow) bool {
			return c.anyOrigin(f.expr(), receives) && !isError(c.info.TypeOf(call))
		})
	}
	return receives(exprOf(op))
}

// isPrivateChannel reports whether e is a channel that one function makes and shows to no other.
func (c *checker) isPrivateChannel(e ast.Expr) bool {
	v := c.object(e)
	if !isLocal(v) || len(c.flowsTo[v]) != 1 || lastName(c.flowsTo[v][0].expr()) != "make" {
		return false
	}
	return !slices.ContainsFunc(c.uses[v], func(use inspector.Cursor) bool {
		for fn := range use.Enclosing((*ast.FuncLit)(nil)) {
			if v.Pos() < fn.Node().Pos() && (c.takesContext(fn) || fn.ParentEdgeKind() == edge.ReturnStmt_Results) {
				return true // a handler, which all requests run
			}
		}
		switch use.ParentEdgeKind() {
		case edge.SendStmt_Chan, edge.RangeStmt_X:
			return false
		case edge.UnaryExpr_X:
			return use.Parent().Node().(*ast.UnaryExpr).Op != token.ARROW
		case edge.CallExpr_Args:
			return !slices.Contains([]string{"close", "len", "cap"}, lastName(use.Parent().Node().(ast.Expr)))
		}
		return true
	})
}

// inBackground reports whether cur may run in another goroutine than the one
// that declared a variable at pos, or in a function that is started with go.
func (c *checker) inBackground(cur inspector.Cursor, pos token.Pos) bool {
	started := func(fn inspector.Cursor) bool {
		return whole(fn).ParentEdgeKind() == edge.CallExpr_Fun && whole(fn).Parent().ParentEdgeKind() == edge.GoStmt_Call
	}
	for outer := range cur.Enclosing((*ast.GoStmt)(nil), (*ast.FuncLit)(nil), (*ast.FuncDecl)(nil)) {
		switch n := outer.Node().(type) {
		case *ast.GoStmt:
			return true
		case *ast.FuncDecl:
			return slices.ContainsFunc(c.uses[c.info.Defs[n.Name]], started)
		case *ast.FuncLit:
			if n.Pos() <= pos {
				return started(outer)
			} else if whole(outer).ParentEdgeKind() != edge.CallExpr_Fun {
				return true
			}
		}
	}
	return false
}
