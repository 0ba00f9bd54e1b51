package corridvet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// checkEmptyContext finds context.Background and TODO in place of the request's context.
func (c *checker) checkEmptyContext(cur inspector.Cursor) *finding {
	src, dropped := c.droppedContext(cur)
	if !dropped {
		return nil
	}
	e := cur.Node().(ast.Expr)
	fix := c.newFix(cur, src)
	if call, ok := e.(*ast.CallExpr); ok {
		if _, qualified := call.Fun.(*ast.SelectorExpr); !qualified {
			fix.abandon() // the dot import might be left unused
		}
	} else if v := c.object(e); c.requests.at(v, e.Pos()) {
		return nil // reported where it is assigned
	} else if isLocal(v) && !slices.ContainsFunc(c.uses[v], func(use inspector.Cursor) bool {
		_, replaced := c.droppedContext(use)
		return !replaced
	}) {
		fix.abandon() // the variable would be left unused
	}

	fix.withhold(c.followContext(cur, src).doubt())

	advice := src.advisedDetached()
	if call, ok := cur.Parent().Node().(*ast.CallExpr); ok && within(pathOf(c.callee(call)), slogPath) {
		advice = src.advised() // logging ignores cancellation
		fix.replace(e.Pos(), e.End(), fix.context())
	} else {
		fix.replace(e.Pos(), e.End(), fix.detached())
	}
	f := src.finding(cur, "call", "%s has no ID: pass %s", types.ExprString(e), advice)
	f.fix = fix
	return f
}

// droppedContext reports whether the expression at cur is an empty context that
// reaches a call while a request's context is at hand, and returns the latter.
func (c *checker) droppedContext(cur inspector.Cursor) (source, bool) {
	var shared types.Object
	switch e := cur.Node().(type) {
	case *ast.CallExpr:
		if !c.isEmptyCall(e) {
			return source{}, false
		}
	case *ast.Ident: // of var ctx = context.Background(), outside the handler
		if cur.ParentEdgeKind() != edge.CallExpr_Args {
			return source{}, false
		}
		shared = c.object(e)
		if v, ok := shared.(*types.Var); !ok || v.Kind() == types.ParamVar || isGlobal(v) && v.Exported() && c.pass.Pkg.Name() != "main" ||
			len(c.flowsTo[v]) != 1 || !c.isEmptyCall(c.flowsTo[v][0].expr()) {
			return source{}, false
		}
	default:
		return source{}, false
	}
	src, ok := c.sourceAt(cur)
	if !ok || shared != nil && contains(src.owner.Node(), c.flowsTo[shared][0].expr()) {
		return source{}, false
	}
	return src, c.followContext(cur, src).isDropped()
}

// checkProgramContext finds a context of the whole program, such as db.Ctx or
// the one that main cancels, in place of the request's. It may be cancellable,
// so there is no fix.
func (c *checker) checkProgramContext(cur inspector.Cursor) *finding {
	name, ok := cur.Node().(*ast.Ident)
	if !ok || whole(cur).ParentEdgeKind() != edge.CallExpr_Args {
		return nil
	}
	v, ok := c.object(name).(*types.Var)
	if !ok || v.IsField() || !isContext(v.Type()) || c.requests.at(v, name.Pos()) {
		return nil
	}
	src, ok := c.sourceAt(cur)
	if !ok || isLocal(v) && (src.owner.Node().Pos() <= v.Pos() || !c.inHandler(src.owner) || c.inHandler(src.owner.Parent())) {
		return nil
	}
	if _, fixable := c.droppedContext(cur); fixable || !c.followContext(cur, src).isDropped() {
		return nil
	}
	return src.finding(cur, "call", "%s is shared by all requests and has no ID: pass the request's context or, for a call that is never cancelled, %s",
		types.ExprString(whole(cur).Node().(ast.Expr)), src.advisedDetached())
}

func (c *checker) isEmptyCall(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	return ok && makesEmpty(c.callee(call))
}

func makesEmpty(fn types.Object) bool {
	return is(fn, "context", "Background", "TODO") || is(fn, oldContextPath, "Background", "TODO")
}

// A trail is what becomes of an empty context, and of those derived from it.
type trail struct {
	*checker
	src  source
	seen map[ast.Node]bool

	reachesCall bool
	deliberate  bool               // it gets an ID of its own, or is kept for work beyond this request
	places      []inspector.Cursor // where it is used
}

func (c *checker) followContext(cur inspector.Cursor, src source) *trail {
	t := &trail{checker: c, src: src, seen: map[ast.Node]bool{}}
	t.follow(cur)
	return t
}

// isDropped reports whether the context reaches a call, and not on purpose.
func (t *trail) isDropped() bool { return t.reachesCall && !t.deliberate }

// doubt returns why replacing the context may do more than add the ID, or "".
func (t *trail) doubt() string {
	for _, place := range t.places {
		if doubt := t.doubtAbout(t.src, place); doubt != "" {
			return doubt
		}
		if place.ParentEdgeKind() == edge.CallExpr_Args {
			switch fn := t.callee(place.Parent().Node().(*ast.CallExpr)); {
			case is(fn, otelTracePath, "Start"):
				return doubtSpan
			case fn != nil && isAbstract(fn) && t.mockExpectsContext(fn.Name()):
				return doubtMock
			}
		}
		if place.ParentEdgeKind() == edge.ReturnStmt_Results || place.ParentEdgeKind() == edge.CallExpr_Args &&
			isContext(firstResult(t.info.TypeOf(exprOf(place)))) && t.keepsContext(place, t.inBackground(place, t.src.variable.Pos())) {
			return doubtKept
		}
	}
	return ""
}

func (t *trail) follow(cur inspector.Cursor) {
	cur = whole(cur)
	if t.seen[cur.Node()] {
		return
	}
	t.seen[cur.Node()] = true
	t.places = append(t.places, cur)
	switch cur.ParentEdgeKind() {
	case edge.CallExpr_Args:
		t.followCall(cur)
	case edge.KeyValueExpr_Value, edge.CompositeLit_Elts, edge.SendStmt_Value, edge.UnaryExpr_X:
		t.deliberate = true
	case edge.AssignStmt_Rhs, edge.ValueSpec_Values:
		for _, target := range t.targets(cur) {
			t.followVariable(cur.Node().(ast.Expr), target)
		}
	}
}

func (t *trail) followCall(arg inspector.Cursor) {
	call := arg.Parent().Node().(*ast.CallExpr)
	if !isContext(firstResult(t.info.TypeOf(arg.Node().(ast.Expr)))) {
		return // a cancel function
	}
	fn := t.callee(call)
	merged := slices.ContainsFunc(call.Args, func(other ast.Expr) bool { return other != arg.Node() && passesAsContext(t.info.TypeOf(other)) })
	switch {
	case merged || t.isData(arg) || t.givesID(call) || is(fn, correlationPath, "Detach") || controlsProgram(fn) || fn != nil && fn.Name() == "Extract":
		t.deliberate = true
	case pathOf(fn) == slogPath && (fn.Name() == "Enabled" || t.usesBoundLogger(call) || t.namesID(call)):
	case t.getsContextLater(arg.Parent()):
	case is(fn, "context", "AfterFunc", "Cause"): // these only watch it
	default:
		t.reachesCall = true
		if isContext(firstResult(t.info.TypeOf(call))) {
			t.follow(arg.Parent())
		}
	}
}

// isData reports whether the context at arg is passed as a value to store, as to append or sync.Map.
func (c *checker) isData(arg inspector.Cursor) bool {
	fun := arg.Parent().Node().(*ast.CallExpr).Fun
	signature, ok := c.info.TypeOf(fun).Underlying().(*types.Signature)
	if !ok || signature.Params().Len() == 0 {
		return false
	}
	return !isContext(signature.Params().At(min(arg.ParentEdgeIndex(), signature.Params().Len()-1)).Type())
}

// followVariable also follows a cancel function: one that is kept shows that the context is.
func (t *trail) followVariable(value ast.Expr, target types.Object) {
	if target != nil && !isContext(target.Type()) && !is(typeName(target.Type()), "context", "CancelFunc", "CancelCauseFunc") {
		return
	}
	if !isLocal(target) {
		t.deliberate = true
		return
	}
	// ctx := context.Background(); if r != nil { ctx = r.Context() } is only a default.
	if t.isEmptyCall(value) && slices.ContainsFunc(t.flowsTo[target], func(f flow) bool {
		return f.expr().Pos() > value.Pos() && !t.mentionsObject(f.expr(), target) &&
			!t.mentions(f.expr(), makesEmpty)
	}) {
		t.deliberate = true
	}
	for _, use := range t.uses[target] {
		if use.Node().Pos() > value.End() {
			t.follow(use)
		}
	}
}
