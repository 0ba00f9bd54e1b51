package source

import (
	"path/filepath"
	"regexp"
	"strings"
)

const rotationPart = `(?:[._-]+(?:\d[\dTZ:]*|old|bak|backup|gz|zst|bz2|xz|zip|tmp))*`

// rotationSuffix matches what rotation and compression add to a name, before or
// after its extension: app.log.1, app.log-20260301.gz, app__2026-03-01_00-00-00.log.
var rotationSuffix = regexp.MustCompile(rotationPart + `(?:\.[A-Za-z]+)?` + rotationPart + `$`)

// Stem returns what a file's name has in common with those of its rotations.
func Stem(path string) string {
	name := filepath.Base(path)
	if strings.HasPrefix(name, "@4") { // svlogd, multilog and s6-log
		return "current"
	}
	return name[:rotationSuffix.FindStringIndex(name)[0]]
}

// IsRotated reports whether a file's name has the number or date that rotation adds.
func IsRotated(path string) bool {
	return strings.ContainsAny(rotationSuffix.FindString(path), "0123456789")
}

// LabelOf returns [Stream.Label] for the file at path.
func LabelOf(path string) string {
	if path == Stdin {
		return "stdin"
	}
	return path
}
