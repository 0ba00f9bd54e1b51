package corridvet

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A driver gives an analyzer one package, without its tests. Whether a fix is
// safe also depends on those tests and on the rest of the program, so this file
// reads them from disk, on demand. They have no types, which would cost as much
// as compiling them, so what they show can only hold back a finding or a fix,
// or ask for set-up.

// A neighbour is a Go file that is known by its syntax alone.
type neighbour struct {
	name    string
	imports map[string]string // paths, by the names that the file gives them
	syntax  func() *ast.File
}

func (n *neighbour) isTest() bool { return strings.HasSuffix(n.name, "_test.go") }

// contains reports whether match accepts any node of the file.
func (n *neighbour) contains(match func(ast.Node) bool) bool { return anyNode(n.syntax(), match) }

func (n *neighbour) importsPackage(pkg string) bool {
	for _, imported := range n.imports {
		if imported == pkg {
			return true
		}
	}
	return false
}

// refersTo reports whether node is one of names, from the package pkg.
func (n *neighbour) refersTo(node ast.Node, pkg string, names ...string) bool {
	sel, ok := node.(*ast.SelectorExpr)
	return ok && slices.Contains(names, sel.Sel.Name) && n.imports[lastName(sel.X)] == pkg
}

// cached returns a function that calls load once for each directory.
func cached[T any](load func(dir string) T) func(string) T {
	var results sync.Map
	return func(dir string) T {
		result, _ := results.LoadOrStore(dir, sync.OnceValue(func() T { return load(dir) }))
		return result.(func() T)()
	}
}

// majorVersion matches the end of an import path that is not part of the package's name.
var majorVersion = regexp.MustCompile(`[/.]v([2-9]|\d\d)$`)

// filesIn returns a directory's Go files, whatever their build constraints. Of
// a file with errors it has as much as can be parsed.
var filesIn = cached(func(dir string) (files []*neighbour) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		if filepath.Ext(name) != ".go" {
			continue
		}
		parse := func(mode parser.Mode) *ast.File {
			if file, _ := parser.ParseFile(token.NewFileSet(), name, nil, mode|parser.SkipObjectResolution); file != nil {
				return file
			}
			return &ast.File{Name: new(ast.Ident)}
		}
		n := &neighbour{name: name, imports: map[string]string{}, syntax: sync.OnceValue(func() *ast.File { return parse(0) })}
		for _, spec := range parse(parser.ImportsOnly).Imports {
			pkg, _ := strconv.Unquote(spec.Path.Value)
			if spec.Name == nil {
				n.imports[path.Base(majorVersion.ReplaceAllString(pkg, ""))] = pkg
				n.imports[path.Base(pkg)] = pkg // some packages are named v2
			} else if spec.Name.Name == "_" || spec.Name.Name == "." {
				n.imports[pkg] = pkg
			} else {
				n.imports[spec.Name.Name] = pkg
			}
		}
		files = append(files, n)
	}
	return files
})

// importersIn maps each import path to the directories of a module that import it.
var importersIn = cached(func(root string) map[string][]string {
	importers := map[string][]string{}
	_ = filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		if name := entry.Name(); dir != root && (name[0] == '.' || name[0] == '_' || name == "vendor" || name == "testdata" || name == "node_modules") {
			return fs.SkipDir
		}
		for _, file := range filesIn(dir) {
			for _, pkg := range file.imports {
				importers[pkg] = append(importers[pkg], dir)
			}
		}
		return nil
	})
	return importers
})

// dir returns the directory of the package that is being checked.
func (c *checker) dir() string {
	return filepath.Dir(c.pass.Fset.File(c.files[0].Node().Pos()).Name())
}

func (c *checker) inModule(pkg string) bool {
	return pkg == c.pass.Pkg.Path() || c.pass.Module != nil && within(pkg, c.pass.Module.Path)
}

// dirOf returns the directory of a package in the same module.
func (c *checker) dirOf(pkg string) string {
	relative, _ := filepath.Rel(c.pass.Pkg.Path(), pkg)
	return filepath.Join(c.dir(), relative)
}

// program returns the module's files that may be linked with this package: its
// own, its importers', and those of all that they import.
func (c *checker) program() []*neighbour {
	if c.linked != nil {
		return c.linked
	}
	dirs, seen := []string{c.dir()}, map[string]bool{c.dir(): true}
	add := func(dir string) {
		if !seen[dir] {
			dirs, seen[dir] = append(dirs, dir), true
		}
	}
	if c.pass.Module != nil && c.pass.Module.Path != "" && c.pass.Pkg.Name() != "main" {
		root := c.dirOf(c.pass.Module.Path)
		for i := 0; i < len(dirs); i++ {
			relative, _ := filepath.Rel(root, dirs[i])
			for _, dir := range importersIn(root)[path.Join(c.pass.Module.Path, filepath.ToSlash(relative))] {
				add(dir)
			}
		}
	}
	for i := 0; i < len(dirs); i++ {
		for _, file := range filesIn(dirs[i]) {
			c.linked = append(c.linked, file)
			for _, pkg := range file.imports {
				if c.inModule(pkg) && !file.isTest() {
					add(c.dirOf(pkg))
				}
			}
		}
	}
	return c.linked
}

// programUses reports whether the program, outside its tests, names any part of an API.
func (c *checker) programUses(a api) bool {
	return slices.ContainsFunc(c.program(), func(file *neighbour) bool {
		for pkg, names := range a {
			if !file.isTest() && file.importsPackage(pkg) && file.contains(func(n ast.Node) bool { return file.refersTo(n, pkg, names...) }) {
				return true
			}
		}
		return false
	})
}

// A declaration is a function in a neighbour.
type declaration struct {
	*ast.FuncDecl
	file *neighbour
}

// declarationsIn maps a name to the functions and methods that have it, outside tests.
var declarationsIn = cached(func(dir string) map[string][]declaration {
	found := map[string][]declaration{}
	for _, file := range filesIn(dir) {
		if file.isTest() {
			continue
		}
		for _, decl := range file.syntax().Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				found[fn.Name.Name] = append(found[fn.Name.Name], declaration{fn, file})
			}
		}
	}
	return found
})

// declarationsOf returns fn's source, once for each build constraint. There is
// none for an interface's method, or if the file cannot be found.
func (c *checker) declarationsOf(fn types.Object) []declaration {
	dir, owner := filepath.Dir(c.pass.Fset.Position(fn.Pos()).Filename), ""
	if c.inModule(pathOf(fn)) {
		dir = c.dirOf(pathOf(fn))
	}
	if name := receiverName(fn); name != nil {
		owner = name.Name()
	}
	return slices.DeleteFunc(slices.Clone(declarationsIn(dir)[fn.Name()]), func(d declaration) bool {
		if d.Recv == nil || len(d.Recv.List) == 0 {
			return owner != ""
		}
		return lastName(d.Recv.List[0].Type) != owner
	})
}

// paramNames has "" for a parameter with no name.
func paramNames(fn *ast.FuncType) (names []string) {
	for _, field := range fn.Params.List {
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
		if len(field.Names) == 0 {
			names = append(names, "")
		}
	}
	return names
}

// lastName returns f of f, x.f, *f, f[T] and f(), or "".
func lastName(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.StarExpr:
		return lastName(e.X)
	case *ast.IndexExpr:
		return lastName(e.X)
	case *ast.IndexListExpr:
		return lastName(e.X)
	case *ast.CallExpr:
		return lastName(e.Fun)
	}
	return ""
}

func anyNode(root ast.Node, match func(ast.Node) bool) bool {
	for n := range ast.Preorder(root) {
		if match(n) {
			return true
		}
	}
	return false
}
