//go:build purego || !amd64

package scan

func count(text []byte) (newlines int, hasZero bool) { return countPortable(text) }
