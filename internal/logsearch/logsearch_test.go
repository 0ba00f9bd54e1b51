package logsearch_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/corrid/corrid/internal/logsearch"
)

func TestPrintMergesFilesByTime(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"a.log": `{"ts":1772366402.5,"msg":"second","id":"order-12"}` + "\n" + `{"msg":"other","id":"order-123"}`,
		"b.log": "time=2026-03-01T12:00:01Z msg=first id=order-12\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := logsearch.Print(t.Context(), &out, logsearch.Timeline, "order-12", dir); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`first.*\n.*second.*\n$`).MatchString(out.String()) {
		t.Errorf("got:\n%s", &out)
	}
}
