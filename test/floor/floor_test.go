package floor_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corrid/corrid/internal/testenv"
)

const module = "github.com/corrid/corrid"

// An app is a module outside the workspace.
type app struct {
	t           *testing.T
	dir, goTool string
	env         []string
}

func newApp(t *testing.T, goTool, requires string) app {
	testenv.NotQuick(t)
	a := app{t: t, dir: t.TempDir(), goTool: goTool}
	a.write("go.mod", "module app\n\ngo 1.24\n\n"+requires)
	a.write("main.go", "package main\n\nfunc main() {}\n")
	return a
}

func (a app) write(name, text string) {
	if err := os.WriteFile(filepath.Join(a.dir, name), []byte(text), 0o600); err != nil {
		a.t.Fatal(err)
	}
}

func (a app) lines(name string) []string {
	text, err := os.ReadFile(filepath.Join(a.dir, name))
	if err != nil {
		a.t.Fatal(err)
	}
	bare := strings.NewReplacer("require ", "", "\t", "", " // indirect", "") // tidy regroups the lines
	return strings.Split(strings.TrimSpace(bare.Replace(string(text))), "\n")
}

func (a app) run(args ...string) string {
	a.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(a.goTool, args...)
	cmd.Dir, cmd.Stderr = a.dir, &stderr
	cmd.Env = slices.Concat(os.Environ(), []string{"GOWORK=off", "GOTOOLCHAIN=local", "GOROOT="}, a.env)
	out, err := cmd.Output()
	if err != nil {
		a.t.Fatalf("%v: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

func (a app) addImports(file string, packages ...string) {
	a.write(file, "package main\n\nimport _ \""+strings.Join(packages, "\"\nimport _ \"")+"\"\n")
	a.run("mod", "tidy")
}

// adopt follows docs/installing.md, and returns corrid's folder.
func (a app) adopt() string {
	root, err := filepath.Abs("../..")
	if err != nil {
		a.t.Fatal(err)
	}
	a.run("mod", "edit", "-replace", module+"="+root)
	return root
}

func TestAnApplicationOnTheFloorKeepsItsVersions(t *testing.T) {
	go124 := filepath.Join(os.Getenv("CORRID_TOOLS"), "envs", "go1.24", "bin", "go")
	if _, err := os.Stat(go124); err != nil {
		testenv.Missing(t, "Go 1.24 is not installed in $CORRID_TOOLS/envs/go1.24")
	}
	// Each line is a module, its version, and a package of it if its root is none.
	libraries, err := os.ReadFile("testdata/january-2025.txt")
	if err != nil {
		t.Fatal(err)
	}
	var requires string
	var packages []string
	for line := range strings.Lines(string(libraries)) {
		f := strings.Fields(line)
		requires, packages = requires+fmt.Sprintln("require", f[0], f[1]), append(packages, f[0]+strings.Join(f[2:], ""))
	}
	a := newApp(t, go124, requires)
	if version := a.run("version"); !strings.Contains(version, "go1.24") {
		t.Fatalf("%s is %s", go124, version)
	}
	a.addImports("libraries.go", packages...)
	before := a.lines("go.mod")

	corrid := app{t: t, dir: a.adopt(), goTool: go124}
	public := strings.Fields(corrid.run("list", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./..."))
	a.addImports("corrid.go", slices.DeleteFunc(public, func(path string) bool { return strings.Contains(path, "/internal/") })...)
	a.run("build", "-o", os.DevNull)
	after := a.lines("go.mod")
	for _, line := range before {
		if !slices.Contains(after, line) {
			t.Errorf("go.mod no longer has %q", line)
		}
	}
}

func TestAnApplicationWithHTTPAndSlogGetsFewSums(t *testing.T) {
	a := newApp(t, "go", "")
	a.adopt()
	a.addImports("corrid.go", module, module+"/httpmw")
	sums := a.lines("go.sum")
	if t.Logf("go.sum has %d lines", len(sums)); len(sums) > 40 {
		t.Errorf("want at most 40:\n%s", strings.Join(sums, "\n"))
	}
}
