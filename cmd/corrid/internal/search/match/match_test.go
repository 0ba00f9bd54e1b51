package match_test

import (
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
)

// One ID in its three spellings.
const (
	asULID = "01ARZ3NDEKTSV4RRFFQ69G5FAV"
	asUUID = "01563e3a-b5d3-d676-4c61-efb99302bd5b"
	asHex  = "01563e3ab5d3d6764c61efb99302bd5b"
	ksuid  = "0ujtsYcgvSTl8PAuAdqWYSMnLOv"
)

func TestWholeAndNearMatches(t *testing.T) {
	for _, c := range []struct {
		id, text    string
		whole, near int
	}{
		{"order-12", "order-12", 1, 0},
		{"order-12", "order-123 reorder-12", 0, 2},
		{"order-12", `id="order-12",x_order-12_y order-12-3`, 3, 0},
		{"order-12", "ORDER-12", 0, 0},
		{"order-12", "éorder-12 order-12é", 0, 2},
		{"order-12", "请求order-12失败", 1, 0},
		{"order-12", "\xfforder-12\x00", 1, 0},
		{"7", "7 17 7a (7)", 2, 2},
		{"naïve-1", "a naïve-1.", 1, 0},
		{"a.c", "abc", 0, 0},

		// Escapes and colour codes are boundaries.
		{"X1", `a\nX1 a\tX1 id\u003dX1 id\x3dX1 id%3DX1 id%253dX1 a#012X1`, 7, 0},
		{"X1", "\x1b[1;32mX1\x1b[0m \x1b[2KX1 \x1b[38;2;255;255;255mX1", 3, 0},
		{"X1", `\u001b[32mX1 \\u001b[32mX1 \x1b[mX1 \033[1mX1 #033[1mX1`, 5, 0},
		{"X1", `[32mX1 \qX1 %3X1 u003dX1`, 0, 4},

		// Case and spellings.
		{asUUID, "req-" + asUUID, 1, 0},
		{asULID, strings.ToLower(asULID) + " " + strings.ToUpper(asUUID) + " " + asHex, 3, 0},
		{strings.ToUpper(asHex), asULID + " " + asUUID + " " + asHex, 3, 0},
		{"{" + asUUID + "}", asULID + " {" + asUUID + "}", 2, 0},
		{"x" + asUUID + "y", asUUID, 0, 0},
		{"507f1f77bcf86cd799439011", "507F1F77BCF86CD799439011", 1, 0},
		{"AB12", "ab12", 0, 0},
		{ksuid, ksuid + " " + strings.ToLower(ksuid), 1, 0},

		// JSON's ways to write a business ID.
		{"12/Oldwood/1", `12/Oldwood/1 12\/Oldwood\/1 12\\/Oldwood\\/1`, 3, 0},
		{"Root=1-a", `Root\u003d1-a`, 1, 0},
		{"a/b c", "a%2Fb+c a%2Fb%20c a%2fb+c a%2fb%20c", 4, 0},
		{"a+b", `a\u002Bb`, 1, 0},
		{"<a&b@c>", `\u003ca\u0026b@c\u003e \u003Ca\u0026b@c\u003E \\u003ca\\u0026b@c\\u003e`, 3, 0},
		{"café/1", `caf\u00e9/1 caf\u00e9\/1 café\/1 caf\u00E9/1`, 4, 0},
		{"a😀", `a\ud83d\ude00`, 1, 0},
		{"o'b=1", `o\u0027b\u003d1`, 1, 0},
	} {
		if whole, near := count(match.New(match.Options{}, c.id), c.text); whole != c.whole || near != c.near {
			t.Errorf("%q in %q: %d whole and %d near, want %d and %d", c.id, c.text, whole, near, c.whole, c.near)
		}
	}
}

func TestOptions(t *testing.T) {
	if whole, near := count(match.New(match.Options{Substring: true}, "order-12"), "order-123"); whole != 1 || near != 0 {
		t.Errorf("Substring: %d whole and %d near, want 1 and 0", whole, near)
	}
	exact := match.New(match.Options{Exact: true}, asULID)
	if whole, _ := count(exact, strings.ToLower(asULID)+" "+asUUID+" "+asHex); whole != 1 {
		t.Errorf("Exact: %d matches, want only the ULID", whole)
	}
}

func TestMoreIDsThanFitInOneFilter(t *testing.T) {
	ids := strings.Fields("a-1 b-2 c-3 d-4 e-5 f-6 g-7 h-8 i-9 " + asULID + " " + ksuid)
	text := strings.Join(ids, " ")
	found := match.New(match.Options{}, ids...).Find(nil, []byte(text), 0, len(text))
	if len(found) != len(ids) {
		t.Fatalf("found %d IDs, want %d", len(found), len(ids))
	}
	for i, o := range found {
		if text[o.Start:o.End] != ids[i] {
			t.Errorf("occurrence %d is %q, want %q", i, text[o.Start:o.End], ids[i])
		}
	}
}

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		" order-12\r\n":                                     "order-12",
		"00-" + asHex + "-00f067aa0ba902b7-01":              asHex,
		"Traceparent: 00-" + asHex + "-00f067aa0ba902b7-01": asHex,
		"traceparent-7":                                     "traceparent-7",
		" ":                                                 "",
		"a\nb":                                              "",
		strings.Repeat("a", 1025):                           "",
	} {
		if got, err := match.Clean(text); got != want || (err != nil) != (want == "") {
			t.Errorf("Clean(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestMintedAt(t *testing.T) {
	now := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for id, want := range map[string]string{
		asULID:                                 "2016-07-30T23:54:10Z",
		ksuid:                                  "2017-10-10T04:00:47Z",
		"1ec9414c-232a-6b00-b3c8-9f6bdeced846": "2022-02-22T19:22:22Z",
		"1212092628029698048":                  "",
		"017f22e2-79b0-7cc3-98c4-dc0c0c07398f": "2022-02-22T19:22:22Z",
		"c232ab00-9414-11ec-b3c8-9f6bdeced846": "2022-02-22T19:22:22Z",
		"017f22e2-79b0-4cc3-98c4-dc0c0c07398f": "",
		"017f22e279b07cc398c4dc0c0c07398f":     "", // a trace ID is random
		"7ZZZZZZZZZTSV4RRFFQ69G5FAV":           "",
		"order-12":                             "",
	} {
		if got, ok := match.MintedAt(id, now); ok != (want != "") || ok && got.UTC().Format(time.RFC3339) != want {
			t.Errorf("MintedAt(%s) = %v, %v; want %q", id, got, ok, want)
		}
	}
}

// count returns how often text holds an ID whole, and how often as part of a longer word.
func count(m *match.Matcher, text string) (whole, near int) {
	kinds := make(map[match.Kind]int)
	for _, o := range m.FindIn(nil, text) {
		kinds[o.Kind]++
	}
	return kinds[match.Whole], kinds[match.Near]
}
