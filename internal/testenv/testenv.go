// Package testenv decides what a test does when the machine lacks something
// that it needs: a program, or the reference data.
package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// NotQuick skips a test under -short, which is how make quick runs. Call it in a
// test that is slow, or that needs anything outside the repository.
func NotQuick(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("not one of the quick tests")
	}
}

// Missing ends a test that cannot run on this machine, giving the reason. It
// skips the test, or fails it when CI=true, so that CI never passes by skipping.
func Missing(tb testing.TB, format string, args ...any) {
	tb.Helper()
	NotQuick(tb)
	reason := fmt.Sprintf(format, args...)
	if os.Getenv("CI") == "true" {
		tb.Fatalf("%s; with CI=true this fails instead of skipping", reason)
	}
	tb.Skip(reason)
}

// Data returns the path of a file or folder in the reference data: the folder
// named by CORRID_TESTDATA, which holds logs/ and id-vectors.json. Without that
// variable the data is [Missing]; a path that does not exist fails the test.
func Data(tb testing.TB, elem ...string) string {
	tb.Helper()
	NotQuick(tb)
	dir := os.Getenv("CORRID_TESTDATA")
	if dir == "" {
		Missing(tb, "no reference data: set CORRID_TESTDATA to the folder that holds logs/ and id-vectors.json")
	}
	if !filepath.IsAbs(dir) {
		tb.Fatalf("CORRID_TESTDATA=%s must be an absolute path, since each package's tests run in its own folder", dir)
	}
	path := filepath.Join(dir, filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("CORRID_TESTDATA: %v", err)
	}
	return path
}
