package main

import (
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// openTerminal returns a pseudo-terminal of 60 columns, and what reads its screen.
func openTerminal(t *testing.T) (terminal, screen *os.File) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	t.Cleanup(func() { screen.Close() })
	check(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	n, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	check(err)
	terminal, err = os.OpenFile("/dev/pts/"+strconv.Itoa(n), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	check(unix.IoctlSetWinsize(int(terminal.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 60}))
	return terminal, screen
}

func TestGrepOnATerminalShowsProgressAndColourUnlessToldNotTo(t *testing.T) {
	t.Setenv("TERM", "xterm")
	for noColor, wantColour := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColor)
		terminal, screen := openTerminal(t)
		stdin, log := io.Pipe()
		root := newRootCommand()
		root.SetArgs([]string{"grep", "order-12"})
		root.SetIn(stdin)
		root.SetOut(terminal)
		root.SetErr(terminal)
		go func() {
			defer terminal.Close()
			execute(t.Context(), root)
		}()

		// The search goes on until progress has shown.
		progress := make([]byte, len("\rsearching:"))
		if _, err := io.ReadFull(screen, progress); err != nil || string(progress) != "\rsearching:" {
			t.Fatalf("the screen starts with %q, %v", progress, err)
		}
		_, _ = io.WriteString(log, grepInput)
		log.Close()
		shown, _ := io.ReadAll(screen) // ends with an error when the terminal closes
		if strings.Contains(string(shown), "\x1b[") != wantColour || !strings.Contains(string(shown), "Sun 2026-03-01 UTC") {
			t.Errorf("with NO_COLOR=%q the screen is %q", noColor, shown)
		}
	}
}
