package corridvet

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// Why a finding has no fix.
const (
	doubtWorker    = "this loop or goroutine may do other requests' work, which needs their own IDs"
	doubtClosure   = "this closure may also run for other requests"
	doubtKept      = "the context may be kept, and used for other requests"
	doubtReplaces  = "it may already have a context, which that would replace"
	doubtNil       = "a test or a caller in this package passes no request, so reading its context may panic"
	doubtMock      = "a test's mock expects the context that is passed now"
	doubtSpan      = "the span would join the request's trace, and no longer start its own"
	doubtStatement = "it may be a query under construction, and WithContext would work on a copy"
)

// A fix is the edits for one finding. They only add text around the user's
// expressions and never copy one, so that fixes inside one another all apply.
type fix struct {
	*checker
	at  inspector.Cursor
	src source

	edits     []analysis.TextEdit
	imports   map[importRef]bool // that the new text refers to
	copied    string             // the variable that holds a copy of the context, once there is one
	abandoned bool
	doubt     string // why it is abandoned, if that is because it might do harm
}

// newFix starts a fix that uses src, which is zero if it needs no context.
func (c *checker) newFix(at inspector.Cursor, src source) *fix {
	f := &fix{checker: c, at: at, src: src, imports: map[importRef]bool{}}
	if src.variable != nil {
		f.withhold(c.doubtAbout(src, at))
		f.withhold(c.doubtAboutVariable(src, at))
		if c.mayHaveNoRequest(src, at) {
			f.withhold(doubtNil)
		}
	}
	return f
}

// abandon leaves the finding without a fix, because that might not compile.
func (f *fix) abandon() { f.abandoned = true }

// withhold leaves the finding without a fix, and tells the user why. It does nothing if doubt is "".
func (f *fix) withhold(doubt string) {
	if doubt != "" && f.doubt == "" {
		f.abandoned, f.doubt = true, doubt
	}
}

func (f *fix) replace(pos, end token.Pos, text string) {
	f.edits = append(f.edits, analysis.TextEdit{Pos: pos, End: end, NewText: []byte(text)})
}

func (f *fix) insert(pos token.Pos, text string) { f.replace(pos, pos, text) }

// insertAfter adds a statement after stmt, and after any comment on its line.
func (f *fix) insertAfter(stmt inspector.Cursor, text string) {
	following := stmt.Parent().Node().End() - 1
	if next, ok := stmt.NextSibling(); ok {
		following = next.Node().Pos()
	}
	if line := nextLineStart(f.pass.Fset, stmt.Node().End()); line.IsValid() && line <= following {
		f.insert(line, text+"\n")
	} else {
		f.insert(stmt.Node().End(), "; "+text)
	}
}

// wrap puts text around e. The text after it may start with a selector.
func (f *fix) wrap(e ast.Expr, before, after string) {
	switch e.(type) {
	case *ast.UnaryExpr, *ast.StarExpr:
		if after[0] == '.' {
			before, after = before+"(", ")"+after
		}
	}
	if before != "" {
		f.insert(e.Pos(), before)
	}
	f.insert(e.End(), after)
}

// context returns the expression for the request's context.
func (f *fix) context() string {
	if f.src.copyBefore.Valid() {
		return f.copyContext()
	}
	if _, started := statementOf(f.at).Node().(*ast.GoStmt); started && f.mayBePooled(f.src.variable, true, map[*types.Var]bool{}) &&
		f.src.variable.Pos() < statementOf(f.at).Node().Pos() {
		return f.detached()
	}
	return f.src.String()
}

// detached returns the expression for a context that has the ID and is never cancelled.
func (f *fix) detached() string {
	if f.src.copyBefore.Valid() {
		return f.copyContext()
	}
	return f.qualify(correlationPath, "Detach") + "(" + f.src.String() + ")"
}

// copyContext declares a detached copy of the context before the statement that
// makes a closure, and returns its name. All fixes in that statement make the
// same edit, which drivers apply once.
func (f *fix) copyContext() string {
	if f.copied != "" {
		return f.copied
	}
	stmt := f.src.copyBefore
	if !f.usable(f.src.variable, stmt) {
		f.abandon()
	}
	for jump := range f.src.owner.Preorder((*ast.BranchStmt)(nil)) {
		if jump.Node().(*ast.BranchStmt).Tok == token.GOTO {
			f.abandon() // it may not jump over a declaration
		}
	}
	f.copied = f.copyName(stmt)
	declaration := f.copied + " := " + f.qualifyAt(stmt, correlationPath, "Detach") + "(" + f.src.String() + ")"

	fset, pos := f.pass.Fset, stmt.Node().Pos()
	before := stmt.Parent().Node().Pos()
	if previous, ok := stmt.PrevSibling(); ok {
		before = previous.Node().End()
	}
	if lineStart(fset, pos) <= before {
		f.insert(pos, declaration+"; ")
		return f.copied
	}
	pos = lineStart(fset, pos)
	for _, comment := range fileOf(stmt).Node().(*ast.File).Comments {
		if nextLineStart(fset, comment.End()) == pos && lineStart(fset, comment.Pos()) > before {
			pos = lineStart(fset, comment.Pos()) // it stays with its statement
		}
	}
	f.insert(pos, declaration+"\n")
	return f.copied
}

const copyBase = "requestCtx"

func isCopyName(name string) bool { return strings.TrimRight(name, "0123456789") == copyBase }

// copyName returns a name for the copy before stmt that nothing else in the function has.
func (f *fix) copyName(stmt inspector.Cursor) string {
	if name, ok := f.copyNames[stmt]; ok {
		return name
	}
	decl := stmt
	for decl.Parent() != fileOf(stmt) {
		decl = decl.Parent()
	}
	taken := f.namesIn(decl)
	name := freshName(copyBase, func(name string) bool { return taken[name] })
	taken[name], f.copyNames[stmt] = true, name
	return name
}

// namesIn returns the names that the code at cur declares or uses unqualified.
func (c *checker) namesIn(cur inspector.Cursor) map[string]bool {
	if c.names[cur] == nil {
		c.names[cur] = map[string]bool{}
		for id := range cur.Preorder((*ast.Ident)(nil)) {
			name := id.Node().(*ast.Ident)
			if v, ok := c.object(name).(*types.Var); id.ParentEdgeKind() != edge.SelectorExpr_Sel && (!ok || !v.IsField()) {
				c.names[cur][name.Name] = true
			}
		}
	}
	return c.names[cur]
}

func freshName(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name); n++ {
		name = base + strconv.Itoa(n)
	}
	return name
}

// rename puts text in place of the name that call calls. The text starts with
// sibling, another member of the same package or type.
func (f *fix) rename(call *ast.CallExpr, sibling, text string) {
	fn := f.callee(call)
	switch name := call.Fun.(type) {
	case *ast.Ident:
		if pathOf(f.lookup(f.at, sibling)) != pathOf(fn) {
			f.abandon()
		}
		f.replace(name.Pos(), name.End(), text)
	case *ast.SelectorExpr:
		// A type that embeds a logger may have a method of that name itself.
		if recv := f.receiver(call); recv != nil {
			found := member(f.info.TypeOf(recv), sibling)
			if isAbstract(fn) {
				f.withhold("it is called through an interface, and a mock or a wrapper may treat the two methods differently")
			} else if pathOf(found) != pathOf(fn) || receiverName(found) != receiverName(fn) {
				if path, _ := f.pathToReceiver(call); path != "" {
					text = path[1:] + "." + text
				}
			}
		}
		f.replace(name.Sel.Pos(), name.End(), text)
	default:
		f.abandon()
	}
}

func (f *fix) prependArgument(call *ast.CallExpr, text string) {
	if f.spreadsResults(call) {
		f.abandon()
	}
	if len(call.Args) > 0 {
		text += ", "
	}
	// Replacing the parenthesis keeps this ahead of an edit at the start of the first argument.
	f.replace(call.Lparen, call.Lparen+1, "("+text)
}

// spreadsResults is true of f(g()) where g has several results: it takes no more arguments.
func (c *checker) spreadsResults(call *ast.CallExpr) bool {
	if len(call.Args) != 1 {
		return false
	}
	_, several := c.info.TypeOf(call.Args[0]).(*types.Tuple)
	return several
}

// pathToReceiver returns the selectors, such as ".Logger", that lead from x to
// the real receiver of x.f(), and whether that is a pointer.
func (f *fix) pathToReceiver(call *ast.CallExpr) (path string, isPointer bool) {
	t := f.info.TypeOf(f.receiver(call))
	for _, field := range f.embeddedPath(call) {
		if found, _, _ := types.LookupFieldOrMethod(t, true, f.pass.Pkg, field.Name()); found == field {
			path, t = path+"."+field.Name(), field.Type()
		} // or else it is unexported, and the next one may be promoted
	}
	if typeName(t) != receiverName(f.callee(call)) {
		f.abandon()
	}
	_, isPointer = pointee(t)
	return path, isPointer
}

// embeddedPath returns the embedded fields through which a method call reaches its method.
func (c *checker) embeddedPath(call *ast.CallExpr) (fields []*types.Var) {
	selection := c.info.Selections[ast.Unparen(call.Fun).(*ast.SelectorExpr)]
	t, steps := selection.Recv(), selection.Index()
	for _, i := range steps[:len(steps)-1] {
		t, _ = pointee(t)
		field := t.Underlying().(*types.Struct).Field(i)
		fields, t = append(fields, field), field.Type()
	}
	return fields
}
