// Package cli builds the corrid command for tests and benchmarks that run it.
package cli

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Build returns the path of a fresh corrid. It builds in the library's module,
// as users do, so that this module's requirements play no part.
func Build(tb testing.TB) string {
	tb.Helper()
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/corrid/corrid").Output()
	if err != nil {
		tb.Fatalf("finding the library's module: %v", err)
	}
	path := filepath.Join(tb.TempDir(), "corrid")
	if out, err := exec.Command("go", "build", "-C", strings.TrimSpace(string(root)), "-o", path, "./cmd/corrid").CombinedOutput(); err != nil {
		tb.Fatalf("building corrid: %v\n%s", err, out)
	}
	return path
}
