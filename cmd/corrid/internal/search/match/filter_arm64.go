//go:build !purego

package match

const vectorLen = 32

// next is [filter.nextPortable], using NEON, which every arm64 processor has.
func (f *filter) next(buf []byte, from, to int) int {
	// Testing a vector of places reads to the end of the last one's fingerprint.
	if places := (min(to, len(buf)-fingerprintLen+1) - from) / vectorLen * vectorLen; places > 0 {
		if at := nextNEON(&f.accept, &buf[from], places); at < places {
			return from + at
		}
		from += places
	}
	return f.nextPortable(buf, from, to)
}

// nextNEON returns the first of the places from text on at which a fingerprint
// may start, or else places, which is a positive multiple of vectorLen.
//
//go:noescape
func nextNEON(accept *[fingerprintLen][16]byte, text *byte, places int) int
