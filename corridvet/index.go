package corridvet

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

var funcNodes = []ast.Node{(*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)}

// An index says where a package's variables and functions get their values and
// where they are used. It leaves out tests, so that they change no finding.
type index struct {
	info    *types.Info
	files   []inspector.Cursor
	ignores ignores

	flows       []flow                  // in source order
	flowsTo     map[types.Object][]flow // the same, by target
	uses        map[types.Object][]inspector.Cursor
	decls       map[types.Object]inspector.Cursor // of functions
	params      []param
	paramsByVar map[types.Object]param
	contexts    map[ast.Node][]*types.Var // each function's own variables that hold a context

	steps   map[inspector.Cursor][]step // see stepsFrom
	repeats map[inspector.Cursor]bool   // see schedulesItself
}

// A flow is a value that is assigned to a variable or field, or returned by a
// function. A call with several results flows to each of its targets.
type flow struct {
	target types.Object
	value  inspector.Cursor
}

func (f flow) expr() ast.Expr { return f.value.Node().(ast.Expr) }

// A param is a parameter of the function fn.
type param struct {
	*types.Var
	fn       inspector.Cursor
	position int
}

func newIndex(pass *analysis.Pass, files []inspector.Cursor) *index {
	x := &index{
		info: pass.TypesInfo, files: files, ignores: findIgnores(pass.Fset, files),
		flowsTo: map[types.Object][]flow{}, uses: map[types.Object][]inspector.Cursor{},
		paramsByVar: map[types.Object]param{}, decls: map[types.Object]inspector.Cursor{}, contexts: map[ast.Node][]*types.Var{},
		steps: map[inspector.Cursor][]step{}, repeats: map[inspector.Cursor]bool{},
	}
	for _, file := range files {
		for cur := range file.Preorder() {
			switch n := cur.Node().(type) {
			case *ast.Ident:
				x.addIdent(cur, n)
			case *ast.FuncDecl:
				x.decls[x.info.Defs[n.Name]] = cur
				x.addParams(cur)
			case *ast.FuncLit:
				x.addParams(cur)
			}
			for _, target := range x.targets(cur) {
				if target != nil {
					x.flows = append(x.flows, flow{target, cur})
					x.flowsTo[target] = append(x.flowsTo[target], flow{target, cur})
				}
			}
		}
	}
	return x
}

func (x *index) addIdent(cur inspector.Cursor, id *ast.Ident) {
	if obj := x.object(id); obj != nil && x.info.Uses[id] != nil {
		x.uses[obj] = append(x.uses[obj], cur)
	} else if v, ok := obj.(*types.Var); ok && isLocal(v) && holdsContext(v.Type()) {
		if fn, ok := enclosingFunc(cur); ok {
			x.contexts[fn.Node()] = append(x.contexts[fn.Node()], v)
		}
	}
}

func (x *index) addParams(fn inspector.Cursor) {
	for i, v := range slices.Collect(x.signature(fn).Params().Variables()) {
		x.params = append(x.params, param{v, fn, i})
		x.paramsByVar[v] = param{v, fn, i}
	}
}

// paramOf returns the zero param if obj is not a parameter.
func (x *index) paramOf(obj types.Object) param { return x.paramsByVar[obj] }

// targets returns what the expression at cur flows to. An element is nil for a
// target with no name, such as a map's entry.
func (x *index) targets(cur inspector.Cursor) (targets []types.Object) {
	kind, i := cur.ParentEdge()
	switch parent := cur.Parent().Node(); kind {
	case edge.AssignStmt_Rhs:
		for _, lhs := range parent.(*ast.AssignStmt).Lhs {
			targets = append(targets, x.object(lhs))
		}
		if len(parent.(*ast.AssignStmt).Rhs) > 1 {
			return targets[i : i+1]
		}
	case edge.ValueSpec_Values:
		for _, name := range parent.(*ast.ValueSpec).Names {
			targets = append(targets, x.object(name))
		}
		if len(parent.(*ast.ValueSpec).Values) > 1 {
			return targets[i : i+1]
		}
	case edge.KeyValueExpr_Value:
		if field, ok := x.object(parent.(*ast.KeyValueExpr).Key).(*types.Var); ok && field.IsField() {
			return []types.Object{field}
		}
	case edge.CompositeLit_Elts:
		t, _ := pointee(x.info.TypeOf(parent.(ast.Expr)))
		_, keyed := cur.Node().(*ast.KeyValueExpr)
		if fields, ok := t.Underlying().(*types.Struct); ok && !keyed {
			return []types.Object{fields.Field(i).Origin()}
		}
	case edge.ReturnStmt_Results:
		fn, _ := enclosingFunc(cur)
		if decl, ok := fn.Node().(*ast.FuncDecl); ok {
			return []types.Object{x.info.Defs[decl.Name]}
		}
	}
	return targets
}

// object returns what a name or a selector refers to, or nil.
func (x *index) object(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return x.object(e.Sel)
	case *ast.Ident:
		switch obj := x.info.ObjectOf(e).(type) {
		case *types.Var:
			return obj.Origin()
		case *types.Func:
			return obj.Origin()
		default:
			return obj
		}
	}
	return nil
}

// callee returns the function or method that call names, or nil.
func (x *index) callee(call *ast.CallExpr) types.Object {
	if fn, ok := typeutil.Callee(x.info, call).(*types.Func); ok {
		return fn.Origin()
	}
	return nil
}

// receiver returns x of the method call x.f(), or nil.
func (x *index) receiver(call *ast.CallExpr) ast.Expr {
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		if s := x.info.Selections[sel]; s != nil && s.Kind() == types.MethodVal {
			return sel.X
		}
	}
	return nil
}

// operands returns a call's receiver, if it has one, and its arguments.
func (x *index) operands(call *ast.CallExpr) []ast.Expr {
	if recv := x.receiver(call); recv != nil {
		return append([]ast.Expr{recv}, call.Args...)
	}
	return call.Args
}

func (x *index) signature(fn inspector.Cursor) *types.Signature {
	if decl, ok := fn.Node().(*ast.FuncDecl); ok {
		return x.info.Defs[decl.Name].Type().(*types.Signature)
	}
	return x.info.TypeOf(fn.Node().(*ast.FuncLit)).(*types.Signature)
}

// arguments returns what the package's own calls pass for p. It is complete if
// the package uses p's function in no other way.
func (x *index) arguments(p param) (args []inspector.Cursor, complete bool) {
	refs := []inspector.Cursor{p.fn}
	if decl, ok := p.fn.Node().(*ast.FuncDecl); ok {
		refs = x.uses[x.info.Defs[decl.Name]]
	} else if targets := x.targets(p.fn); len(targets) == 1 && isLocal(targets[0]) {
		refs = x.uses[targets[0]]
	}
	complete = true
	for _, ref := range refs {
		ref = whole(ref)
		if call, ok := ref.Parent().Node().(*ast.CallExpr); ok && call.Fun == ref.Node() && p.position < len(call.Args) {
			args = append(args, ref.Parent().ChildAt(edge.CallExpr_Args, p.position))
		} else {
			complete = false
		}
	}
	return args, complete
}

// mentions reports whether any name below n refers to an object that match accepts.
func (x *index) mentions(n ast.Node, match func(types.Object) bool) bool {
	return anyNode(n, func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		return ok && x.info.Uses[id] != nil && match(x.object(id))
	})
}

func (x *index) mentionsObject(n ast.Node, obj types.Object) bool {
	return x.mentions(n, func(other types.Object) bool { return other == obj })
}

// lookup returns what name means at cur, or nil.
func (x *index) lookup(cur inspector.Cursor, name string) types.Object {
	pos := cur.Node().Pos()
	_, obj := x.info.Scopes[fileOf(cur).Node()].Innermost(pos).LookupParent(name, pos)
	return obj
}

// exprOf returns nil if cur is not an expression.
func exprOf(cur inspector.Cursor) ast.Expr {
	e, _ := cur.Node().(ast.Expr)
	return e
}

func inSourceOrder(a, b inspector.Cursor) int { return cmp.Compare(a.Index(), b.Index()) }

// whole widens a name to the expression that has its value: f to x.f, x to (x).
func whole(cur inspector.Cursor) inspector.Cursor {
	for cur.ParentEdgeKind() == edge.SelectorExpr_Sel || cur.ParentEdgeKind() == edge.ParenExpr_X {
		cur = cur.Parent()
	}
	return cur
}

// enclosingFunc returns the innermost function that is or contains cur.
func enclosingFunc(cur inspector.Cursor) (inspector.Cursor, bool) {
	for fn := range cur.Enclosing(funcNodes...) {
		return fn, true
	}
	return cur, false
}

func fileOf(cur inspector.Cursor) inspector.Cursor {
	for file := range cur.Enclosing((*ast.File)(nil)) {
		return file
	}
	return cur
}

// statementOf returns the innermost statement around cur that is in a list of
// statements, or else the top-level declaration.
func statementOf(cur inspector.Cursor) inspector.Cursor {
	for {
		switch cur.ParentEdgeKind() {
		case edge.CaseClause_Body, edge.CommClause_Body, edge.File_Decls, edge.Invalid:
			return cur
		case edge.BlockStmt_List:
			switch cur.Node().(type) {
			case *ast.CaseClause, *ast.CommClause:
			default:
				return cur
			}
		}
		cur = cur.Parent()
	}
}
