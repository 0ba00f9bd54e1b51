package corridvet

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// An importRef is a package under the name that a fix gives it.
type importRef struct {
	name, path string
	spec       *ast.ImportSpec // nil if the file has no such import yet
}

// qualify returns the expression for a package's member at the finding.
func (f *fix) qualify(pkg, member string) string { return f.qualifyAt(f.at, pkg, member) }

func (f *fix) qualifyAt(cur inspector.Cursor, pkg, member string) string {
	if own := f.pass.Pkg.Path(); pkg == own || within(own, corridPath+"/internal", corridPath+"/idgen") {
		f.abandon() // an import cycle
	}
	file := fileOf(cur)
	imported := map[string]bool{}
	for _, spec := range file.Node().(*ast.File).Imports {
		name := f.info.PkgNameOf(spec)
		if name.Imported().Path() == pkg && f.lookup(cur, name.Name()) == name {
			f.imports[importRef{name.Name(), pkg, spec}] = true
			return name.Name() + "." + member
		}
		imported[name.Name()] = true
	}
	name := freshName(path.Base(pkg), func(name string) bool {
		return imported[name] || f.namesIn(file)[name] || f.declaredNames()[name]
	})
	f.imports[importRef{name: name, path: pkg}] = true
	return name + "." + member
}

// declaredNames returns the names at the top level of the package. Those in its
// tests, and in files for other platforms, clash with an import too.
func (c *checker) declaredNames() map[string]bool {
	if c.declared != nil {
		return c.declared
	}
	c.declared = map[string]bool{}
	for _, name := range c.pass.Pkg.Scope().Names() {
		c.declared[name] = true
	}
	for _, file := range filesIn(c.dir()) {
		ast.Inspect(file.syntax(), func(node ast.Node) bool {
			switch n := node.(type) {
			case *ast.File:
				return n.Name.Name == c.pass.Pkg.Name()
			case *ast.GenDecl:
				return true
			case *ast.FuncDecl:
				if n.Recv == nil {
					c.declared[n.Name.Name] = true
				}
			case *ast.TypeSpec:
				c.declared[n.Name.Name] = true
			case *ast.ValueSpec:
				for _, name := range n.Names {
					c.declared[name.Name] = true
				}
			}
			return false
		})
	}
	return c.declared
}

// manageImports completes the fixes of one file. Each adds the imports that it
// needs. Drivers apply equal edits once, and gofmt drops an import that is
// repeated within parentheses, so that is where they all go.
func (c *checker) manageImports(fixes []*fix) {
	file := fileOf(fixes[0].at).Node().(*ast.File)
	var decl *ast.GenDecl
	if first, ok := file.Decls[0].(*ast.GenDecl); ok && first.Tok == token.IMPORT && len(first.Specs) > 0 {
		decl = first
	}
	for _, spec := range file.Imports {
		if within(c.info.PkgNameOf(spec).Imported().Path(), "context", oldContextPath) && c.replacesEveryUse(fixes, spec) {
			fixes[len(fixes)-1].removeImport(spec)
		}
	}
	for _, f := range fixes {
		refs := slices.SortedFunc(maps.Keys(f.imports), func(a, b importRef) int { return cmp.Compare(a.path, b.path) })
		for _, ref := range refs {
			if ref.spec == nil {
				f.addImport(file, decl, ref)
			}
		}
	}
}

// addImport keeps edits with different jobs at different positions, because
// drivers apply those at one position in any order.
func (f *fix) addImport(file *ast.File, decl *ast.GenDecl, ref importRef) {
	text := strconv.Quote(ref.path)
	if ref.name != path.Base(ref.path) {
		text = ref.name + " " + text
	}
	replaceOnce := func(pos, end token.Pos, text string) {
		if !slices.ContainsFunc(f.edits, func(edit analysis.TextEdit) bool { return edit.Pos == pos && string(edit.NewText) == text }) {
			f.replace(pos, end, text)
		}
	}
	once := func(pos token.Pos, text string) { replaceOnce(pos, pos, text) }
	if decl == nil {
		replaceOnce(file.Package, file.Name.Pos(), "package "+file.Name.Name+"\n\nimport (\n")
		f.insert(file.Name.Pos(), text+"\n")
		replaceOnce(file.Name.Pos(), file.Name.End(), ")")
		return
	}
	last := decl.Specs[len(decl.Specs)-1].(*ast.ImportSpec)
	switch {
	case !decl.Lparen.IsValid():
		once(decl.Pos()+token.Pos(len("import")), " (\n")
		f.insert(last.Pos(), text+"\n")
		once(last.End(), "\n)")
	case lineStart(f.pass.Fset, decl.Rparen) < last.End():
		f.insert(decl.Lparen+1, text+"; ")
	case !strings.Contains(ref.path, "."):
		f.insert(decl.Lparen+1, "\n"+text)
	default:
		if !strings.Contains(last.Path.Value, ".") {
			once(decl.Rparen-1, "\n") // a blank line below the standard library
		}
		f.insert(decl.Rparen, text+"\n")
	}
}

// replacesEveryUse reports whether the fixes leave an import unused.
func (c *checker) replacesEveryUse(fixes []*fix, spec *ast.ImportSpec) bool {
	replaced := map[token.Pos]bool{}
	for _, f := range fixes {
		for ref := range f.imports {
			if ref.spec == spec {
				return false
			}
		}
		for _, edit := range f.edits {
			replaced[edit.Pos] = replaced[edit.Pos] || edit.End > edit.Pos
		}
	}
	uses := c.uses[c.info.PkgNameOf(spec)]
	return len(uses) > 0 && !slices.ContainsFunc(uses, func(use inspector.Cursor) bool { return !replaced[use.Node().Pos()] })
}

// removeImport removes an import that has a line to itself. The command removes
// any other, but golangci-lint does not.
func (f *fix) removeImport(spec *ast.ImportSpec) {
	cur, _ := fileOf(f.at).FindNode(spec)
	decl := cur.Parent().Node().(*ast.GenDecl)
	from, to := lineStart(f.pass.Fset, spec.Pos()), nextLineStart(f.pass.Fset, spec.Pos())
	if to == decl.Rparen {
		to-- // addImport may insert before that line's end
	}
	if decl.Lparen.IsValid() && decl.Lparen < from && to <= decl.Rparen &&
		!slices.ContainsFunc(decl.Specs, func(other ast.Spec) bool { return other != spec && from <= other.Pos() && other.Pos() < to }) {
		f.replace(from, to, "")
	}
}
