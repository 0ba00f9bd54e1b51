package scan

import (
	"math/rand/v2"
	"testing"
)

func TestCountAgreesWithPackageBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		text := make([]byte, random.IntN(600))
		for i := range text {
			text[i] = "\n\n\x01a\x8a\xff"[random.IntN(6)]
		}
		if len(text) > 0 && random.IntN(2) == 0 {
			text[random.IntN(len(text))] = 0
		}
		newlines, hasZero := count(text)
		if want, wantZero := countPortable(text); newlines != want || hasZero != wantZero {
			t.Fatalf("%q: got %d and %t, want %d and %t", text, newlines, hasZero, want, wantZero)
		}
	}
}
