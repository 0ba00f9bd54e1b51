//go:build !(amd64 || arm64) || purego

package match

func (f *filter) next(buf []byte, from, to int) int { return f.nextPortable(buf, from, to) }
