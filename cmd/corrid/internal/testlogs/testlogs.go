// Package testlogs makes log files and archives for tests.
package testlogs

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Dir writes files, given as a name and then its content, into a new directory.
func Dir(t testing.TB, namesAndTexts ...string) string {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(namesAndTexts, 2) {
		Append(t, filepath.Join(dir, file[0]), file[1])
	}
	return dir
}

// Append adds text to a file, which it makes if need be.
func Append(t testing.TB, path, text string) {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	Must(t, err)
	write(t, file, text)
	Must(t, file.Close())
}

func write(t testing.TB, w io.Writer, text string) {
	t.Helper()
	_, err := io.WriteString(w, text)
	Must(t, err)
}

// Gzip compresses text.
func Gzip(t testing.TB, text string) string {
	t.Helper()
	var out strings.Builder
	w := gzip.NewWriter(&out)
	write(t, w, text)
	Must(t, w.Close())
	return out.String()
}

// Tar makes an archive of members, given as for [Dir].
func Tar(t testing.TB, namesAndTexts ...string) string {
	t.Helper()
	var out strings.Builder
	w := tar.NewWriter(&out)
	for member := range slices.Chunk(namesAndTexts, 2) {
		Must(t, w.WriteHeader(&tar.Header{Name: member[0], Size: int64(len(member[1]))}))
		write(t, w, member[1])
	}
	Must(t, w.Close())
	return out.String()
}

// Zip is [Tar] for a zip. A member that is named "encrypted" is marked as such.
func Zip(t testing.TB, namesAndTexts ...string) string {
	t.Helper()
	var out strings.Builder
	w := zip.NewWriter(&out)
	for member := range slices.Chunk(namesAndTexts, 2) {
		header := &zip.FileHeader{Name: member[0], Method: zip.Deflate}
		if header.Name == "encrypted" {
			header.Flags = 1
		}
		data, err := w.CreateHeader(header)
		Must(t, err)
		write(t, data, member[1])
	}
	Must(t, w.Close())
	return out.String()
}
