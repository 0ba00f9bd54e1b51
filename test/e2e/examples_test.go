package e2e_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/corrid/corrid/internal/testenv"
	"github.com/corrid/corrid/test/servers"
)

const exampleDir = "../../examples"

// exampleOutputs holds each example's lines, as exampleLines spells them.
var exampleOutputs = map[string]string{
	"nethttp": `
		level=INFO msg="request served" hop_kind=server operation="GET /" status=200 correlation_id=ID1
		level=INFO msg="request served" hop_kind=server operation="GET /" status=200 correlation_id=ID1
		level=INFO msg="call made" hop_kind=client operation="GET /" status=200 correlation_id=ID1
		level=INFO msg="front called" correlation_id=ID1
		level=INFO msg="back called" correlation_id=ID1
		response has Correlation-Id: ID1`,
	"gin": `
		level=INFO msg="request served" hop_kind=server operation="POST /signup" status=201 correlation_id=ID1
		level=INFO msg="signed up" correlation_id=ID1
		level=INFO msg="welcome mail sent" correlation_id=ID1
		response has Correlation-Id: ID1`,
	"echo": `
		level=INFO msg="request served" hop_kind=server operation="GET /users/:name" status=404 error="code=404, message=Not Found" correlation_id=ticket-42
		level=WARN msg="no such user" name=nobody correlation_id=ticket-42
		404 Not Found has Correlation-Id: ticket-42`,
	"grpc": `
		level=INFO msg="request served" hop_kind=server operation=/grpc.health.v1.Health/Check grpc_status=OK correlation_id=ID1
		level=INFO msg="request served" hop_kind=server operation=/grpc.health.v1.Health/Watch grpc_status=OK stream=true correlation_id=ID1
		level=INFO msg="call made" hop_kind=client operation=/grpc.health.v1.Health/Check grpc_status=OK correlation_id=ID1
		level=INFO msg="call made" hop_kind=client operation=/grpc.health.v1.Health/Watch grpc_status=OK stream=true correlation_id=ID1
		level=INFO msg=calling correlation_id=ID1
		level=INFO msg="unary call" correlation_id=ID1
		trailer has correlation-id: [ID1]
		level=INFO msg="streaming call" correlation_id=ID1`,
	"franz-go": `
		level=INFO msg="message published" hop_kind=producer operation=orders correlation_id=ID1
		level=INFO msg="message published" hop_kind=producer operation=orders correlation_id=ID2
		level=INFO msg="message handled" hop_kind=consumer operation=orders correlation_id=ID1
		level=INFO msg="message handled" hop_kind=consumer operation=orders correlation_id=ID2
		level=INFO msg=consumed item=kettle correlation_id=ID1
		level=INFO msg=consumed item=teapot correlation_id=ID2`,
	"kafka-go": `
		level=INFO msg="message published" hop_kind=producer operation=orders correlation_id=ID1
		level=INFO msg="message handled" hop_kind=consumer operation=orders correlation_id=ID1
		level=INFO msg=consumed item=kettle correlation_id=ID1`,
	"sarama": `
		level=INFO msg="message handled" hop_kind=consumer operation=orders correlation_id=ID1
		level=INFO msg=produced correlation_id=ID1
		level=INFO msg=consumed item=kettle correlation_id=ID1`,
	"amqp": `
		level=INFO msg="message handled" hop_kind=consumer operation=orders correlation_id=ID1
		level=INFO msg=published correlation_id=ID1
		level=INFO msg=consumed item=kettle correlation_id=ID1`,
	"slog": `
		{"level":"INFO","msg":"started","correlation_id":"ID1","scope":"checkout","order":"A-1"}
		{"level":"INFO","msg":"charged","card":{"cents":1950},"correlation_id":"ID1","scope":"checkout/payment","order":"A-1"}
		{"level":"INFO","msg":"finished","correlation_id":"ID1","scope":"checkout","order":"A-1"}`,
	"zap": `
		{"level":"info","msg":"started","correlation_id":"ID1","scope":"checkout","order":"A-1"}
		{"level":"info","msg":"charged","correlation_id":"ID1","scope":"checkout/payment","order":"A-1","cents":1950}
		{"level":"info","msg":"finished","correlation_id":"ID1","scope":"checkout","order":"A-1"}`,
	"zerolog": `
		{"level":"info","correlation_id":"ID1","scope":"checkout","order":"A-1","message":"started"}
		{"level":"info","cents":1950,"correlation_id":"ID1","scope":"checkout/payment","order":"A-1","message":"charged"}
		{"level":"info","correlation_id":"ID1","scope":"checkout","order":"A-1","message":"finished"}`,
	"otel": `
		level=INFO msg=sent correlation_id=ID1 trace_id=HEX1
		level=INFO msg=received correlation_id=ID1 trace_id=HEX1
		span send trace_id=HEX1 correlation_id=ID1
		span receive trace_id=HEX1 correlation_id=ID1`,
	"watcher": `
		level=INFO msg="job done" hop_kind=job operation=import correlation_id=batch/2041
		level=INFO msg="job done" hop_kind=job operation=import correlation_id=ID1
		level=INFO msg=imported file="prices.cid=batch~2F2041.csv" correlation_id=batch/2041
		level=INFO msg=imported file=stock.csv correlation_id=ID1`,
	"cron": `
		level=INFO msg="job done" hop_kind=job operation=backup correlation_id=ID1
		level=INFO msg="job done" hop_kind=job operation=backup correlation_id=ID2
		level=INFO msg="run started" correlation_id=ID1
		level=INFO msg="child ran" task=backup correlation_id=ID1
		level=INFO msg="run started" correlation_id=ID2
		level=INFO msg="child ran" task=backup correlation_id=ID2`,
	"outbox": `
		level=INFO msg="message published" hop_kind=producer operation=orders correlation_id=ID1
		level=INFO msg="message published" hop_kind=producer operation=orders correlation_id=ID2
		level=INFO msg="job done" hop_kind=job operation=relay correlation_id=ID3
		level=INFO msg=stored order=A-1 correlation_id=ID1
		level=INFO msg=stored order=A-2 correlation_id=ID2
		level=INFO msg=relayed correlation_ids="[ID1 ID2]" correlation_id=ID3
		level=INFO msg=consumed order=A-1 correlation_id=ID1
		level=INFO msg=consumed order=A-2 correlation_id=ID2`,
}

var (
	exampleTime = regexp.MustCompile(`time=\S+ |"(time|ts|hop_id)":[^,]+,| (hop_id|causation_id|duration_ms|peer|response_bytes)=\S+`)
	exampleULID = regexp.MustCompile(`\b[0-9A-Z]{26}\b`)
)

// exampleLines sorts the lines of text and drops what differs in each run. The first ULID
// becomes ID1, or HEX1 where its bits are in hex, the second ID2, and so on.
func exampleLines(text string) []string {
	text = exampleTime.ReplaceAllString(strings.TrimSpace(text), "")
	for n := 1; exampleULID.MatchString(text); n++ {
		id := exampleULID.FindString(text)
		text = strings.NewReplacer(
			id, fmt.Sprint("ID", n),
			fmt.Sprintf("%x", ulid.MustParse(id).Bytes()), fmt.Sprint("HEX", n)).Replace(text)
	}
	return slices.Sorted(strings.SplitSeq(strings.ReplaceAll(text, "\t", ""), "\n"))
}

// exampleNames lists the examples other than the shop and the recipes, which have their own tests.
func exampleNames(t *testing.T) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(exampleDir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != "shop" && entry.Name() != "recipes" {
			names = append(names, entry.Name())
		}
	}
	if len(names) != len(exampleOutputs) {
		t.Fatalf("found the examples %v, but there are %d expected outputs", names, len(exampleOutputs))
	}
	return names
}

// exampleRun runs a program in dir, and returns its standard output and error.
func exampleRun(t *testing.T, dir string, argv ...string) (stdout, stderr string, err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var problems strings.Builder
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = dir, &problems
	out, err := cmd.Output()
	return string(out), problems.String(), err
}

// exampleOutput is exampleRun for a program that must succeed.
func exampleOutput(t *testing.T, dir string, argv ...string) string {
	t.Helper()
	stdout, stderr, err := exampleRun(t, dir, argv...)
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", argv, err, stdout, stderr)
	}
	return stdout
}

func TestExamplesRun(t *testing.T) {
	testenv.NotQuick(t)
	bin, names := t.TempDir(), exampleNames(t)
	build := []string{"go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", bin}
	for _, name := range names {
		build = append(build, "./"+name)
	}
	exampleOutput(t, exampleDir, build...)

	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			argv := []string{filepath.Join(bin, name)}
			if name == "amqp" {
				argv = append(argv, servers.RabbitMQ(t).URL)
			}
			got, want := exampleLines(exampleOutput(t, bin, argv...)), exampleLines(exampleOutputs[name])
			if !slices.Equal(got, want) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}

func TestExamplesAreListedAndCopyable(t *testing.T) {
	readme, err := os.ReadFile(filepath.Join(exampleDir, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	imports := []string{"go", "list", "-f", `{{.Dir}} imports {{.Imports}}`}
	for _, name := range exampleNames(t) {
		if !strings.Contains(string(readme), fmt.Sprintf("| [%s](%[1]s) |", name)) {
			t.Errorf("README.md has no row for %s", name)
		}
		imports = append(imports, "./"+name)
	}
	for line := range strings.Lines(exampleOutput(t, exampleDir, imports...)) {
		if strings.Contains(line, "corrid/internal/") {
			t.Errorf("no other module could build this: %s", line)
		}
	}
}
