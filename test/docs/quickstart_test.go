package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/corrid/corrid/test/servers"
)

// TestTheQuickStart types the page's commands into one shell. Only the port
// differs, and the ID, which a reader copies from the list.
func TestTheQuickStart(t *testing.T) {
	servers.Program(t, "curl")
	page, err := os.ReadFile(filepath.Join(root, "docs/quick-start.md"))
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(page), "127.0.0.1:8080", servers.FreeAddr(t))

	ulid := regexp.MustCompile(`01[0-9A-Z]{24}`)
	script := "set -e; trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n"
	var shown []string
	for _, block := range regexp.MustCompile("(?s)```(sh|go|text)\n(.*?)```").FindAllStringSubmatch(text, -1) {
		switch kind, code := block[1], block[2]; kind {
		case "go":
			script += "cat >main.go <<'EOF'\n" + code + "EOF\n"
		case "sh":
			script += ulid.ReplaceAllLiteralString(code, "$(corrid list --failed hello.log | grep -Eom1 '"+ulid.String()+"')")
		default:
			shown = append(shown, regexp.MustCompile(`GET /\S+|the warehouse does not answer`).FindAllString(code, -1)...)
		}
	}

	dir, bin := t.TempDir(), t.TempDir()
	clone, _ := filepath.Abs(root)
	if err := os.Symlink(clone, filepath.Join(dir, "corrid")); err != nil {
		t.Fatal(err)
	}
	shell := exec.Command("bash", "-c", script)
	shell.Dir, shell.Env = dir, append(os.Environ(), "GOBIN="+bin, "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"), "no_proxy=127.0.0.1")
	out, err := shell.CombinedOutput()
	if err != nil || len(shown) == 0 {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, want := range shown {
		if !strings.Contains(string(out), want) {
			t.Errorf("the page shows %q, but the commands printed:\n%s", want, out)
		}
	}
}
