package main

import (
	"io"
	"strings"
	"testing"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// onTerminal returns what corrid shows on a terminal of 60 columns.
func onTerminal(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	t.Setenv("NO_COLOR", "1")
	terminal, screen := openTerminal(t)
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(terminal)
	root.SetErr(io.Discard)
	go func() {
		defer terminal.Close()
		execute(t.Context(), root)
	}()
	shown, _ := io.ReadAll(screen) // ends with an error when the terminal closes
	return strings.ReplaceAll(string(shown), "\r\n", "\n")
}

func TestListOnATerminal(t *testing.T) {
	wantText(t, onTerminal(t, incident, "list", "--failed", "-n2"), `
START          TOOK  RESULT      SERVICES         ID
14:01:00.000  100ms  502 failed  billing,gateway  c-2
  ↳ POST /charges  billing: card 4242 declined
14:02:00.000  300ms  502 failed  stdin            c-3
  ↳ POST /charges  stdin: card 17 declined

············█···········█···········█
14:00:00                     14:03:05
Sun 2026-03-01 UTC; a bar is 5s, and the tallest has 1
request

In no request: errors and crashes with no ID
      1  billing: pool 3 exhausted
`)
}

func TestNoLoggedTextActsOnTheTerminalOrOverrunsIt(t *testing.T) {
	const text = `"\u001b]0;title\u0007\u001b[2J\r\u009b\u202e 注文注文注文注文 and so on, and so on, and so on, and so on, and so on"`
	log := strings.NewReplacer(":T", ":"+text).Replace(`{"time":1772366400,"level":"error","msg":T,"service":T,"operation":T,"correlation_id":"0b9a7c1e-51d2-4c3e-9f00-0123456789ab"}
{"time":"1970-01-02T00:00:00Z","level":"info","msg":T,"correlation_id":"a\u202eb"}
{"level":"warn","msg":T,"service":T,"hop_kind":"client","caller":T}
{"level":"warn","msg":T,"service":T}`)
	for _, args := range []string{"list", "list --by error", "list --by service", "list --by operation", "audit --min 99"} {
		screen := onTerminal(t, log, strings.Fields(args)...)
		if !strings.Contains(screen, "0b9a7c1e-51d2-4c3e-9f00-0123456789ab") && args != "audit --min 99" {
			t.Errorf("%s cuts the ID:\n%s", args, screen)
		}
		for line := range strings.SplitSeq(screen, "\n") {
			if runewidth.StringWidth(line) > 60 && !strings.HasSuffix(line, "89ab") ||
				strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
				t.Errorf("%s shows %q", args, line)
			}
		}
	}
}
