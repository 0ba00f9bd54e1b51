package servers

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/corrid/corrid/internal/testenv"
)

// origins names the package of each program, and its place if Debian keeps it
// off an ordinary user's PATH.
var origins = map[string]struct{ pkg, dirGlob string }{
	"chromium":           {pkg: "Debian's chromium"},
	"epmd":               {pkg: "Debian's rabbitmq-server"},
	"etcd":               {pkg: "Debian's etcd-server"},
	"firefox-esr":        {pkg: "Debian's firefox-esr"},
	"initdb":             {"Debian's postgresql", "/usr/lib/postgresql/*/bin"},
	"java":               {pkg: "Debian's default-jre-headless"},
	"jq":                 {pkg: "Debian's jq"},
	"kcat":               {pkg: "Debian's kcat"},
	"mariadb-install-db": {pkg: "Debian's mariadb-server"},
	"mariadbd":           {"Debian's mariadb-server", "/usr/sbin"},
	"mysqld":             {pkg: "conda-forge's mysql-server 8.4, in $CORRID_TOOLS/envs/mysql"},
	"temporal":           {pkg: "conda-forge's temporalio-cli, in $CORRID_TOOLS/envs/temporal"},
	"nginx":              {"Debian's nginx-light", "/usr/sbin"},
	"opensearch":         {pkg: "conda-forge's opensearch, in a prefix named by CORRID_TOOLS"},
	"pgbouncer":          {"Debian's pgbouncer", "/usr/sbin"},
	"postgres":           {"Debian's postgresql", "/usr/lib/postgresql/*/bin"},
	"ps":                 {pkg: "Debian's procps"},
	// The one in /usr/sbin is a wrapper that switches user and directories.
	"rabbitmq-server": {"Debian's rabbitmq-server", "/usr/lib/rabbitmq/bin"},
	"redis-server":    {pkg: "Debian's redis-server"},
	"rg":              {pkg: "conda-forge's ripgrep, in a prefix named by CORRID_TOOLS"},
	"valkey-server":   {pkg: "conda-forge's valkey-server, in $CORRID_TOOLS/envs/valkey"},
}

// ownPrefix names the folder in $CORRID_TOOLS/envs of each program that is looked
// for only there. A mysqld on PATH may well be MariaDB's, and Valkey's package
// installs a redis-server.
var ownPrefix = map[string]string{"mysqld": "mysql", "temporal": "temporal", "valkey-server": "valkey"}

// Program returns the path of an installed program, such as "kcat" or "rg". It
// looks in the conda prefix named by CORRID_TOOLS, then where Debian puts the
// program, then on PATH. If there is none it skips the test, naming the package
// to install, or fails it when CI=true.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	testenv.NotQuick(tb)
	origin, known := origins[name]
	if !known {
		origin.pkg = "the package that has it"
	}
	var candidates []string
	if prefix := os.Getenv("CORRID_TOOLS"); prefix != "" {
		if !filepath.IsAbs(prefix) {
			tb.Fatalf("CORRID_TOOLS=%s must be an absolute path", prefix)
		}
		if env, ok := ownPrefix[name]; ok {
			prefix = filepath.Join(prefix, "envs", env)
		}
		candidates = append(candidates, filepath.Join(prefix, "bin", name))
	}
	if origin.dirGlob != "" {
		found, _ := filepath.Glob(filepath.Join(origin.dirGlob, name)) // fails only on a bad pattern
		candidates = append(candidates, found...)
	}
	if ownPrefix[name] == "" {
		candidates = append(candidates, name)
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	missing(tb, name, origin.pkg)
	return ""
}

func missing(tb testing.TB, name, pkg string) {
	tb.Helper()
	testenv.Missing(tb, "%s is not installed: install %s", name, pkg)
}

// Build compiles a main package of the library's module, such as "cmd/corrid"
// or "examples/shop", into a temporary directory and returns the program's
// path. The program has the race detector if the test has.
func Build(tb testing.TB, pkg string) string {
	tb.Helper()
	root := goTool(tb, "", "list", "-m", "-f", "{{.Dir}}", "github.com/corrid/corrid")
	program := filepath.Join(tb.TempDir(), filepath.Base(pkg))
	args := []string{"build", "-buildvcs=false", "-o", program, RaceFlag()}
	goTool(tb, root, append(args, "./"+pkg)...)
	return program
}

// RaceFlag returns the go command's flag that builds a program with the race
// detector if the test has it, and without if not.
func RaceFlag() string {
	info, ok := debug.ReadBuildInfo()
	return "-race=" + strconv.FormatBool(ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
}

func goTool(tb testing.TB, dir string, args ...string) string {
	tb.Helper()
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%v: %v\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}
