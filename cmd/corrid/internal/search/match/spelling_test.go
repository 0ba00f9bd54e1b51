package match_test

import (
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
)

func TestEachSpellingOfATraceIDFindsTheOthers(t *testing.T) {
	for _, spellings := range [][]string{
		{"69a42a400a1b2c3d4e5f60718293a4b5", "1-69a42a40-0a1b2c3d4e5f60718293a4b5", "69A42A40-0A1B-2C3D-4E5F-60718293A4B5"},
		{"0000000000000000a1c9e0b7d4f2638e", "a1c9e0b7d4f2638e"},
		{"000000000000000001c9e0b7d4f2638e", "01c9e0b7d4f2638e", "1c9e0b7d4f2638e"},
	} {
		for _, id := range spellings {
			for _, other := range spellings {
				if whole, near := count(match.New(match.Options{}, id), "Root="+other+";"); whole != 1 || near != 0 {
					t.Errorf("%s in %s: %d whole and %d near", id, other, whole, near)
				}
				if match.Canonical(id) != match.Canonical(other) || match.New(match.Options{Exact: true}, id).Holds(other) != (id == other) {
					t.Errorf("%s and %s", id, other)
				}
			}
		}
	}
}

func TestWhatIsNoSpelling(t *testing.T) {
	for id, text := range map[string]string{
		"69a42a400a1b2c3d4e5f60718293a4b5": "4e5f60718293a4b5",
		"a1c9e0b7d4f2638e":                 "1111111111111111a1c9e0b7d4f2638e",
		"0012345678901234":                 "12345678901234",
	} {
		if match.New(match.Options{}, id).Holds(text) {
			t.Errorf("%s is found in %s", id, text)
		}
	}
}

func TestAnIDIsFoundPercentEncodedAndInCSV(t *testing.T) {
	for _, text := range []string{`/*id='a%2Fb%20%22c'*/`, `?id=a%2Fb+%22c&n=1`, `1,"a/b ""c"`} {
		if !match.New(match.Options{}, `a/b "c`).Holds(text) {
			t.Errorf("it is not found in %s", text)
		}
	}
}

func TestXRaysHeaderMeansItsTraceID(t *testing.T) {
	id, err := match.Clean("X-Amzn-Trace-Id: Root=1-69a42a40-0a1b2c3d4e5f60718293a4b5;Parent=53995c3f42cd8ad8;Sampled=1")
	if err != nil || id != "69a42a400a1b2c3d4e5f60718293a4b5" {
		t.Errorf("got %q, %v", id, err)
	}
}
