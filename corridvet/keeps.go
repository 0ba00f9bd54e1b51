package corridvet

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// keepsContext reports whether the function that is given the context at arg
// may still use it for other requests. It reads the module's own functions. For
// a library's it goes by the name, and by what becomes of the result.
func (c *checker) keepsContext(arg inspector.Cursor, background bool) bool {
	call := arg.Parent()
	fn := c.callee(call.Node().(*ast.CallExpr))
	if pathOf(fn) == "context" || pathOf(fn) == slogPath || pathOf(fn) == "database/sql" {
		return false
	}
	if fn == nil || c.resultIsKept(call, map[types.Object]bool{}) {
		return true // a function value may be any code
	}
	if background && (c.inModule(pathOf(fn)) || isAbstract(fn)) {
		return true // it may be a worker, however it gets its jobs
	}
	if c.inModule(pathOf(fn)) {
		if decls := c.declarationsOf(fn); len(decls) > 0 {
			return c.newKeeper(false).anyKeeps(decls, arg.ParentEdgeIndex())
		}
	}
	name := lastName(call.Node().(ast.Expr))
	return mayKeepByName(name) || isAbstract(fn) && c.inModule(pathOf(fn)) &&
		c.newKeeper(false).anyKeeps(declarationsIn(c.dirOf(pathOf(fn)))[name], arg.ParentEdgeIndex())
}

func mayKeepByName(name string) bool {
	return name == "SetContext" || longLivedName.MatchString(name) || constructorName.MatchString(name)
}

// keepsCallback reports whether the function that is given the callback at arg
// may call it for other requests.
func (c *checker) keepsCallback(arg inspector.Cursor) bool {
	fn := c.callee(arg.Parent().Node().(*ast.CallExpr))
	switch {
	case isAbstract(fn):
		return true
	case c.isStandard(pathOf(fn)):
		return within(pathOf(fn), "net", "runtime", "expvar", "flag") || pathOf(fn) == "sync" && fn.Name() != "Go" && fn.Name() != "Range"
	}
	decls := c.declarationsOf(fn)
	return len(decls) == 0 || c.newKeeper(true).anyKeeps(decls, arg.ParentEdgeIndex())
}

// A keeper follows a context or a callback through the source of the functions
// that it is passed to. It knows them only by name, so it follows every function
// that a call could mean.
type keeper struct {
	*checker
	callback bool
	seen     map[visit]bool
}

type visit struct {
	decl     *ast.FuncDecl
	position int
}

func (c *checker) newKeeper(callback bool) *keeper { return &keeper{c, callback, map[visit]bool{}} }

// anyKeeps reports whether one of decls keeps its parameter at a position.
func (k *keeper) anyKeeps(decls []declaration, position int) bool {
	return slices.ContainsFunc(decls, func(d declaration) bool {
		v := visit{d.FuncDecl, position}
		if k.seen[v] {
			return false
		}
		k.seen[v] = true
		params := paramNames(d.Type)
		return len(params) > 0 && k.keeps(d, d.Body, map[string]bool{params[min(position, len(params)-1)]: true})
	})
}

// keeps reports whether code keeps the value, which has the given names. A value
// that reaches a goroutine or a closure is kept, unless the closure is called in
// place, or the value is a callback that is only called, and not in a loop.
func (k *keeper) keeps(d declaration, code ast.Node, names map[string]bool) (kept bool) {
	mentioned := func(root ast.Node) bool { return mentionsName(root, names) }
	var holds func(ast.Expr) bool
	holds = func(e ast.Expr) bool {
		switch e := ast.Unparen(e).(type) {
		case *ast.Ident, *ast.FuncLit:
			return mentioned(e)
		case *ast.KeyValueExpr:
			return holds(e.Value)
		case *ast.UnaryExpr:
			return e.Op == token.AND && holds(e.X)
		case *ast.CallExpr:
			return slices.Contains([]string{"append", "context", "correlation"}, lastName(rootOf(e.Fun))) && slices.ContainsFunc(e.Args, holds)
		}
		return false
	}
	assign := func(target, value ast.Expr, declares bool) {
		name := lastName(target)
		_, isName := target.(*ast.Ident)
		switch {
		case name == "_" || !holds(value) && (!contextName.MatchString(name) || !mentioned(value)):
		case isName && (declares || names[name]):
			names[name] = true
		default:
			kept = true
		}
	}
	var inPlace ast.Expr // what the last call calls
	ast.Inspect(code, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.AssignStmt:
			for i, value := range n.Rhs[:min(len(n.Rhs), len(n.Lhs))] {
				assign(n.Lhs[i], value, n.Tok == token.DEFINE)
			}
		case *ast.ValueSpec:
			for i, value := range n.Values[:min(len(n.Values), len(n.Names))] {
				assign(n.Names[i], value, true)
			}
		case *ast.CompositeLit:
			kept = kept || slices.ContainsFunc(n.Elts, holds)
		case *ast.SendStmt:
			kept = kept || holds(n.Value)
		case *ast.ReturnStmt:
			kept = kept || slices.ContainsFunc(n.Results, func(e ast.Expr) bool {
				_, isClosure := e.(*ast.FuncLit)
				return (k.callback || isClosure) && holds(e)
			})
		case *ast.GoStmt, *ast.FuncLit:
			if closure, ok := n.(*ast.FuncLit); ok && closure == inPlace {
				kept = kept || k.keeps(d, closure.Body, namesInside(closure, names))
			} else {
				kept = kept || mentioned(n) && (!k.callback || !callsWithoutLoop(n, names))
			}
			return false
		case *ast.CallExpr:
			inPlace = ast.Unparen(n.Fun)
			for i, arg := range n.Args {
				kept = kept || holds(arg) && k.calleeKeeps(d, n, i)
			}
		}
		return !kept
	})
	return kept
}

// callsWithoutLoop reports whether code has no loop, and does nothing with the names but call them.
func callsWithoutLoop(code ast.Node, names map[string]bool) bool {
	var called ast.Expr
	return !anyNode(code, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.CallExpr:
			called = n.Fun
		case *ast.Ident:
			return names[n.Name] && n != called
		case *ast.ForStmt, *ast.RangeStmt, *ast.LabeledStmt:
			return true
		}
		return false
	})
}

func mentionsName(root ast.Node, names map[string]bool) (found bool) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.Ident:
			found = found || names[n.Name]
		case *ast.FuncLit:
			found = found || mentionsName(n.Body, namesInside(n, names))
			return false
		}
		return !found
	})
	return found
}

// namesInside returns the names that a closure's parameters do not shadow.
func namesInside(closure *ast.FuncLit, names map[string]bool) map[string]bool {
	names = maps.Clone(names)
	for _, name := range paramNames(closure.Type) {
		delete(names, name)
	}
	return names
}

// calleeKeeps looks for a call's function in the caller's package, and in those
// of the module that its file imports.
func (k *keeper) calleeKeeps(caller declaration, call *ast.CallExpr, position int) bool {
	if _, ok := ast.Unparen(call.Fun).(*ast.FuncLit); ok {
		return true
	}
	name, qualifier := lastName(call), ""
	if sel, ok := call.Fun.(*ast.SelectorExpr); ok {
		qualifier = caller.file.imports[lastName(sel.X)]
	}
	var decls []declaration
	if qualifier == "" {
		decls = slices.Clone(declarationsIn(filepath.Dir(caller.file.name))[name])
	}
	for _, pkg := range caller.file.imports {
		if k.inModule(pkg) && (qualifier == "" || qualifier == pkg) {
			decls = append(decls, declarationsIn(k.dirOf(pkg))[name]...)
		}
	}
	if len(decls) == 0 {
		_, isVariable := call.Fun.(*ast.Ident) // it may hold any function
		// A context that is not the first argument is data, as in cache.Store(key, ctx).
		return k.callback || isVariable || position > 0 || mayKeepByName(name)
	}
	return k.anyKeeps(decls, position)
}

// resultIsKept reports whether the value at cur, which may hold a context, is
// stored where it outlives the function.
func (c *checker) resultIsKept(cur inspector.Cursor, seen map[types.Object]bool) bool {
	t := firstResult(c.info.TypeOf(cur.Node().(ast.Expr)))
	if t == nil || isError(t) {
		return false
	}
	switch t.Underlying().(type) {
	case *types.Basic, *types.Slice, *types.Map, *types.Tuple:
		return false
	}
	return c.isStored(cur, seen)
}

// isStored is resultIsKept for a value of any type.
func (c *checker) isStored(cur inspector.Cursor, seen map[types.Object]bool) bool {
	var target ast.Expr
	switch kind, i := cur.ParentEdge(); kind {
	case edge.KeyValueExpr_Value, edge.CompositeLit_Elts, edge.UnaryExpr_X, edge.ParenExpr_X:
		return c.isStored(cur.Parent(), seen)
	case edge.CallExpr_Args:
		call := cur.Parent().Node().(*ast.CallExpr)
		return within(pathOf(c.callee(call)), "sync", "container") || lastName(call) == "append" && c.isStored(cur.Parent(), seen)
	case edge.SendStmt_Value:
		return !c.isPrivateChannel(cur.Parent().Node().(*ast.SendStmt).Chan)
	case edge.AssignStmt_Rhs:
		target = cur.Parent().Node().(*ast.AssignStmt).Lhs[i]
	case edge.ValueSpec_Values:
		target = cur.Parent().Node().(*ast.ValueSpec).Names[i]
	default:
		return false
	}
	fn, _ := enclosingFunc(cur)
	_, isName := target.(*ast.Ident)
	v, _ := c.object(rootOf(target)).(*types.Var)
	switch {
	case lastName(target) == "_" || seen[v]:
		return false
	case !isLocal(v) || !isName && v.Kind() != types.LocalVar:
		return true
	case !contains(fn.Node(), &ast.Ident{NamePos: v.Pos()}):
		return c.takesContext(fn) // a handler sets a variable that all requests share
	}
	seen[v] = true
	return isName && slices.ContainsFunc(c.uses[v], func(use inspector.Cursor) bool { return c.resultIsKept(use, seen) })
}

// rootOf returns x of x.f, x[i] and *x, at any depth.
func rootOf(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return rootOf(e.X)
	case *ast.IndexExpr:
		return rootOf(e.X)
	case *ast.StarExpr:
		return rootOf(e.X)
	}
	return e
}
