package corridvet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// Methods of gorm.DB that run no statement for a request.
var gormSettings = []string{"DB", "Use", "Callback", "SetupJoinTable", "AddError", "Get", "InstanceGet", "Commit", "Rollback", "ToSQL"}

// checkGORM finds where a request first takes hold of a shared *gorm.DB: at the
// start of a chain of calls, or in an assignment to a variable of its own.
func (c *checker) checkGORM(cur inspector.Cursor) *finding {
	if _, isSelector := cur.Parent().Node().(*ast.SelectorExpr); isSelector {
		cur = whole(cur)
	}
	handle := exprOf(cur)
	if call, ok := handle.(*ast.CallExpr); ok && is(receiverName(c.callee(call)), gormPath, "DB") {
		return nil // the middle of a chain
	}
	first, chained := c.gormCallOn(cur)
	if !chained && (!isGORM(c.info.TypeOf(handle)) || !c.info.Types[handle].IsValue() || !c.goesToQueries(cur)) {
		return nil
	}
	src, ok := c.sourceAt(cur)
	if !ok || c.comesFromRequest(handle) {
		return nil
	}
	if v, ok := c.object(handle).(*types.Var); ok && isLocal(v) && v.Pos() > src.owner.Node().Pos() && c.paramOf(v).fn != src.owner && v.Kind() != types.RecvVar {
		return nil // reported where it is assigned, or GORM gave it to a callback
	}
	end, given := c.followChain(cur)
	if outer, ok := end.Parent().Node().(*ast.CallExpr); given || ok && pathOf(c.callee(outer)) == gormPath {
		return nil // the latter is a subquery
	}
	if c.anyOrigin(handle, func(e ast.Expr) bool { return c.isGORMStatement(e) || c.comesFromRequest(e) }) {
		return nil // a transaction or a query that was begun elsewhere
	}

	f := src.finding(cur, "call", "this GORM query has no ID: start it with WithContext(%s)", src.advisedDetached())
	f.fix = c.newFix(cur, src)
	switch p := c.paramOf(c.object(handle)); {
	case c.anyOrigin(handle, c.givesContext) || c.sharesGORMContexts() || p.fn == src.owner && !c.allCallsInSight(p):
		f.fix.withhold(doubtReplaces)
	case isGORM(c.info.TypeOf(exprOf(end))) && c.resultIsKept(end, map[types.Object]bool{}):
		f.fix.withhold(doubtKept)
	case c.mayBeBuiltInPlace(cur):
		f.fix.withhold(doubtStatement)
	case !chained && !c.isAlwaysUsed(cur):
		f.fix.withhold("the handle may be nil where it is not used, and WithContext would panic")
	}
	path := ""
	if chained {
		path, _ = f.fix.pathToReceiver(first)
	}
	f.fix.wrap(handle, "", path+".WithContext("+f.fix.detached()+")")
	return f
}

func isGORM(t types.Type) bool { return t != nil && is(typeName(t), gormPath, "DB") }

// gormCallOn returns the call x.F(), given x, if F is a method of gorm.DB.
func (c *checker) gormCallOn(cur inspector.Cursor) (*ast.CallExpr, bool) {
	if cur.ParentEdgeKind() != edge.SelectorExpr_X || cur.Parent().ParentEdgeKind() != edge.CallExpr_Fun {
		return nil, false
	}
	call := cur.Parent().Parent().Node().(*ast.CallExpr)
	return call, is(receiverName(c.callee(call)), gormPath, "DB") && c.receiver(call) != nil
}

// followChain returns the last call of the chain that starts at cur, and whether
// the chain has a context or needs none.
func (c *checker) followChain(cur inspector.Cursor) (end inspector.Cursor, given bool) {
	for {
		call, ok := c.gormCallOn(cur)
		if !ok {
			return cur, given
		}
		name := c.callee(call).Name()
		given = given || name == "WithContext" || name == "Session" && c.givesContext(call) || slices.Contains(gormSettings, name)
		cur = cur.Parent().Parent()
	}
}

// goesToQueries reports whether the handle at cur is assigned to a local
// variable that is used for queries with no context, and is never tested for nil.
func (c *checker) goesToQueries(cur inspector.Cursor) (queried bool) {
	targets := c.targets(cur)
	if len(targets) != 1 || !isLocal(targets[0]) {
		return false
	}
	for _, use := range c.uses[targets[0]] {
		if _, compared := use.Parent().Node().(*ast.BinaryExpr); compared {
			return false
		}
		end, given := c.followChain(use)
		queried = queried || end != use && !given
	}
	return queried
}

// isAlwaysUsed reports whether the variable that is assigned at cur is next used on every path, and before it is replaced.
func (c *checker) isAlwaysUsed(cur inspector.Cursor) bool {
	for stmt, ok := statementOf(cur).NextSibling(); ok; stmt, ok = stmt.NextSibling() {
		uses := slices.DeleteFunc(slices.Clone(c.uses[c.targets(cur)[0]]), func(use inspector.Cursor) bool { return !contains(stmt.Node(), use.Node()) })
		if slices.ContainsFunc(uses, func(use inspector.Cursor) bool {
			return alwaysRuns(use, stmt) && use.ParentEdgeKind() == edge.SelectorExpr_X
		}) {
			return true
		}
		if slices.ContainsFunc(uses, func(use inspector.Cursor) bool { return use.ParentEdgeKind() == edge.AssignStmt_Lhs && !c.refines(use) }) {
			return false
		}
		for range stmt.Preorder((*ast.ReturnStmt)(nil), (*ast.BranchStmt)(nil)) {
			return false
		}
	}
	return false
}

// refines reports whether the variable at cur gets the result of its own method, as in db = db.Where(...).
func (c *checker) refines(cur inspector.Cursor) bool {
	return anyNode(cur.Parent().Node(), func(n ast.Node) bool {
		sel, ok := n.(*ast.SelectorExpr)
		return ok && c.object(sel.X) == c.object(exprOf(cur))
	})
}

// alwaysRuns reports whether the expression at cur is evaluated whenever stmt is.
func alwaysRuns(cur, stmt inspector.Cursor) bool {
	for ; cur != stmt; cur = cur.Parent() {
		switch cur.ParentEdgeKind() {
		case edge.BinaryExpr_Y, edge.IfStmt_Else, edge.ForStmt_Post, edge.BlockStmt_List:
			return false
		}
	}
	return true
}

// isGORMStatement reports whether e is the result of a method that does more than configure a handle.
func (c *checker) isGORMStatement(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	return ok && is(receiverName(c.callee(call)), gormPath, "DB") && c.receiver(call) != nil &&
		(!is(c.callee(call), gormPath, "Debug", "Session", "WithContext") || c.isGORMStatement(c.receiver(call)))
}

// mayBeBuiltInPlace reports whether the handle at cur may be a query that another
// package began. Its methods change such a handle, and would change only a copy
// after WithContext: q.Where(...) would be lost, and q.Error would stay nil.
// The same goes for a setting that is assigned to.
func (c *checker) mayBeBuiltInPlace(cur inspector.Cursor) bool {
	for _, holder := range append(c.targets(cur), c.object(exprOf(cur))) {
		for _, use := range c.uses[holder] {
			end, _ := c.followChain(whole(use))
			_, chained := c.gormCallOn(whole(use))
			if chained && end.ParentEdgeKind() == edge.ExprStmt_X && slices.Contains(gormClauses, lastName(exprOf(end))) ||
				!chained && end.Parent().ParentEdgeKind() == edge.AssignStmt_Lhs && end.ParentEdgeKind() == edge.SelectorExpr_X ||
				!chained && is(c.object(exprOf(end.Parent())), gormPath, "Error", "RowsAffected", "Statement") {
				return true
			}
		}
	}
	return c.anyOrigin(exprOf(cur), func(e ast.Expr) bool {
		call, ok := ast.Unparen(e).(*ast.CallExpr)
		if !ok || isAbstract(c.callee(call)) || !isGORM(firstResult(c.info.TypeOf(e))) || pathOf(c.callee(call)) == gormPath {
			return false
		}
		return slices.ContainsFunc(c.declarationsOf(c.callee(call)), func(d declaration) bool {
			return anyNode(d.Body, func(n ast.Node) bool {
				sel, ok := n.(*ast.SelectorExpr)
				return ok && slices.Contains(gormClauses, sel.Sel.Name)
			})
		})
	})
}

// Methods of gorm.DB that add to a query, and do not run it.
var gormClauses = []string{
	"Assign", "Attrs", "Clauses", "Distinct", "Group", "Having", "InnerJoins", "Joins", "Limit", "Model", "Not", "Offset",
	"Omit", "Or", "Order", "Preload", "Raw", "Scopes", "Select", "Table", "Unscoped", "Where",
}

// sharesGORMContexts reports whether the program seems to pass on or store a
// handle that has a context. Any handle from another package may then be one.
func (c *checker) sharesGORMContexts() bool {
	return c.once("gorm", func() bool {
		return slices.ContainsFunc(c.program(), func(file *neighbour) bool {
			finished := map[ast.Node]bool{} // calls in a chain that ends in a query
			return file.contains(func(n ast.Node) bool {
				if sel, ok := n.(*ast.SelectorExpr); ok && slices.Contains(gormQueries, sel.Sel.Name) {
					for inner := range ast.Preorder(sel.X) {
						finished[inner] = true
					}
				}
				return !finished[n] && setsGORMContext(file, n)
			})
		})
	})
}

var gormQueries = []string{
	"Error", "RowsAffected", "Count", "Create", "CreateInBatches", "Delete", "Exec", "Find", "First", "FirstOrCreate",
	"Last", "Pluck", "Row", "Rows", "Save", "Scan", "Take", "Update", "Updates",
}

// setsGORMContext leaves out the contexts that fixes give, which hold only the ID.
func setsGORMContext(file *neighbour, node ast.Node) bool {
	switch n := node.(type) {
	case *ast.CompositeLit:
		return file.refersTo(n.Type, gormPath, "Session") && slices.ContainsFunc(n.Elts, func(e ast.Expr) bool {
			pair, ok := e.(*ast.KeyValueExpr)
			return ok && lastName(pair.Key) == "Context"
		})
	case *ast.CallExpr:
		sel, ok := n.Fun.(*ast.SelectorExpr)
		if !ok || sel.Sel.Name != "WithContext" || len(n.Args) != 1 || lastName(n.Args[0]) == "Detach" || isCopyName(lastName(n.Args[0])) {
			return false
		}
		return databaseName.MatchString(lastName(sel.X)) || file.importsPackage(gormPath) && !notDatabaseName.MatchString(lastName(sel.X))
	}
	return false
}
