package main

import (
	"context"
	"io"
	"regexp"
	"strings"
	"testing"
)

const grepInput = `2026-03-01 12:00:01 INFO before
2026-03-01 12:00:02 INFO paid order-12 hop_id=a trace_id=t-1
2026-03-01 12:00:03 INFO paid order-123
02/03/2026 12:00:04 INFO traced t-1 01563e3a-b5d3-d676-4c61-efb99302bd5b
`

// runOnLog runs corrid with grepInput as its standard input.
func runOnLog(t *testing.T, args string) (stdout, stderr string, code int) {
	t.Helper()
	return runOn(t, grepInput, strings.Split(args, " ")...)
}

func runOn(t *testing.T, stdin string, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errOut strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&errOut)
	code = execute(t.Context(), root)
	return out.String(), errOut.String(), code
}

func TestGrepFlags(t *testing.T) {
	for _, c := range []struct {
		args           string
		code           int
		stdout, stderr string // patterns
	}{
		{"order-12", 0, `^2026-03-01T12:00:02.000Z +stdin INFO paid order-12 .* -:2\n$`, `^corrid: 1 record in 1 file .*UTC.*1 near match.*t-1.*\n$`},
		{"order-99", 1, `^$`, `^corrid: 0 records`},
		{"order-12 - no\x1bfile", 2, `-:2\n$`, `failed: no\\x1bfile: `},
		{"--raw order-12", 0, `^2026-03-01 12:00:02 INFO paid order-12 .*1\n$`, ``},
		{"--json --tz Asia/Tokyo order-12", 0, `^\{"time":"2026-03-01T03:00:02Z","source":"-","line":2,`, `Asia/Tokyo`},
		{"--json --date-order dmy traced", 0, `2026-03-02T`, ``},
		{"--tree order-12", 0, `\nstdin a .*█`, ``},
		{"--color always order-12", 0, "\x1b\\[", ``},
		{"--substring order-12", 0, `^.*:2\n.*:3\n$`, ``},
		{"--linked order-12", 0, `^.*:2\n.*:4\n$`, `also searched for trace_id t-1`},
		{"-C1 order-12", 0, `^.*--1\n.*:2\n.*--3\n$`, `1 record in`},
		{"-C1 -B0 order-12", 0, `^.*:2\n.*--3\n$`, ``},
		{"-B1 order-12", 0, `^.*--1\n.*:2\n$`, ``},
		{"--since 2026-03-01T12:00:03Z paid", 0, `^.*:3\n$`, `1 record left out`},
		{"--until 2026-03-01 --tz UTC paid", 1, `^$`, `2 records left out`},
		{"--until 2026-03-01 paid", 2, `^$`, `name no zone.*--tz`},
		{"--follow order-12", 0, `^.*:2\n$`, `1 record in`},
		{"00-01563e3ab5d3d6764c61efb99302bd5b-00f067aa0ba902b7-01", 0, `^.*:4\n$`, ``},
		{"--exact 01ARZ3NDEKTSV4RRFFQ69G5FAV", 1, `^$`, ``},
		{"-e order-12 -e order-123 -", 0, `^.*:2\n.*:3\n$`, `2 records`},
		{"--max 1 paid", 0, `^.*:2\n$`, `2 records in .*1 record not shown`},
		{"--max 1 --follow paid", 0, `^.*:2\n$`, `1 record not shown`},
		{"--level warning paid", 0, `^$`, `2 records not shown`},
		{"--hide hop_id,traceId order-12", 0, `INFO paid order-12  -:2\n$`, ``},
		{"--tz Asia/Tokyo --show-tz +01:00 order-12", 0, `^2026-03-01T04:00:02.000\+01:00 `, ``},
		{"--show-tz +01:00 --since 2026-03-01T13:00:03 paid", 0, `^.*:3\n$`, ``},
		{"--markdown order-12 - missing", 2, "^### Request `t-1`(?s:.*)Incomplete.*missing", ``},
		{"--html order-12 - missing", 2, `^<!doctype html>(?s:.*)Incomplete.*missing`, ``},
		{"--html order-99", 1, `^$`, ``},
		{"--help", 0, `(?s)Exit codes.*Examples:.*corrid grep --tree.*--opensearch URL`, `^$`},
	} {
		stdout, stderr, code := runOnLog(t, "grep "+c.args)
		if code != c.code || !regexp.MustCompile(c.stdout).MatchString(stdout) || !regexp.MustCompile(c.stderr).MatchString(stderr) {
			t.Errorf("grep %q: exit code %d, want %d\nstdout: %s\nstderr: %s", c.args, code, c.code, stdout, stderr)
		}
	}
}

func TestEveryViewSaysThatARecordIsCut(t *testing.T) {
	log := "2026-03-01T12:00:00Z ERROR failed order-12\n" + strings.Repeat("more\n", 300)
	for flag, want := range map[string]string{"--level=info": "cut after line 201", "--tree": "cut after line 201", "--json": `"cut":true`, "--raw": "more"} {
		stdout, stderr, _ := runOn(t, log, "grep", flag, "order-12")
		if !strings.Contains(stdout, want) || !strings.HasSuffix(stderr, "1 record cut at the limit on lines\n") {
			t.Errorf("%s: %s%s", flag, stdout, stderr)
		}
	}
}

func TestGrepRefusesBadArgumentsAndSaysWhy(t *testing.T) {
	const remote = "--opensearch http://127.0.0.1:1 "
	for args, want := range map[string]string{
		"":                           "the ID is empty",
		"--raw":                      "needs the ID",
		"--nope x":                   "see corrid grep --help",
		"--json --tree x":            "choose one",
		"--html --markdown x":        "choose one",
		"--follow --html x":          "--html needs all the records",
		"--level loud x":             "warn, error or fatal",
		"--max 0 x":                  "such as --max 100",
		"--raw --hide a x":           "cannot be used with --hide",
		"--show-tz Mars x":           `--show-tz: "Mars" is not a zone`,
		"--since 25:00 x":            "such as",
		"--id-pattern ( x":           "takes a pattern such as",
		"-A-1 x":                     "0 or more",
		"--follow --tree x":          "cannot be used with --follow",
		"--follow --linked x":        "cannot be used with --follow",
		"--tz Mars x":                `--tz: "Mars" is not a zone`,
		"--since soon x":             `--since: "soon" is not a time`,
		"--since 1h --until 2h x":    "--until is before --since",
		"--date-order ymd x":         "dmy or mdy",
		"--color blue x":             "auto, always or never",
		"--index a x":                "need --opensearch",
		"--time-field a x":           "need --opensearch",
		"--opensearch a --index a x": "must look like",
		remote + "x":                 "needs --index",
		remote + "--index a x a.log": "not both",
		remote + "--index a -f x":    "--follow works on files",
		remote + "--index a -C1 x":   "no neighbours",
	} {
		if stdout, stderr, code := runOnLog(t, "grep "+args); code != 2 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("grep %q: exit code %d and %q, want 2 and %q", args, code, stderr, want)
		}
	}
}

func TestVersionAndCompletion(t *testing.T) {
	for args, want := range map[string]string{
		"--version":                "corrid version " + buildVersion(),
		"completion bash":          "__start_corrid",
		"completion zsh":           "#compdef corrid",
		"__complete grep --fol":    "--follow",
		"__complete grep --color ": "always",
		"__complete grep ":         ":4\n", // an ID is no file
		"__complete grep x ":       ":0\n",
	} {
		if stdout, _, code := runOnLog(t, args); code != 0 || !strings.Contains(stdout, want) {
			t.Errorf("%q: exit code %d and %q, want %q", args, code, stdout, want)
		}
	}
}

// stalled is a pipe that nobody reads. Its first write calls the function.
type stalled struct {
	onWrite func()
	release <-chan struct{}
}

func (s stalled) Write([]byte) (int, error) {
	s.onWrite()
	<-s.release
	return 0, io.ErrClosedPipe
}

func TestAnInterruptEndsPrintingThatIsHeldUp(t *testing.T) {
	for _, args := range [][]string{{"grep", "paid"}, {"grep", "--follow", "paid"}} {
		ctx, interrupt := context.WithCancel(t.Context())
		var stderr strings.Builder
		root := newRootCommand()
		root.SetArgs(args)
		root.SetIn(strings.NewReader(grepInput))
		root.SetOut(stalled{interrupt, t.Context().Done()})
		root.SetErr(&stderr)
		if code := execute(ctx, root); code != 2 || !strings.Contains(stderr.String(), "interrupted before everything was printed") {
			t.Errorf("%v: exit code %d and %q", args, code, &stderr)
		}
	}
}
