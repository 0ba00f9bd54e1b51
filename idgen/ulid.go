package idgen

import (
	"context"
	"math/rand/v2"
	"time"
)

// ULID returns the default generator: 48 bits of Unix milliseconds and 80
// random bits, as 26 characters that sort by time. It takes no lock and
// never fails.
func ULID() Generator { return randomULID{} }

type randomULID struct{ instant }

func (randomULID) NewID(context.Context) (string, error) {
	ms := uint64(time.Now().UnixMilli())
	return formatULID(ms<<16|rand.Uint64()>>48, rand.Uint64()), nil
}

const crockford = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

// formatULID spells the 128 bits hi:lo in Crockford's base32.
func formatULID(hi, lo uint64) string {
	var text [26]byte
	for i := len(text) - 1; i >= 0; i-- {
		text[i] = crockford[lo&31]
		hi, lo = hi>>5, lo>>5|hi<<59
	}
	return string(text[:])
}
