package corridvet

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// findBoundLoggers finds the loggers that already write the ID, or may. One
// bound value is enough for a variable, a field or a function's result. A
// parameter needs one from every call in the package.
func (c *checker) findBoundLoggers() {
	flows := slices.DeleteFunc(slices.Clone(c.flows), func(f flow) bool {
		if fn, ok := f.target.(*types.Func); ok {
			return !isLoggerType(firstResult(fn.Signature().Results()))
		}
		return isGlobal(f.target) || !isLoggerType(f.target.Type())
	})
	// zerolog also changes values in place: event.Ctx(ctx), logger.UpdateContext(...).
	for _, file := range c.files {
		for stmt := range file.Preorder((*ast.ExprStmt)(nil)) {
			call, ok := stmt.Node().(*ast.ExprStmt).X.(*ast.CallExpr)
			if ok && pathOf(c.callee(call)) == zerologPath && (isLoggerType(c.info.TypeOf(call)) || c.callee(call).Name() == "UpdateContext") {
				if target := c.object(c.chainStart(call, zerologPath)); isLocal(target) {
					flows = append(flows, flow{target, stmt.ChildAt(edge.ExprStmt_X, -1)})
				}
			}
		}
	}
	var rules []rule
	for _, f := range flows {
		rules = append(rules, rule{f.target, f.expr().End(), func() bool { return c.isBound(f.expr()) }})
	}
	for _, p := range c.params {
		if isLoggerType(p.Type()) {
			rules = append(rules, rule{p.Var, p.Pos(), func() bool { return c.alwaysGivenBound(p) }})
		}
	}
	c.bound.solve(rules)
}

func (c *checker) alwaysGivenBound(p param) bool {
	args, _ := c.arguments(p)
	args = slices.DeleteFunc(args, func(arg inspector.Cursor) bool { return c.mentionsObject(arg.Node(), p.Var) }) // recursion
	return len(args) > 0 && !slices.ContainsFunc(args, func(arg inspector.Cursor) bool { return !c.isBound(arg.Node().(ast.Expr)) })
}

// isLoggerType is true of loggers, of types that embed one, and of what they are built from.
func isLoggerType(t types.Type) bool {
	name := typeName(t)
	return within(pathOf(name), zerologPath) || is(name, slogPath, "Handler") || is(name, zapPath+"/zapcore", "Core") ||
		name != nil && (member(t, "Info") != nil || member(t, "Printf") != nil)
}

// isBound reports whether the logger e writes the ID without being given a context.
func (c *checker) isBound(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return c.bound.at(c.object(e), e.Pos())
	case *ast.SelectorExpr:
		return c.bound.at(c.object(e), e.Pos()) || c.comesFromRequest(e.X)
	case *ast.StarExpr:
		return c.isBound(e.X)
	case *ast.UnaryExpr:
		return e.Op == token.AND && c.isBound(e.X)
	case *ast.TypeAssertExpr:
		return c.isBound(e.X) || c.comesFromRequest(e.X)
	case *ast.KeyValueExpr:
		return c.isBound(e.Value)
	case *ast.CompositeLit:
		return slices.ContainsFunc(e.Elts, c.isBound)
	case *ast.CallExpr:
		return c.returnsBound(e)
	}
	return false
}

func (c *checker) returnsBound(call *ast.CallExpr) bool {
	fn := c.callee(call)
	// What a function makes of a context depends on the one that it is given.
	if c.bound.at(fn, call.Pos()) && !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return isContext(c.info.TypeOf(arg)) }) {
		return true
	}
	if c.namesID(call) || bindsLogger.has(fn) ||
		is(fn, logrusPath, "WithContext") || is(fn, zerologPath, "Ctx") {
		return true
	}
	for _, operand := range c.operands(call) {
		if isLoggerType(c.info.TypeOf(operand)) && c.isBound(operand) {
			return true
		}
	}
	// A logger's own methods bind nothing, whatever they are given: logger.With("request", r).
	return !isLoggerLibrary(pathOf(fn)) && c.comesFromRequest(call)
}

// comesFromRequest reports whether e was looked up in, or made from, a request
// or its context. Such a logger is bound once, where it is stored or made.
func (c *checker) comesFromRequest(e ast.Expr) bool {
	direct := func(e ast.Expr) bool {
		if assertion, ok := ast.Unparen(e).(*ast.TypeAssertExpr); ok {
			e = assertion.X
		}
		call, ok := ast.Unparen(e).(*ast.CallExpr)
		return ok && slices.ContainsFunc(c.operands(call), func(operand ast.Expr) bool {
			t, v := c.info.TypeOf(operand), c.object(operand)
			if !isContext(t) {
				return isCarrier(t) || passesAsContext(t)
			}
			return !c.isEmptyCall(operand) && (!isLocal(v) || c.requests.at(v, operand.Pos()))
		})
	}
	v := c.object(e)
	return direct(e) || isLocal(v) && slices.ContainsFunc(c.flowsTo[v], func(f flow) bool { return direct(f.expr()) })
}

// namesID reports whether a call's arguments add the ID by hand.
func (c *checker) namesID(call *ast.CallExpr) bool {
	for _, arg := range call.Args {
		for n := range ast.Preorder(arg) {
			e, ok := n.(ast.Expr)
			if !ok {
				continue
			}
			if value := c.info.Types[e].Value; value != nil && value.Kind() == constant.String && constant.StringVal(value) == "correlation_id" {
				return true
			}
			if obj := c.object(e); readsID.has(obj) || isLocal(obj) && slices.ContainsFunc(c.flowsTo[obj], func(f flow) bool {
				from, ok := f.expr().(*ast.CallExpr)
				return ok && readsID.has(c.callee(from))
			}) {
				return true
			}
		}
	}
	return false
}

// chainStart returns x of x.A().B(), where A and B are methods from the package path.
func (c *checker) chainStart(e ast.Expr, path string) ast.Expr {
	for {
		call, ok := ast.Unparen(e).(*ast.CallExpr)
		if !ok || pathOf(c.callee(call)) != path || c.receiver(call) == nil {
			return e
		}
		e = c.receiver(call)
	}
}
