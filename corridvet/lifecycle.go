package corridvet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// isLifecycle reports whether fn looks like code that starts, runs or stops the
// program. It is a guess, for functions whose callers are out of sight. A call
// that is seen to pass a request's context overrules it.
func (c *checker) isLifecycle(fn inspector.Cursor) bool {
	params := slices.Collect(c.signature(fn).Params().Variables())
	if slices.ContainsFunc(params, func(v *types.Var) bool { return isCommand(v.Type()) || isRouter(v.Type()) }) {
		return true
	}
	if is(typeName(firstResult(c.signature(fn).Results())), "net", "Conn") {
		return true // a connection serves many requests
	}
	var name string
	var body *ast.BlockStmt
	isMethod := false
	switch n := fn.Node().(type) {
	case *ast.FuncDecl:
		name, body, isMethod = n.Name.Name, n.Body, n.Recv != nil
	case *ast.FuncLit:
		name, body = "func", n.Body
		if targets := c.targets(fn); len(targets) == 1 && targets[0] != nil {
			name = targets[0].Name()
		} else if len(params) == 1 && fn.ParentEdgeKind() == edge.ReturnStmt_Results && c.hides(setUpName, funcNameAround(fn)) {
			return true // it undoes the set-up
		}
	}
	if isMethod && len(params) == 2 && member(params[1].Type(), "ProtoMessage") != nil {
		return false // an RPC, whatever it is called and whatever it opens
	}
	mayBeRPC := isMethod && len(params) > 1
	switch {
	case c.hides(lifecycleName, name), c.hides(setUpName, name) && !mayBeRPC, c.hides(constructorName, name) && !isMethod:
		return true
	case c.hides(controlName, name) && (!mayBeRPC || body != nil && c.runsUntilStopped(body)):
		return true
	}
	return body != nil && (c.serves(body) || len(params) == 1 && c.runsUntilStopped(body))
}

// funcNameAround returns the name of the declared function that contains cur, or "func".
func funcNameAround(cur inspector.Cursor) string {
	for decl := range cur.Enclosing((*ast.FuncDecl)(nil)) {
		return decl.Node().(*ast.FuncDecl).Name.Name
	}
	return "func"
}

// serves reports whether body, outside its closures, starts or stops a server
// or waits for a signal.
func (c *checker) serves(body *ast.BlockStmt) (found bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && controlsProgram(c.callee(call)) {
			found = true
		}
		_, isClosure := n.(*ast.FuncLit)
		return !found && !isClosure
	})
	return found
}

func controlsProgram(fn types.Object) bool {
	return is(fn, httpPath, "ListenAndServe", "ListenAndServeTLS", "Serve", "ServeTLS", "Shutdown") ||
		is(fn, grpcPath, "NewServer", "Serve", "GracefulStop") ||
		is(fn, "net", "Listen") || is(fn, "os/signal", "Notify", "NotifyContext") ||
		is(fn, "database/sql", "Open") || is(fn, slogPath, "SetDefault") ||
		is(fn, ginPath, "Run", "RunTLS") ||
		is(fn, echoPath, "Start", "StartTLS", "Shutdown")
}

// runsUntilStopped reports whether body has, at its top level, a loop on
// ctx.Err(), an endless loop around a select, or a bare wait on a channel.
func (c *checker) runsUntilStopped(body *ast.BlockStmt) bool {
	return slices.ContainsFunc(body.List, func(stmt ast.Stmt) bool {
		switch stmt := stmt.(type) {
		case *ast.ForStmt:
			if stmt.Cond != nil {
				return c.mentions(stmt.Cond, func(obj types.Object) bool { return is(obj, "context", "Err") })
			}
			return slices.ContainsFunc(stmt.Body.List, func(inner ast.Stmt) bool {
				_, ok := inner.(*ast.SelectStmt)
				return ok
			})
		case *ast.ExprStmt:
			receive, ok := stmt.X.(*ast.UnaryExpr)
			return ok && receive.Op == token.ARROW
		}
		return false
	})
}

// isCommand is true of the types that command-line frameworks give to a command.
func isCommand(t types.Type) bool {
	return within(pathOf(typeName(t)), "github.com/spf13/cobra", "github.com/urfave/cli")
}

// isRouter is true of the types that handlers are registered with.
func isRouter(t types.Type) bool {
	name := typeName(t)
	return is(name, httpPath, "ServeMux", "Server") || is(name, grpcPath, "Server") || is(name, ginPath, "Engine", "RouterGroup", "IRouter") ||
		within(pathOf(name), "github.com/labstack/echo", "github.com/gofiber/fiber", "github.com/go-chi/chi", "github.com/gorilla/mux") &&
			is(name, pathOf(name), "Echo", "Group", "App", "Router", "Mux")
}
