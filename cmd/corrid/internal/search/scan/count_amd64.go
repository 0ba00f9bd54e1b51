//go:build !purego

package scan

import "golang.org/x/sys/cpu"

// count is [countPortable] in one pass, where the processor has AVX2.
func count(text []byte) (newlines int, hasZero bool) {
	const step = 64
	if length := len(text) / step * step; cpu.X86.HasAVX2 && length > 0 {
		newlines, hasZero = countAVX2(&text[0], length)
		text = text[length:]
	}
	more, restHasZero := countPortable(text)
	return newlines + more, hasZero || restHasZero
}

// countAVX2 needs a length that is a positive multiple of 64.
//
//go:noescape
func countAVX2(text *byte, length int) (newlines int, hasZero bool)
