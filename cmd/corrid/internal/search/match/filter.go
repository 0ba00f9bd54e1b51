package match

import (
	"encoding/binary"
	"slices"
)

const (
	// fingerprintLen is how many bytes of each needle a filter compares.
	fingerprintLen = 6
	// filterBuckets is how many buckets of needles fit in a filter: one for each
	// bit of a byte.
	filterBuckets = 8
	// A fingerprint holds a word of wordLen bytes at each of stride places.
	wordLen = 4
	stride  = fingerprintLen - wordLen + 1
	block   = 4 * stride
	// hashBits makes a table of words' hashes sparse, yet small enough for the cache.
	hashBits = 13
)

// A filter finds the places where one of its needles may be. It compares only
// the low four bits of each byte of a needle's fingerprint. Those bits index a
// 16-entry table, which a vector unit looks up 32 bytes at a time, and they are
// the same in both cases of a letter.
type filter struct {
	buckets [][]needle
	// accept[i][b&15] has bit n set if byte i of a fingerprint in bucket n may be b.
	accept [fingerprintLen][16]byte
	// reject[b&15] is the complement of accept, with accept[i] in byte i.
	reject [16]uint64
	// words has the hash of every word in a fingerprint, unless one is short.
	words *[1 << hashBits]bool
}

func hashWord(word []byte) uint32 {
	const lowBits, golden = 0x0f0f0f0f, 0x9e3779b1
	return binary.LittleEndian.Uint32(word) & lowBits * golden >> (32 - hashBits)
}

// fingerprintAt returns where the fingerprint starts. It is the needle's end,
// because IDs minted near in time share their start.
func (n needle) fingerprintAt() int { return max(0, len(n.text)-fingerprintLen) }

func newFilter(buckets [][]needle) *filter {
	f := &filter{buckets: buckets}
	for i := range fingerprintLen {
		for bits := range byte(16) {
			for n, bucket := range buckets {
				for _, needle := range bucket {
					fingerprint := needle.text[needle.fingerprintAt():]
					if i >= len(fingerprint) || fingerprint[i]&15 == bits {
						f.accept[i][bits] |= 1 << n
					}
				}
			}
			f.reject[bits] |= uint64(^f.accept[i][bits]) << (8 * i)
		}
	}
	words := new([1 << hashBits]bool)
	for _, needle := range slices.Concat(buckets...) {
		if len(needle.text) < fingerprintLen {
			return f
		}
		for i := range stride {
			words[hashWord(needle.text[needle.fingerprintAt()+i:])] = true
		}
	}
	f.words = words
	return f
}

// bucketsAt returns a bit for each bucket whose fingerprint text may start with.
func (f *filter) bucketsAt(text []byte) byte {
	set := byte(0xff)
	for i, b := range text[:min(len(text), fingerprintLen)] {
		set &= f.accept[i][b&15]
	}
	return set
}

// nextPortable returns the first index in [from, to) at which a fingerprint may
// start, or else to. It takes buf to be followed by zeros.
func (f *filter) nextPortable(buf []byte, from, to int) int {
	for f.words != nil && from+block <= to {
		from += skipBlocks(f.words, buf[from:to])
		end := min(from+block, to)
		if at := f.shiftOr(buf, from, end); at < end {
			return at
		}
		from = end
	}
	return f.shiftOr(buf, from, to)
}

// skipBlocks returns how many places at the start of text hold no fingerprint.
// One word rules out the stride places whose fingerprints would hold it.
func skipBlocks(words *[1 << hashBits]bool, text []byte) int {
	const first = stride - 1
	rest := text
	for len(rest) >= block+wordLen &&
		!words[hashWord(rest[first:])] && !words[hashWord(rest[first+stride:])] &&
		!words[hashWord(rest[first+2*stride:])] && !words[hashWord(rest[first+3*stride:])] {
		rest = rest[block:]
	}
	return len(text) - len(rest)
}

// shiftOr gives the same as nextPortable by reading every byte. Byte i of
// state has a bit clear for each needle whose fingerprint's first i+1 bytes are
// the last ones read.
func (f *filter) shiftOr(buf []byte, from, to int) int {
	const (
		lookahead = fingerprintLen - 1
		none      = uint64(0xff) << (8 * lookahead)
	)
	state := ^uint64(0)
	end := min(to+lookahead, len(buf))
	for i, b := range buf[from:end] {
		if state = state<<8 | f.reject[b&15]; state&none != none {
			return from + i - lookahead
		}
	}
	for i := end; i < to+lookahead; i++ {
		if state = state<<8 | f.reject[0]; state&none != none {
			return i - lookahead
		}
	}
	return to
}
