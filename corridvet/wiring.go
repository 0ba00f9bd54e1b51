package corridvet

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// wiring finds HTTP clients, and gRPC clients and servers, that are certainly made without corrid.
// They are made at start-up, so no request's context need be at hand.
type wiring struct {
	*checker
	patched        map[types.Object]bool // clients whose Transport is set later
	patchesAny     bool                  // and one of them came from elsewhere, so it may be any
	patchesDefault bool                  // http.DefaultTransport is replaced
}

func newWiring(c *checker) *wiring {
	w := &wiring{checker: c, patched: map[types.Object]bool{}}
	for _, f := range c.flows {
		if is(f.target, httpPath, "DefaultTransport") && w.mayUseCorrid(f.expr()) {
			w.patchesDefault = true
		}
	}
	for _, f := range c.flows {
		assign, ok := f.value.Parent().Node().(*ast.AssignStmt)
		if !ok || !is(f.target, httpPath, "Transport") || !w.mayUseCorrid(f.expr()) {
			continue
		}
		for _, lhs := range assign.Lhs {
			if sel, ok := lhs.(*ast.SelectorExpr); ok && c.object(sel) == f.target && !is(c.object(sel.X), httpPath, "DefaultClient") {
				client := c.object(sel.X)
				w.patched[client] = true
				w.patchesAny = w.patchesAny || !slices.ContainsFunc(c.flowsTo[client], func(made flow) bool {
					return c.mentions(made.expr(), func(obj types.Object) bool { return is(obj, httpPath, "Client") })
				})
			}
		}
	}
	for _, file := range c.files {
		for star := range file.Preorder((*ast.StarExpr)(nil)) { // *client = *other
			if client := c.object(star.Node().(*ast.StarExpr).X); client != nil && star.ParentEdgeKind() == edge.AssignStmt_Lhs {
				w.patched[client] = true
			}
		}
	}
	return w
}

func (w *wiring) checkHTTPClient(cur inspector.Cursor) *finding {
	isClient := func(e ast.Expr) bool { return is(typeName(w.info.TypeOf(e)), httpPath, "Client") }
	var holders []types.Object
	var transport ast.Expr
	var wire func(f *fix, wrapper string)
	switch n := cur.Node().(type) {
	case *ast.CompositeLit:
		if !isClient(n) {
			return nil
		}
		holders, transport = w.holders(cur), fieldOf(n, "Transport")
		wire = func(f *fix, wrapper string) { f.wrapField(n, "Transport", transport, wrapper) }
	case *ast.AssignStmt: // client.Transport = t
		if transport = w.assignedTo(n, "Client", "Transport"); transport == nil {
			return nil
		}
		holders = []types.Object{w.object(n.Lhs[0].(*ast.SelectorExpr).X)}
		if is(holders[0], httpPath, "DefaultClient") && w.setupFollows(cur) {
			return nil
		}
		wire = func(f *fix, wrapper string) { f.wrapField(nil, "", transport, wrapper) }
	case *ast.Ident: // var client http.Client
		spec, ok := cur.Parent().Node().(*ast.ValueSpec)
		if !ok || cur.ParentEdgeKind() != edge.ValueSpec_Names || len(w.flowsTo[w.object(n)]) > 0 || !isClient(n) || isPointerType(w.info.TypeOf(n)) {
			return nil
		}
		holders = []types.Object{w.object(n)}
		wire = func(f *fix, wrapper string) {
			if f.wrap(spec.Type, "= ", "{Transport: "+wrapper+"(nil)}"); len(spec.Names) > 1 {
				f.abandon()
			}
		}
	case *ast.CallExpr: // new(http.Client)
		if w.object(n.Fun) != types.Universe.Lookup("new") || !w.info.Types[n.Args[0]].IsType() || !isClient(n) {
			return nil
		}
		holders = w.holders(cur)
		wire = func(f *fix, wrapper string) {
			before, after := "&", "{Transport: "+wrapper+"(nil)}"
			if _, simple := statementOf(cur).Node().(*ast.AssignStmt); !simple || cur.ParentEdgeKind() == edge.SelectorExpr_X {
				before, after = "("+before, after+")"
			}
			f.replace(n.Pos(), n.Args[0].Pos(), before)
			f.replace(n.Args[0].End(), n.End(), after)
		}
	}
	if wire == nil || !w.lacksCorrid(holders, transport) {
		return nil
	}
	f := w.newWiringFinding(cur, "this http.Client does not send the ID: set its Transport to httpmw.Transport(base)")
	if w.inspectsField("Client", "Transport") {
		f.fix.withhold("the program looks at a client's Transport")
	} else if w.leavesSight(cur, holders, map[types.Object]bool{}) {
		f.fix.withhold("it leaves this package, and a library that gets it may expect an *http.Transport")
	}
	wire(f.fix, f.fix.qualify(httpmwPath, "Transport"))
	return f
}

// setupFollows reports whether the function goes on to call corrid.Setup, which wraps the default client.
func (w *wiring) setupFollows(cur inspector.Cursor) bool {
	fn, _ := enclosingFunc(cur)
	return anyNode(fn.Node(), func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		return ok && call.Pos() > cur.Node().Pos() && is(w.callee(call), corridPath, "Setup")
	})
}

// leavesSight reports whether the client at cur, or what holds it, gets to where
// it cannot be followed: any other package but the standard library's, a function
// value, or a collection.
func (w *wiring) leavesSight(cur inspector.Cursor, holders []types.Object, seen map[types.Object]bool) bool {
	if cur = whole(cur); cur.ParentEdgeKind() == edge.UnaryExpr_X || cur.ParentEdgeKind() == edge.CallExpr_Fun {
		cur = cur.Parent()
		holders = append(holders, w.targets(cur)...)
	}
	switch kind, i := cur.ParentEdge(); kind {
	case edge.CallExpr_Args:
		fn := w.callee(cur.Parent().Node().(*ast.CallExpr))
		if decl, ok := w.decls[fn]; ok {
			params := w.signature(decl).Params()
			holders = append(holders, params.At(min(i, params.Len()-1)))
		} else if !w.isStandard(pathOf(fn)) {
			return true
		}
	case edge.CompositeLit_Elts, edge.KeyValueExpr_Value, edge.SendStmt_Value, edge.ReturnStmt_Results:
		if len(w.targets(cur)) == 0 {
			return true
		}
	case edge.AssignStmt_Rhs:
		if target := cur.Parent().Node().(*ast.AssignStmt).Lhs[i]; w.object(target) == nil && lastName(target) != "_" {
			return true
		}
	}
	return slices.ContainsFunc(holders, func(holder types.Object) bool {
		if holder == nil || seen[holder] {
			return false
		}
		seen[holder] = true
		return w.isShared(holder) || slices.ContainsFunc(w.uses[holder], func(use inspector.Cursor) bool {
			return w.leavesSight(use, w.targets(whole(use)), seen)
		})
	})
}

// isShared reports whether a variable, field or function is another package's, or is named by one.
func (w *wiring) isShared(holder types.Object) bool {
	if holder.Pkg() != w.pass.Pkg {
		return !w.isStandard(pathOf(holder))
	}
	return holder.Exported() && !isLocal(holder) && slices.ContainsFunc(w.program(), func(file *neighbour) bool {
		qualifier := "" // of a field or method
		if isGlobal(holder) {
			qualifier = pathOf(holder)
		}
		return filepath.Dir(file.name) != w.dir() && file.contains(func(n ast.Node) bool { return file.refersTo(n, qualifier, holder.Name()) })
	})
}

// checkGRPC puts corrid's options first, so that chained interceptors see the ID.
func (w *wiring) checkGRPC(cur inspector.Cursor) *finding {
	call, ok := cur.Node().(*ast.CallExpr)
	if !ok || !is(w.callee(call), grpcPath, "NewClient", "Dial", "DialContext", "NewServer") || w.mayUseCorrid(call) {
		return nil
	}
	message, name := "this gRPC client does not send the ID", "DialOptions"
	if w.callee(call).Name() == "NewServer" {
		message, name = "this gRPC server does not read the ID", "ServerOptions"
	}
	f := w.newWiringFinding(cur, message+": add grpcmw."+name+"() to its options")
	ours := f.fix.qualify(grpcmwPath, name) + "()"
	switch required := w.callee(call).(*types.Func).Signature().Params().Len() - 1; {
	case w.spreadsResults(call):
		f.fix.abandon()
	case len(call.Args) == 0:
		f.fix.insert(call.Rparen, ours+"...")
	case len(call.Args) == required:
		f.fix.insert(call.Args[required-1].End(), ", "+ours+"...")
	default:
		end := call.Args[len(call.Args)-1].End()
		if call.Ellipsis.IsValid() {
			end = call.Ellipsis + token.Pos(len("..."))
		}
		f.fix.insert(call.Args[required].Pos(), "append("+ours+", ")
		f.fix.insert(end, ")...")
	}
	return f
}

// holders returns what the value at cur, or its address, is assigned to.
func (w *wiring) holders(cur inspector.Cursor) []types.Object {
	if cur.ParentEdgeKind() == edge.UnaryExpr_X {
		cur = cur.Parent()
	}
	return w.targets(cur)
}

// lacksCorrid judges an http.Client. Its transport is nil if it is given none.
func (w *wiring) lacksCorrid(holders []types.Object, transport ast.Expr) bool {
	if w.patchesAny || slices.ContainsFunc(holders, func(holder types.Object) bool { return w.patched[holder] }) {
		return false
	}
	if transport == nil || w.info.Types[transport].IsNil() {
		return !w.patchesDefault
	}
	return !w.mayUseCorrid(transport)
}

// mayUseCorrid is false only if all parts of e, a transport or gRPC options,
// are in sight and none is corrid's.
func (w *wiring) mayUseCorrid(e ast.Expr) bool {
	seen := map[types.Object]bool{}
	var may func(ast.Expr) bool
	mayAny := func(parts []ast.Expr) bool {
		return slices.ContainsFunc(parts, func(part ast.Expr) bool { return mayIntercept(w.info.TypeOf(part)) && may(part) })
	}
	mayHold := func(obj types.Object) bool {
		if seen[obj] {
			return false
		}
		seen[obj] = true
		if decl, ok := w.decls[obj]; ok && w.mentions(decl.Node(), w.isCorrid) {
			return true
		}
		if v, ok := obj.(*types.Var); ok && v.Kind() != types.LocalVar && (v.Kind() != types.PackageVar || v.Exported()) {
			return true // set by callers
		}
		return obj == nil || obj.Pkg() != w.pass.Pkg || slices.ContainsFunc(w.flowsTo[obj], func(f flow) bool { return mayAny([]ast.Expr{f.expr()}) })
	}
	may = func(e ast.Expr) bool {
		if is(typeName(w.info.TypeOf(e)), httpPath, "Transport") || w.info.Types[e].IsNil() {
			return false
		}
		switch e := ast.Unparen(e).(type) {
		case *ast.Ident, *ast.SelectorExpr:
			if is(w.object(e), httpPath, "DefaultTransport") {
				return w.patchesDefault
			}
			return !w.isKnownLibrary(w.object(e)) && mayHold(w.object(e))
		case *ast.FuncLit:
			return w.mentions(e, w.isCorrid)
		case *ast.CompositeLit:
			_, isSlice := w.info.TypeOf(e).Underlying().(*types.Slice)
			return !isSlice || mayAny(e.Elts)
		case *ast.CallExpr:
			_, isBuiltin := w.object(e.Fun).(*types.Builtin)
			fn := w.callee(e)
			_, declared := w.decls[fn]
			return !isBuiltin && !w.isKnownLibrary(fn) && (!declared || mayHold(fn)) || mayAny(e.Args)
		}
		return true
	}
	return may(e)
}

// mayIntercept is true of the types through which corrid can get into a client or server.
func mayIntercept(t types.Type) bool {
	if t = firstResult(t); t == nil {
		return false
	}
	switch underlying := t.Underlying().(type) {
	case *types.Slice:
		return mayIntercept(underlying.Elem())
	case *types.Signature:
		return true
	}
	return is(typeName(t), grpcPath, "DialOption", "ServerOption") || member(t, "RoundTrip") != nil
}

// isKnownLibrary is true of functions that cannot add corrid unless they are given it.
func (w *wiring) isKnownLibrary(obj types.Object) bool {
	_, isFunc := obj.(*types.Func)
	return isFunc && obj.Pkg() != w.pass.Pkg && within(pathOf(obj), grpcPath, "go.opentelemetry.io", "github.com/grpc-ecosystem")
}
