package corridvet

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// A dropsFact marks a function that has no context and logs or calls out,
// itself or through others.
type dropsFact struct {
	Func string // the one that makes the call
	Does string // "logs" or "calls out"
}

func (*dropsFact) AFact() {}

func (f *dropsFact) String() string { return f.Does + " in " + f.Func }

// A blindFunc is what a function does where it has no context at hand.
type blindFunc struct {
	does    string // as in dropsFact, or "" if it would have no finding with a context
	fixable bool   // one of those findings would have a fix
	calls   []inspector.Cursor
}

// paths are the ways by which a package's requests reach code that has no context.
type paths struct {
	funcs    map[inspector.Cursor]*blindFunc
	entries  []inspector.Cursor // calls that are made with a context at hand
	handlers []inspector.Cursor // functions that leave their context blank
}

// checkIndirect adds the functions that a request reaches through static calls,
// and that need a context. One in this package is reported where it is declared,
// and one in another at the first call that leads to it.
func (c *checker) checkIndirect() []*finding {
	p := c.findPaths()
	c.exportFacts(p.funcs)

	// The other checks run as if the parameters were there, so that one -fix does it all.
	fixed, findings := c.addParameters(p)
	findings = append(findings, fixed.check()...)

	visited, named := map[inspector.Cursor]bool{}, map[string]bool{}
	var visitCall func(call inspector.Cursor, from string)
	visit := func(fn inspector.Cursor, from, advice string) {
		if visited[fn] || p.funcs[fn] == nil {
			return
		}
		visited[fn] = true
		if does := p.funcs[fn].does; does != "" && fixed.added[fn] == nil {
			findings = append(findings, newFinding(fn, "indirect", "%s %s on a request's path but has no context: %s", funcName(fn), does, advice))
		}
		for _, call := range p.funcs[fn].calls {
			visitCall(call, from)
		}
	}
	visitCall = func(call inspector.Cursor, from string) {
		callee := c.callee(call.Node().(*ast.CallExpr))
		if decl, ok := c.decls[callee]; ok {
			if !c.takesContext(decl) {
				visit(decl, from, "pass one down from "+from)
			}
		} else if fact := c.importedFact(callee); fact != nil && !named[fact.Func] && !c.ignores.cover(call) {
			named[fact.Func] = true
			findings = append(findings, newFinding(call, "indirect", "%s %s on a request's path but has no context: pass one down through this call", fact.Func, fact.Does))
		}
	}
	for _, fn := range p.handlers {
		visit(fn, funcName(fn), "name the parameter that holds it")
	}
	for _, call := range p.entries {
		visitCall(call, funcName(c.unitOf(call)))
	}
	return findings
}

func (c *checker) findPaths() paths {
	p := paths{funcs: map[inspector.Cursor]*blindFunc{}}
	for _, file := range c.files {
		if isGenerated(file) {
			continue
		}
		for call := range file.Preorder((*ast.CallExpr)(nil)) {
			if src, atHand := c.sourceAt(call); atHand {
				if !c.leavesRequest(call, src.variable.Pos()) {
					p.entries = append(p.entries, call)
				}
			} else if fn := c.unitOf(call); fn.Valid() {
				if p.funcs[fn] == nil {
					p.funcs[fn] = new(blindFunc)
				}
				if !c.leavesRequest(call, fn.Node().Pos()) {
					p.funcs[fn].calls = append(p.funcs[fn].calls, call)
				}
			}
		}
	}
	for _, param := range c.params {
		if (param.Name() == "" || param.Name() == "_") && c.requests.at(param.Var, param.fn.Node().End()) {
			p.handlers = append(p.handlers, param.fn)
		}
	}

	// A function needs a context if, given one, it would have findings.
	trial := additions{}
	for fn := range p.funcs {
		trial[fn] = c.newParameter(fn)
	}
	for _, f := range newChecker(c.pass, c.index, c.all, trial).check() {
		if v := f.src.variable; v != nil && trial[f.src.owner] == v && !c.ignores.cover(f.at) {
			blind := p.funcs[f.src.owner]
			blind.fixable = blind.fixable || f.fix != nil && !f.fix.abandoned
			if f.category == "log" {
				blind.does = "logs"
			} else if blind.does == "" {
				blind.does = "calls out"
			}
		}
	}
	return p
}

// leavesRequest reports whether a call starts a worker, or is made by one. A
// request's path ends there, so that no finding asks for its ID in the worker.
func (c *checker) leavesRequest(call inspector.Cursor, contextPos token.Pos) bool {
	decl, ok := c.decls[c.callee(call.Node().(*ast.CallExpr))]
	if ok && (c.schedulesItself(decl) || call.ParentEdgeKind() == edge.GoStmt_Call && c.mayLoop(decl)) {
		return true
	}
	return c.inWorker(call, contextPos)
}

// unitOf returns the function that would have to be given a context for cur to
// have one. It is not valid outside functions.
func (c *checker) unitOf(cur inspector.Cursor) inspector.Cursor {
	for fn := range cur.Enclosing(funcNodes...) {
		if _, declared := fn.Node().(*ast.FuncDecl); declared || c.takesContext(fn) || c.servesOthers(fn) {
			return fn
		}
	}
	return inspector.Cursor{}
}

func (c *checker) exportFacts(funcs map[inspector.Cursor]*blindFunc) {
	facts := map[types.Object]*dropsFact{}
	for changed := true; changed; {
		changed = false
		for _, file := range c.files {
			for fn := range file.Children() {
				decl, ok := fn.Node().(*ast.FuncDecl)
				if !ok || funcs[fn] == nil || facts[c.info.Defs[decl.Name]] != nil || c.takesContext(fn) || c.ignores.cover(fn) {
					continue
				}
				var fact *dropsFact
				if does := funcs[fn].does; does != "" {
					fact = &dropsFact{c.pass.Pkg.Name() + "." + funcName(fn), does}
				}
				for _, call := range funcs[fn].calls {
					if callee := c.callee(call.Node().(*ast.CallExpr)); fact == nil && facts[callee] != nil {
						fact = facts[callee]
					} else if fact == nil {
						fact = c.importedFact(callee)
					}
				}
				if fact != nil {
					facts[c.info.Defs[decl.Name]], changed = fact, true
				}
			}
		}
	}
	for fn, fact := range facts {
		if fn.Exported() {
			c.pass.ExportObjectFact(fn, fact)
		}
	}
}

func (c *checker) importedFact(fn types.Object) *dropsFact {
	if fact := new(dropsFact); pathOf(fn) != "" && fn.Pkg() != c.pass.Pkg && c.pass.ImportObjectFact(fn, fact) {
		return fact
	}
	return nil
}

func funcName(fn inspector.Cursor) string {
	if fn.Valid() {
		for decl := range fn.Enclosing((*ast.FuncDecl)(nil)) {
			if decl != fn {
				return "a closure in " + funcName(decl)
			}
			return decl.Node().(*ast.FuncDecl).Name.Name
		}
	}
	return "a closure"
}
