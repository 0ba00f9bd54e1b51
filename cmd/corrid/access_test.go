package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// savings are the ways in which people and their editors change a log.
var savings = map[string]func(text string) string{
	"as logged":      func(text string) string { return text },
	"a BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	"blank lines":    func(text string) string { return "\n" + strings.ReplaceAll(text, "\n", "\n\n") },
	"a title":        func(text string) string { return "Logs of the shop, from Ann\n\n" + strings.TrimSpace(text) },
}

func TestListJudgesOtherProgramsLogs(t *testing.T) { checkCases(t, "testdata/access") }

func TestListGivesEachVerdict(t *testing.T) { checkCases(t, "testdata/verdicts") }

// checkCases lists each folder in dir, and wants the rows that cases.json gives.
func checkCases(t *testing.T, dir string) {
	data, err := os.ReadFile(filepath.Join(dir, "cases.json"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name     string
		Requests []map[string]any
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range cases {
		for saving, save := range savings {
			stdout, stderr, code := runOn(t, "", "list", "--json", savedCopy(t, filepath.Join(dir, c.Name), save))
			rows := strings.Split(strings.TrimSpace(stdout), "\n")
			if code != 0 || len(rows) != len(c.Requests) {
				t.Errorf("%s, with %s: exit code %d and\n%s%s", c.Name, saving, code, stdout, stderr)
				continue
			}
			for i, want := range c.Requests {
				var got map[string]any
				if err := json.Unmarshal([]byte(rows[i]), &got); err != nil {
					t.Fatal(err)
				}
				for key, value := range want {
					if !agrees(got[key], value, key) {
						t.Errorf("%s, with %s: request %d has %s %v, want %v", c.Name, saving, i+1, key, got[key], value)
					}
				}
			}
		}
	}
}

// savedCopy returns a directory with the files in dir, each changed by save.
func savedCopy(t *testing.T, dir string, save func(string) string) string {
	t.Helper()
	copied := t.TempDir()
	paths, _ := filepath.Glob(filepath.Join(dir, "*")) // the pattern is well formed
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(filepath.Join(copied, filepath.Base(path)), []byte(save(string(text))), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return copied
}

func agrees(got, want any, key string) bool {
	if text, ok := got.(string); ok {
		part, ok := want.(string)
		return ok && strings.Contains(text, part)
	}
	if took, ok := got.(float64); ok && key == "duration_ms" {
		about, ok := want.(float64)
		return ok && math.Abs(took-about) <= 1
	}
	return got == want
}
