package correlation_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// A service that uses only net/http and slog must not compile in a framework,
// a client library or the OpenTelemetry SDK.
func TestTheCorePackagesStayLight(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}",
		".", "../httpmw", "../logctx", "../kafka", "../idgen")
	out, err := list.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("%v: %v", list, err)
	}
	allowed := regexp.MustCompile(`^(github\.com/(corrid/corrid|google/uuid|oklog/ulid|matoous/go-nanoid|cespare/xxhash)` +
		`|go\.opentelemetry\.io/otel/(trace|baggage|attribute|codes|internal|semconv))(/|$)`)
	for path := range strings.FieldsSeq(string(out)) {
		if !allowed.MatchString(path) {
			t.Errorf("the core packages depend on %s", path)
		}
	}
}
