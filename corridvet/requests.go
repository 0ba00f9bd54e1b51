package corridvet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// findRequestContexts tells the contexts of requests, messages and jobs from
// those of start-up code. It begins with the parameters that code outside the
// package can fill, and follows assignments and calls until nothing changes.
func (c *checker) findRequestContexts() {
	var rules []rule
	follow := func(target types.Object, from token.Pos, value inspector.Cursor) {
		rules = append(rules, rule{target, from, func() bool { return c.isRequest(value) }})
	}
	for _, p := range c.params {
		if isCarrier(p.Type()) {
			c.requests[p.Var] = p.Pos()
		} else if isContext(p.Type()) {
			args, complete := c.arguments(p)
			if outer, ok := c.lentContext(p); ok {
				args = append(args, outer)
			} else if (!complete || len(args) == 0 || c.isExported(p.fn)) && !c.isLifecycle(p.fn) {
				c.requests[p.Var] = p.Pos()
			}
			for _, arg := range args {
				// What a worker calls is not done for the request that started the worker.
				if v := c.object(exprOf(arg)); !isLocal(v) || !c.inWorker(arg, v.Pos()) {
					follow(p.Var, p.Pos(), arg)
				}
			}
		}
	}
	for _, f := range c.flows {
		if _, ok := f.target.(*types.Var); ok && !isGlobal(f.target) && holdsContext(f.target.Type()) {
			follow(f.target, f.expr().End(), f.value)
		}
	}
	c.requests.solve(rules)
}

// isExported reports whether another package can call fn, if only through an interface.
func (c *checker) isExported(fn inspector.Cursor) bool {
	decl, ok := fn.Node().(*ast.FuncDecl)
	return ok && decl.Name.IsExported() && (decl.Recv != nil || c.pass.Pkg.Name() != "main")
}

// lentContext returns the first ctx of retry(ctx, func(ctx context.Context) error {...}),
// given the second. A callback with more parameters may be a message's handler.
func (c *checker) lentContext(p param) (inspector.Cursor, bool) {
	if p.fn.ParentEdgeKind() != edge.CallExpr_Args || c.signature(p.fn).Params().Len() > 1 {
		return p.fn, false
	}
	call := p.fn.Parent().Node().(*ast.CallExpr)
	return p.fn.Parent().ChildAt(edge.CallExpr_Args, 0), isContext(c.info.TypeOf(call.Args[0])) && !c.givesID(call)
}

// isRequest reports whether the expression at cur is a request's context or
// carrier. An empty context counts if it is a finding, because it will be one
// once it is fixed, and a second run must find nothing new.
func (c *checker) isRequest(cur inspector.Cursor) bool {
	if _, dropped := c.droppedContext(cur); dropped {
		return !c.ignores.cover(cur)
	}
	switch e := cur.Node().(type) {
	case *ast.ParenExpr:
		return c.isRequest(cur.ChildAt(edge.ParenExpr_X, -1))
	case *ast.Ident:
		return c.requests.at(c.object(e), e.Pos())
	case *ast.SelectorExpr:
		return c.requests.at(c.object(e), e.Pos()) || c.isWork(e.X)
	case *ast.CallExpr:
		if is(typeName(firstResult(c.info.TypeOf(e))), httpPath, "Request") {
			return false // most likely outbound, and nil if there was an error
		}
		if c.givesID(e) {
			return true
		}
		takesContext := false
		for i, arg := range e.Args {
			if holdsContext(c.info.TypeOf(arg)) {
				if takesContext = true; c.isRequest(cur.ChildAt(edge.CallExpr_Args, i)) {
					return true
				}
			}
		}
		recv := c.receiver(e)
		return !takesContext && recv != nil && c.isWork(recv)
	}
	return false
}

// isWork reports whether e is a request, message or job, so that e.Context() is
// that of one piece of work and not of the program.
func (c *checker) isWork(e ast.Expr) bool {
	t := c.info.TypeOf(e)
	return isCarrier(t) || typeName(t) != nil && (c.all || workName.MatchString(typeName(t).Name()))
}

// givesID reports whether call is one of corrid's that put an ID in a context,
// or a function of this package that makes such a call and returns a context.
func (c *checker) givesID(call *ast.CallExpr) bool {
	fn := c.callee(call)
	if decl, ok := c.decls[fn]; ok {
		return isContext(firstResult(c.info.TypeOf(call))) && c.mentions(decl.Node(), givesID.has)
	}
	return givesID.has(fn)
}

// isCorrid reports whether obj is imported from corrid.
func (c *checker) isCorrid(obj types.Object) bool {
	return within(pathOf(obj), corridPath) && obj.Pkg() != c.pass.Pkg
}

// takesContext reports whether fn has a parameter, even a blank one, that holds a context.
func (c *checker) takesContext(fn inspector.Cursor) bool {
	return slices.ContainsFunc(slices.Collect(c.signature(fn).Params().Variables()),
		func(v *types.Var) bool { return holdsContext(v.Type()) })
}
