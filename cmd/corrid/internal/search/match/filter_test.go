package match

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

// checkFilter holds that next, which is the vector path where there is one,
// stops exactly where the portable path does, and that neither passes a needle.
func checkFilter(t *testing.T, text, needleList []byte, from, to int) {
	t.Helper()
	var needles []needle
	for _, n := range bytes.Fields(needleList) {
		needles = append(needles, needle{text: n})
	}
	if len(needles) == 0 {
		return
	}
	f := newFilter(slices.Collect(slices.Chunk(needles, len(needles)/filterBuckets+1)))
	stops := func(next func([]byte, int, int) int) (all []int) {
		for at := next(text, from, to); at < to; at = next(text, at+1, to) {
			all = append(all, at)
		}
		return all
	}
	got, want := stops(f.next), stops(f.nextPortable)
	if !slices.Equal(got, want) {
		t.Fatalf("needles %q in %q[%d:%d]: stops at %v, the portable path at %v", needleList, text, from, to, got, want)
	}
	for at := from; at < to; at++ {
		for _, n := range needles {
			if _, stopped := slices.BinarySearch(got, at); !stopped && bytes.HasPrefix(text[at:], n.text[n.fingerprintAt():]) {
				t.Fatalf("passed %q at %d in %q", n.text, at, text)
			}
		}
	}
}

func TestVectorFilterAgreesWithPortable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := func(alphabet string, n int) []byte {
		text := make([]byte, n)
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return text
	}
	for range 3000 {
		text := letters("ab\xe1\x00", random.IntN(300))
		to := random.IntN(len(text) + 1)
		checkFilter(t, text, letters("aaabbb\xe1\x00 ", 1+random.IntN(40)), random.IntN(to+1), to)
	}
}

func FuzzVectorFilter(f *testing.F) {
	f.Add(bytes.Repeat([]byte("id=01ARZ3NDEKTSV4RRFFQ69G5FAV é "), 5), []byte("69G5FAV é 7"), uint16(0), uint16(0))
	f.Add(make([]byte, 70), []byte("\x00\x00"), uint16(3), uint16(1))
	f.Fuzz(func(t *testing.T, text, needles []byte, skipStart, skipEnd uint16) {
		to := len(text) - int(skipEnd)%(len(text)+1)
		checkFilter(t, text, needles, int(skipStart)%(to+1), to)
	})
}
