package match

const (
	// fingerprintLen is how many bytes of each needle a filter compares.
	fingerprintLen = 6
	// filterNeedles is how many needles fit in a filter: one for each bit of a byte.
	filterNeedles = 8
)

// A filter finds the places where one of its needles may be. It compares only
// the low four bits of each byte of a needle's fingerprint. Those bits index a
// 16-entry table, which a vector unit looks up 32 bytes at a time, and they are
// the same in both cases of a letter.
type filter struct {
	needles []needle
	// accept[i][b&15] has bit n set if byte i of needle n's fingerprint may be b.
	accept [fingerprintLen][16]byte
	// reject[b&15] is the complement of accept, with accept[i] in byte i.
	reject [16]uint64
}

// fingerprintAt returns where the fingerprint starts. It is the needle's end,
// because IDs minted near in time share their start.
func (n needle) fingerprintAt() int { return max(0, len(n.text)-fingerprintLen) }

func newFilter(needles []needle) *filter {
	f := &filter{needles: needles}
	for i := range fingerprintLen {
		for bits := range byte(16) {
			for n, needle := range needles {
				fingerprint := needle.text[needle.fingerprintAt():]
				if i >= len(fingerprint) || fingerprint[i]&15 == bits {
					f.accept[i][bits] |= 1 << n
				}
			}
			f.reject[bits] |= uint64(^f.accept[i][bits]) << (8 * i)
		}
	}
	return f
}

// nextPortable returns the first index in [from, to) at which a fingerprint may
// start, or else to. It takes buf to be followed by zeros.
//
// This is the shift-or algorithm: byte i of state has a bit clear for each
// needle whose fingerprint's first i+1 bytes are the last ones read.
func (f *filter) nextPortable(buf []byte, from, to int) int {
	const (
		lookahead = fingerprintLen - 1
		none      = uint64(0xff) << (8 * lookahead)
	)
	state := ^uint64(0)
	end := min(to+lookahead, len(buf))
	// The two spare bytes of state keep the two results before the last, so one
	// test passes three bytes. The loop after this finds which of them it was.
	for text := buf[:end]; from+2 < len(text); from += 3 {
		next := state<<24 | (f.reject[text[from]&15]<<16 | f.reject[text[from+1]&15]<<8 | f.reject[text[from+2]&15])
		if ^next>>(8*lookahead) != 0 {
			break
		}
		state = next
	}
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
