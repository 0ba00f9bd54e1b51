package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/request"
	"github.com/corrid/corrid/cmd/corrid/internal/testlogs"
)

func TestListJudgesWholeLogs(t *testing.T) {
	file, err := os.ReadFile("testdata/programs.txt")
	testlogs.Must(t, err)
	text := strings.ReplaceAll(string(file), "\r", "")
	for short, long := range map[string]string{
		`\$(\d)`: "3f2a1386-6d84-429d-98bd-c5aee93b5c0$1", `\$T(\d)`: "4bf92f3577b34da6a3ce929d0e0e473$1", `@(\d\d)`: "2026-03-01T12:00:$1",
	} {
		text = regexp.MustCompile(short).ReplaceAllString(text, long)
	}
	for _, block := range strings.Split(text, "\n== ")[1:] {
		name, lines, _ := strings.Cut(block+"\n", "\n")
		t.Run(name, func(t *testing.T) {
			wants, dir := writeServices(t, lines)
			logs := files.New([]string{dir}, nil)
			defer logs.Close()
			list, err := request.Requests(t.Context(), logs, record.Options{}, request.Filter{}, "")
			testlogs.Must(t, err)
			slices.SortFunc(list.Requests, func(a, b *request.Request) int { return strings.Compare(a.ID, b.ID) })
			if len(list.Requests) != len(wants) {
				t.Errorf("got %d requests, want %d", len(list.Requests), len(wants))
			}
			for i, q := range list.Requests[:min(len(wants), len(list.Requests))] {
				took := "-"
				if q.Timed {
					took = q.Took.Round(time.Microsecond).String()
				}
				got, cause := fmt.Sprint(cmp.Or(q.Outcome(), "unknown"), " ", cmp.Or(q.Status, "-"), " ", took), q.CauseIn+": "+q.Cause
				want := strings.SplitN(wants[i]+" ", " ", 4)
				service, reason, named := strings.Cut(strings.TrimSpace(want[3]), ": ")
				if got != strings.Join(want[:3], " ") || !strings.Contains(cause, strings.TrimSpace(want[3])) && (!named || q.CauseIn != service || !strings.Contains(q.Cause, reason)) {
					t.Errorf("got %s %s\nwant %s", got, cause, wants[i])
				}
			}
		})
	}
}

// writeServices writes a case's logs to a directory, and returns what it expects.
func writeServices(t *testing.T, lines string) (wants []string, dir string) {
	t.Helper()
	dir, logs, service := t.TempDir(), make(map[string]string), "app"
	for line := range strings.Lines(lines) {
		if want, ok := strings.CutPrefix(line, "? "); ok {
			wants = append(wants, strings.TrimSpace(want))
		} else if name, ok := strings.CutPrefix(line, "-- "); ok {
			service = strings.TrimSpace(name)
		} else {
			logs[service] += line
		}
	}
	for service, log := range logs {
		testlogs.Must(t, os.WriteFile(filepath.Join(dir, service+".log"), []byte(log), 0o600))
	}
	return wants, dir
}
