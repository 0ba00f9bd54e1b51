//go:build unix

package search

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAPipeIsReadOnlyWhenItIsNamed(t *testing.T) {
	dir := logs(t, "a.log", entry(1, ""))
	pipe := filepath.Join(dir, "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	records, report := run(t, Query{}, dir)
	wantPlaces(t, records, "a.log:1")
	wantSummary(t, report, "1 special file skipped: "+pipe)

	written := make(chan error)
	go func() { written <- os.WriteFile(pipe, []byte(entry(2, "")), 0) }()
	records, _ = run(t, Query{}, dir, pipe)
	wantPlaces(t, records, "a.log:1 pipe:1")
	must(t, <-written)
}
