package corridvet

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// additions are context parameters that functions do not have yet, by function.
type additions map[inspector.Cursor]*types.Var

// futureContext stands for context.Context, which the package may not import.
var futureContext = types.NewInterfaceType(nil, nil)

func (c *checker) newParameter(fn inspector.Cursor) *types.Var {
	name := "ctx"
	if taken := c.namesIn(fn); taken[name] {
		name = freshName("callerCtx", func(name string) bool { return taken[name] })
	}
	return types.NewParam(fn.Node().Pos(), c.pass.Pkg, name, futureContext)
}

// addParameters gives a context to the functions that need one and can safely
// take it. It returns a checker that knows of them, and the findings whose fixes
// change their declarations and calls.
func (c *checker) addParameters(p paths) (*checker, []*finding) {
	possible := additions{}
	for fn := range p.funcs {
		if c.canChangeSignature(fn) {
			possible[fn] = c.newParameter(fn)
		}
	}
	for {
		fixed := newChecker(c.pass, c.index, c.all, c.usefulAdditions(p, possible))
		var findings []*finding
		before := len(possible)
		for _, fn := range slices.SortedFunc(maps.Keys(fixed.added), inSourceOrder) {
			edits := fixed.addParameter(fn)
			if slices.ContainsFunc(edits, func(f *finding) bool { return f.fix.abandoned || c.ignores.cover(f.at) }) {
				delete(possible, fn) // half of the change would not compile
			}
			findings = append(findings, edits...)
		}
		if len(possible) == before {
			return fixed, findings
		}
	}
}

// usefulAdditions keeps those that a request's context would reach, and that lead to a fix.
func (c *checker) usefulAdditions(p paths, possible additions) additions {
	trial := newChecker(c.pass, c.index, c.all, possible)
	callers := map[inspector.Cursor][]inspector.Cursor{} // has every function that is reached
	for calls := slices.Clone(p.entries); len(calls) > 0; calls = calls[1:] {
		fn := c.decls[c.callee(calls[0].Node().(*ast.CallExpr))]
		if possible[fn] == nil {
			continue
		}
		if src, ok := trial.sourceForCall(calls[0]); ok {
			if callers[fn] == nil {
				calls = append(calls, p.funcs[fn].calls...)
			}
			callers[fn] = append(callers[fn], src.owner)
		}
	}
	useful := additions{}
	var add func(inspector.Cursor)
	add = func(fn inspector.Cursor) {
		if useful[fn] == nil && callers[fn] != nil {
			useful[fn] = possible[fn]
			for _, caller := range callers[fn] {
				add(caller)
			}
		}
	}
	for fn := range callers {
		if p.funcs[fn].fixable {
			add(fn)
		}
	}
	return useful
}

// sourceForCall returns the context that a call may pass, if it is certain to be
// that of the request that the callee then works for. In the background it never is.
func (c *checker) sourceForCall(call inspector.Cursor) (source, bool) {
	src, ok := c.sourceAt(call)
	return src, ok && !c.inBackground(call, src.variable.Pos()) && !c.newFix(call, src).abandoned
}

// canChangeSignature reports whether fn is unexported and every use of it is a
// plain call in a file that a fix may change.
func (c *checker) canChangeSignature(fn inspector.Cursor) bool {
	decl, ok := fn.Node().(*ast.FuncDecl)
	if !ok || decl.Name.IsExported() || c.takesContext(fn) || decl.Recv == nil && (decl.Name.Name == "main" || decl.Name.Name == "init") {
		return false
	}
	if params := decl.Type.Params.List; len(params) > 0 && len(params[0].Names) == 0 {
		return false // all parameters have names, or none
	}
	for _, use := range c.uses[c.info.Defs[decl.Name]] {
		call, ok := whole(use).Parent().Node().(*ast.CallExpr)
		if !ok || whole(use).ParentEdgeKind() != edge.CallExpr_Fun || decl.Recv != nil && c.receiver(call) == nil || isGenerated(use) {
			return false
		}
	}
	return !c.pinnedNames()[decl.Name.Name]
}

// pinnedNames returns the names of interfaces' methods, and all names in the
// package's files that the driver does not show, such as tests.
func (c *checker) pinnedNames() map[string]bool {
	root := c.files[0].Parent()
	if c.names[root] != nil {
		return c.names[root]
	}
	pinned, shown := map[string]bool{}, map[string]bool{}
	pin := func(code ast.Node) {
		for n := range ast.Preorder(code) {
			if id, ok := n.(*ast.Ident); ok {
				pinned[id.Name] = true
			}
		}
	}
	for _, file := range c.files {
		shown[c.pass.Fset.File(file.Node().Pos()).Name()] = true
		for cur := range file.Preorder((*ast.InterfaceType)(nil)) {
			for _, method := range cur.Node().(*ast.InterfaceType).Methods.List {
				for _, name := range method.Names {
					pin(name)
				}
			}
		}
	}
	for _, file := range filesIn(c.dir()) {
		if !shown[file.name] {
			pin(file.syntax())
		}
	}
	c.names[root] = pinned
	return pinned
}

// addParameter returns a finding for fn and one for each of its calls.
func (c *checker) addParameter(fn inspector.Cursor) []*finding {
	decl := fn.Node().(*ast.FuncDecl)
	f := newFinding(fn, "indirect", "%s needs a request's context and has none: add the parameter %s", decl.Name.Name, c.added[fn].Name())
	f.fix = c.newFix(fn, source{})
	text := "(" + c.added[fn].Name() + " " + f.fix.qualify("context", "Context")
	if params := decl.Type.Params; len(params.List) > 0 {
		text += ", "
	}
	f.fix.replace(decl.Type.Params.Opening, decl.Type.Params.Opening+1, text)

	findings := []*finding{f}
	for _, use := range c.uses[c.info.Defs[decl.Name]] {
		call := whole(use).Parent()
		src, ok := c.sourceForCall(call)
		if ok {
			f = src.finding(call, "indirect", "%s needs a context: pass %s", decl.Name.Name, src.advised())
			f.fix = c.newFix(call, src)
			f.fix.prependArgument(call.Node().(*ast.CallExpr), f.fix.context())
		} else {
			f = newFinding(call, "indirect", "%s needs a context, and no request's is certain here: pass context.TODO()", decl.Name.Name)
			f.fix = c.newFix(call, source{})
			f.fix.prependArgument(call.Node().(*ast.CallExpr), f.fix.qualify("context", "TODO")+"()")
		}
		findings = append(findings, f)
	}
	return findings
}
