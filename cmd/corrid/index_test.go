package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestIndexCommand(t *testing.T) {
	logs := t.TempDir()
	t.Setenv("CORRID_INDEX_DIR", filepath.Join(t.TempDir(), "new"))
	var text strings.Builder
	for n := range 40_000 {
		fmt.Fprintf(&text, `{"time":"2026-03-%02dT12:00:00Z","msg":"paid","correlation_id":"order-%06d"}`+"\n", 1+n/39_000, n)
	}
	path := filepath.Join(logs, "app.log")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	check := func(args string, code int, output string) {
		t.Helper()
		fields := strings.Fields(args)
		if last := len(fields) - 1; fields[last] == "LOGS" {
			fields[last] = logs
		}
		if stdout, stderr, got := runOn(t, "", fields...); got != code || !regexp.MustCompile(output).MatchString(stdout+stderr) {
			t.Errorf("%s: exit code %d, and\n%s%s", args, got, stdout, stderr)
		}
	}
	check("index", 2, `needs a file`)
	check("index -", 2, `a pipe`)
	check("index --status LOGS", 2, `takes no PATH`)
	check("index --status", 0, `^corrid: 0 files`)
	check("index missing LOGS", 2, `indexed 3.1 MB of new text in 1 file; failed: missing`)
	check("index --prune LOGS", 0, `1 file unchanged; dropped 0`)
	check("index --status", 0, `current +3.1 MB .*app.log`)
	check("grep order-020000 LOGS", 0, `app.log:20001\n.*1 record in 1 file \(3.1 MB\); the index skipped 2.0 MB \(65%\)`)
	check("grep order-999999 LOGS", 1, `\(100%\)`)
	check("grep --full-scan order-020000 LOGS", 0, `\(3.1 MB\)\n$`)
	check("grep --substring 02000 LOGS", 0, `11 records in 1 file \(3.1 MB\); linked`)
	check("list -n1 --since 2026-03-02 --full-scan LOGS", 0, `1000 of 40000 requests`)

	t.Setenv("CORRID_INDEX_DIR", filepath.Join(path, "under-a-file"))
	check("index LOGS", 2, `cannot write the index in .*CORRID_INDEX_DIR`)
	check("grep order-020000 LOGS", 0, `app.log:20001`)
}
