package corridvet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// A step is a function or closure of the package that some code leads to.
type step struct {
	fn    inspector.Cursor
	later bool // the way there has a goroutine, a timer or another callback
}

// stepsFrom returns what fn calls or hands on by name. A function that is handed
// on and takes a context is left out, because it will be given its own.
func (c *checker) stepsFrom(fn inspector.Cursor) []step {
	steps, known := c.steps[fn]
	if known {
		return steps
	}
	for name := range fn.Preorder((*ast.Ident)(nil)) {
		id := name.Node().(*ast.Ident)
		if c.info.Uses[id] == nil || whole(name).ParentEdgeKind() == edge.AssignStmt_Lhs {
			continue
		}
		called := whole(name).ParentEdgeKind() == edge.CallExpr_Fun
		for _, next := range c.functionsIn(c.object(id)) {
			if called || !c.takesContext(next) {
				steps = append(steps, step{next, !called || runsLater(name, fn)})
			}
		}
	}
	c.steps[fn] = steps
	return steps
}

// functionsIn returns a function's declaration, or the functions and closures that a variable or field is given.
func (c *checker) functionsIn(obj types.Object) (fns []inspector.Cursor) {
	if decl, ok := c.decls[obj]; ok {
		return []inspector.Cursor{decl}
	}
	if _, isFunc := obj.Type().Underlying().(*types.Signature); !isFunc {
		return nil
	}
	for _, f := range c.flowsTo[obj] {
		if _, isClosure := f.expr().(*ast.FuncLit); isClosure {
			fns = append(fns, f.value)
		} else if decl, ok := c.decls[c.object(f.expr())]; ok {
			fns = append(fns, decl)
		}
	}
	return fns
}

// runsLater reports whether, inside fn, cur is in a go statement or in a closure that is an argument.
func runsLater(cur, fn inspector.Cursor) bool {
	for ; cur != fn; cur = cur.Parent() {
		_, isClosure := cur.Node().(*ast.FuncLit)
		if cur.ParentEdgeKind() == edge.GoStmt_Call || isClosure && cur.ParentEdgeKind() == edge.CallExpr_Args {
			return true
		}
	}
	return false
}

// reachedFrom returns all that fn leads to, directly or through others.
func (c *checker) reachedFrom(fn inspector.Cursor) []step {
	all, seen := []step{{fn: fn}}, map[step]bool{}
	for i := 0; i < len(all); i++ {
		for _, next := range c.stepsFrom(all[i].fn) {
			if next.later = next.later || all[i].later; !seen[next] {
				all, seen[next] = append(all, next), true
			}
		}
	}
	return all[1:]
}

// schedulesItself reports whether fn may arrange to run again, as with a timer, and so may never end.
func (c *checker) schedulesItself(fn inspector.Cursor) bool {
	if _, known := c.repeats[fn]; !known {
		c.repeats[fn] = slices.Contains(c.reachedFrom(fn), step{fn, true})
	}
	return c.repeats[fn]
}

// mayLoop reports whether fn, or anything that it leads to, takes work from a
// channel, has a loop that may never end, or leads to fn again.
func (c *checker) mayLoop(fn inspector.Cursor) bool {
	loops := func(fn inspector.Cursor) bool {
		for loop := range fn.Preorder((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
			if c.isOpenEnded(loop) {
				return true
			}
		}
		return c.takesWork(fn)
	}
	return loops(fn) || slices.ContainsFunc(c.reachedFrom(fn), func(s step) bool { return s.fn == fn || loops(s.fn) })
}
