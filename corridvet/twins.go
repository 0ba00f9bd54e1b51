package corridvet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// checkTwin finds a call such as db.Query, whose twin QueryContext does the same with a context.
func (c *checker) checkTwin(cur inspector.Cursor) *finding {
	call, ok := cur.Node().(*ast.CallExpr)
	if !ok {
		return nil
	}
	twin := c.twinOf(call)
	if twin == nil {
		return nil
	}
	src, ok := c.sourceAt(cur)
	if !ok || c.getsContextLater(cur) {
		return nil
	}
	for decl := range cur.Enclosing((*ast.FuncDecl)(nil)) {
		if decl.Node().(*ast.FuncDecl).Name.Name == twin.Name() && receiverName(twin) != nil && types.IsInterface(receiverName(twin).Type()) {
			return nil // this may be the twin itself
		}
	}
	f := src.finding(cur, "call", "%s is called without the ID: use %s(%s, ...)", c.callee(call).Name(), twin.Name(), src.advisedDetached())
	f.fix = c.newFix(cur, src)
	f.fix.rename(call, twin.Name(), twin.Name())
	switch fn := c.callee(call); {
	case !c.isSameWithContext(fn, twin):
		f.fix.withhold(fn.Name() + " may do more than call " + twin.Name())
	case (pathOf(fn) != "database/sql" || fn.Name() == "Begin") && (mayKeepByName(fn.Name()) || c.resultIsKept(cur, map[types.Object]bool{})),
		c.inModule(pathOf(fn)) && (c.inBackground(cur, src.variable.Pos()) || c.newKeeper(false).anyKeeps(c.declarationsOf(twin), 0)):
		f.fix.withhold(doubtKept)
	}
	if twin.Name() == "BeginTx" {
		f.fix.prependArgument(call, f.fix.detached()+", nil")
	} else {
		f.fix.prependArgument(call, f.fix.detached())
	}
	return f
}

// twinOf returns the function that takes a context and is otherwise like the one called, or nil.
func (c *checker) twinOf(call *ast.CallExpr) types.Object {
	fn, ok := c.callee(call).(*types.Func)
	if !ok || !c.mayCarryID(fn) {
		return nil
	}
	find := fn.Pkg().Scope().Lookup
	if recv := fn.Signature().Recv(); recv != nil {
		// After db.WithContext(ctx) or cmd.SetContext(ctx), the plain call has a context, which the twin would replace.
		if c.receiver(call) == nil || takesOwnContext(c.info.TypeOf(c.receiver(call))) {
			return nil
		}
		// A twin that the type only inherits would skip what the type itself does.
		find = func(name string) types.Object {
			if twin := member(recv.Type(), name); receiverName(twin) == receiverName(fn) {
				return twin
			}
			return nil
		}
	}
	if fn.Name() == "Begin" && pathOf(fn) == "database/sql" {
		return find("BeginTx")
	}
	for _, suffix := range []string{"Context", "WithContext", "Ctx"} {
		if twin, ok := find(fn.Name() + suffix).(*types.Func); ok && addsContext(fn.Signature(), twin.Signature()) {
			return twin
		}
	}
	return nil
}

// mayCarryID reports whether fn may send something on a request's behalf.
func (c *checker) mayCarryID(fn *types.Func) bool {
	path, results := pathOf(fn), fn.Signature().Results()
	if path == "" || results.Len() == 0 {
		return false
	}
	if c.isStandard(path) {
		return path == "database/sql" && fn.Name() != "Stmt" || is(fn, httpPath, "NewRequest")
	}
	if _, ours := c.decls[fn]; ours {
		return false // its twin may be built on this very call
	}
	if c.hides(longLivedName, fn.Name()) || c.hides(sendsNothingName, fn.Name()) || c.hides(sendsNothingName, fn.Pkg().Name()) {
		return false
	}
	last := results.At(results.Len() - 1).Type()
	return isError(last) || member(last, "Scan") != nil
}

func takesOwnContext(t types.Type) bool {
	return member(t, "WithContext") != nil || member(t, "SetContext") != nil
}

// isSameWithContext reports whether twin, given an empty context, does just what
// plain does. That is known of a few libraries. Otherwise plain's whole body must
// be that call: one that sets a timeout, or uses a context of its own, is not.
func (c *checker) isSameWithContext(plain, twin types.Object) bool {
	if within(pathOf(plain), "database/sql", httpPath, "github.com/jmoiron/sqlx", "github.com/aws/aws-sdk-go/service") {
		return true
	}
	decls := c.declarationsOf(plain)
	return len(decls) > 0 && !slices.ContainsFunc(decls, func(d declaration) bool { return !onlyCalls(d, twin.Name()) })
}

// onlyCalls reports whether d's body is return twin(context.Background(), its parameters).
func onlyCalls(d declaration, twin string) bool {
	if len(d.Body.List) != 1 {
		return false
	}
	ret, ok := d.Body.List[0].(*ast.ReturnStmt)
	if !ok || len(ret.Results) != 1 {
		return false
	}
	call, ok := ret.Results[0].(*ast.CallExpr)
	if !ok || lastName(call) != twin || len(call.Args) == 0 {
		return false
	}
	empty, ok := call.Args[0].(*ast.CallExpr)
	return ok && d.file.refersTo(empty.Fun, "context", "Background", "TODO") &&
		slices.EqualFunc(call.Args[1:], paramNames(d.Type), func(arg ast.Expr, name string) bool { return types.ExprString(arg) == name })
}

// addsContext reports whether twin is plain with a context in front, and perhaps options behind.
func addsContext(plain, twin *types.Signature) bool {
	params := slices.Collect(twin.Params().Variables())
	if len(params) == 0 || !is(typeName(params[0].Type()), "context", "Context") || !types.Identical(plain.Results(), twin.Results()) {
		return false
	}
	params = params[1:]
	if twin.Variadic() && !plain.Variadic() {
		params = params[:len(params)-1]
	}
	return (twin.Variadic() || !plain.Variadic()) && types.Identical(plain.Params(), types.NewTuple(params...))
}

// getsContextLater reports whether the call at cur makes a request that then
// meets a context: req.WithContext(ctx), client.do(ctx, req), Inject(ctx, req.Header).
func (c *checker) getsContextLater(cur inspector.Cursor) bool {
	targets := c.targets(cur)
	if len(targets) == 0 || targets[0] == nil || member(firstResult(c.info.TypeOf(cur.Node().(ast.Expr))), "WithContext") == nil {
		return false
	}
	if _, returned := targets[0].(*types.Func); returned {
		return false
	}
	for _, use := range c.uses[targets[0]] {
		use = whole(use)
		if isLocal(targets[0]) && use.Node().Pos() < cur.Node().Pos() {
			continue
		}
		for outer := range use.Enclosing((*ast.CallExpr)(nil)) {
			call := outer.Node().(*ast.CallExpr)
			fn := c.callee(call)
			switch {
			case is(fn, httpPath, "WithContext", "Clone") && outer.ParentEdgeKind() == edge.ExprStmt_X: // the copy is thrown away
			case pathOf(fn) == slogPath:
			case sendsID.has(fn), is(fn, httpPath, "Set", "Add") && c.namesID(call):
				return true
			case slices.Contains(c.operands(call), use.Node().(ast.Expr)) &&
				slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return passesAsContext(c.info.TypeOf(arg)) }):
				return true
			}
		}
	}
	return false
}
