package correlation_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/corrid/corrid/"

func goList(t *testing.T, args ...string) []string {
	list := exec.Command("go", append([]string{"list"}, args...)...)
	out, err := list.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("%v: %v", list, err)
	}
	return strings.Fields(string(out))
}

// A service that uses only net/http and slog must not compile in a framework,
// a client library or the OpenTelemetry SDK.
func TestTheCorePackagesStayLight(t *testing.T) {
	allowed := regexp.MustCompile(`^(github\.com/(corrid/corrid|google/uuid|oklog/ulid|matoous/go-nanoid|cespare/xxhash)` +
		`|go\.opentelemetry\.io/otel/(trace|baggage|attribute|codes|internal|semconv))(/|$)`)
	for _, path := range goList(t, "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}",
		"..", ".", "../httpmw", "../logctx", "../kafka", "../idgen", "../correlationtest", "../sqlcomment") {
		if !allowed.MatchString(path) {
			t.Errorf("the core packages depend on %s", path)
		}
	}
}

// Adapters and loggers reach a context only through the public API, as an
// outsider's must. The internal packages that they share hold no state of a
// context's, so any other is refused here until someone has checked it.
func TestAdaptersUseOnlyThePublicCore(t *testing.T) {
	helpers := []string{"foreign", "framework", "headers", "httpcall", "httprule", "logattr", "logopt", "peernet", "w3c"}
	for _, path := range goList(t, "-f", `{{join .Imports " "}}`, "../httpmw", "../ginmw", "../echomw", "../grpcmw",
		"../kafka/...", "../amqp", "../logctx/...", "../otelbridge", "../internal/httpcall", "../internal/logopt") {
		if name, internal := strings.CutPrefix(path, module+"internal/"); internal && !slices.Contains(helpers, name) {
			t.Errorf("an adapter imports %s", path)
		}
	}
}
