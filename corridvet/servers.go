package corridvet

import (
	"go/ast"
	"go/types"
	"path"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// checkHTTPServer finds a net/http server in a program that has no corrid
// middleware. If it has any, that may be inside this server's handler, and one
// more outside would overrule its options.
func (c *checker) checkHTTPServer(cur inspector.Cursor) *finding {
	var handler ast.Expr
	var literal *ast.CompositeLit
	switch n := cur.Node().(type) {
	case *ast.CallExpr:
		fn := c.callee(n)
		if !isGlobal(fn) || !is(fn, httpPath, "ListenAndServe", "ListenAndServeTLS", "Serve", "ServeTLS") || c.spreadsResults(n) {
			return nil
		}
		if handler = n.Args[1]; fn.Name() == "ListenAndServeTLS" {
			handler = n.Args[3]
		}
	case *ast.CompositeLit:
		if !is(typeName(c.info.TypeOf(n)), httpPath, "Server") {
			return nil
		}
		literal, handler = n, fieldOf(n, "Handler")
		if _, setLater := c.usesOfField("Server", "Handler"); handler == nil && setLater {
			return nil
		}
	case *ast.AssignStmt:
		if handler = c.assignedTo(n, "Server", "Handler"); handler == nil {
			return nil
		}
	default:
		return nil
	}
	if handler != nil && engineMiddleware(c.info.TypeOf(handler)) != "" || c.hasMiddleware() {
		return nil
	}
	f := c.newWiringFinding(cur, "this HTTP server does not read the ID: wrap its handler in httpmw.Handler")
	if c.inspectsField("Server", "Handler") {
		f.fix.withhold("the program looks at the server's Handler")
	}
	// To the server, all requests on an h2c connection are one.
	if call, ok := handler.(*ast.CallExpr); ok && is(c.callee(call), h2cPath, "NewHandler") && !c.spreadsResults(call) {
		handler = call.Args[0]
	} else if c.once("h2c", func() bool { return c.programUses(api{h2cPath: {"NewHandler"}}) }) {
		f.fix.withhold("the program uses h2c.NewHandler, and httpmw.Handler must go inside that")
	}
	f.fix.wrapField(literal, "Handler", handler, f.fix.qualify(httpmwPath, "Handler"))
	return f
}

func (c *checker) hasMiddleware() bool {
	return c.once("middleware", func() bool { return c.programUses(wiresServer) })
}

// engineMiddleware returns the package of corrid's middleware for a Gin or Echo engine, or "".
func engineMiddleware(t types.Type) string {
	switch name := typeName(t); {
	case is(name, ginPath, "Engine"):
		return ginmwPath
	case is(name, echoPath, "Echo"):
		return echomwPath
	}
	return ""
}

// checkEngine is checkHTTPServer for Gin and Echo.
func (c *checker) checkEngine(cur inspector.Cursor) *finding {
	call, ok := cur.Node().(*ast.CallExpr)
	if !ok || !(api{ginPath: {"New", "Default"}, echoPath: {"New"}}).has(c.callee(call)) || c.hasMiddleware() {
		return nil
	}
	pkg := engineMiddleware(c.info.TypeOf(call))
	f := c.newWiringFinding(cur, "this engine does not read the ID: call Use("+path.Base(pkg)+".Middleware()) before adding routes")
	assign, ok := cur.Parent().Node().(*ast.AssignStmt)
	if !ok || len(assign.Lhs) > 1 || cur.Parent().ParentEdgeKind() != edge.BlockStmt_List || c.object(assign.Lhs[0]) == nil ||
		lastName(assign.Lhs[0]) == "_" || engineMiddleware(c.info.TypeOf(assign.Lhs[0])) == "" || c.object(rootOf(assign.Lhs[0])) == nil {
		f.fix.abandon()
		return f
	}
	f.fix.insertAfter(cur.Parent(), types.ExprString(assign.Lhs[0])+".Use("+f.fix.qualify(pkg, "Middleware")+"())")
	return f
}
