package floor_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/corrid/corrid/internal/testenv"
)

// These tests follow docs/installing.md.

// clone returns the folder of a new clone of this repository's last commit.
func clone(t *testing.T) string {
	testenv.NotQuick(t)
	dir := filepath.Join(t.TempDir(), "corrid")
	if out, err := exec.Command("git", "clone", "--quiet", "../..", dir).CombinedOutput(); err != nil {
		testenv.Missing(t, "this test needs git and a clone: %v: %s", err, out)
	}
	return dir
}

func output(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestAVendoredApplicationBuildsWithoutTheClone(t *testing.T) {
	dir, a := clone(t), newApp(t, "go", "")
	a.run("mod", "edit", "-replace", module+"="+dir)
	a.addImports("corrid.go", module, module+"/httpmw")
	a.run("mod", "vendor")
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	a.env = []string{"GOPROXY=off", "GOFLAGS=", "GOMODCACHE=" + t.TempDir()} // as in a Docker build with no network
	a.run("build", "-o", "app", ".")
	output(t, a.dir, "./app")
}

func TestEachModuleInstallsFromAGitURL(t *testing.T) {
	dir, bin := clone(t), t.TempDir()
	commit := "@" + output(t, dir, "git", "rev-parse", "HEAD") // @latest may be answered from the module cache
	env := []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + dir + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GOPRIVATE=" + module, "GONOPROXY=" + module, "GOBIN=" + bin,
	}
	for _, library := range []string{"", "/fibermw", "/echo5mw", "/connectmw", "/idgen/etcdstore"} {
		a := newApp(t, "go", "")
		a.env = env
		a.run("get", module+library+commit)
		a.addImports("corrid.go", module+library)
		a.run("build", "-o", os.DevNull)
	}
	a := newApp(t, "go", "")
	a.env = env
	a.run("install", module+"/cmd/corrid"+commit)
	a.run("install", module+"/corridvet/cmd/corridvet"+commit)
	if got := output(t, a.dir, filepath.Join(bin, "corrid"), "--version"); !strings.Contains(got, commit[1:13]) {
		t.Errorf("the version of %s is %q", commit, got)
	}
	output(t, a.dir, filepath.Join(bin, "corridvet"), "-V=full")
}

func TestABinaryFromMakeDistRunsOutsideTheCheckout(t *testing.T) {
	testenv.NotQuick(t)
	version, err := exec.Command("git", "describe", "--tags", "--always").Output()
	if err != nil {
		testenv.Missing(t, "this test needs git and a clone: %v", err)
	}
	dist, platform := t.TempDir(), runtime.GOOS+"-"+runtime.GOARCH
	output(t, "../..", "make", "dist", "DIST="+dist, "PLATFORMS="+platform)
	if got := output(t, dist, "./corrid-"+platform, "--version"); !strings.Contains(got, strings.TrimSpace(string(version))) {
		t.Errorf("the version of %s is %q", version, got)
	}
}
