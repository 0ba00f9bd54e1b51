//go:build !purego

package match

import "golang.org/x/sys/cpu"

const vectorLen = 32

// next is [filter.nextPortable], using AVX2 where the processor has it.
func (f *filter) next(buf []byte, from, to int) int {
	// Testing a vector of places reads to the end of the last one's fingerprint.
	places := (min(to, len(buf)-fingerprintLen+1) - from) / vectorLen * vectorLen
	if cpu.X86.HasAVX2 && places > 0 {
		if at := nextAVX2(&f.accept, &buf[from], places); at < places {
			return from + at
		}
		from += places
	}
	return f.nextPortable(buf, from, to)
}

// nextAVX2 returns the first of the places from text on at which a fingerprint
// may start, or else places, which is a positive multiple of vectorLen.
//
//go:noescape
func nextAVX2(accept *[fingerprintLen][16]byte, text *byte, places int) int
