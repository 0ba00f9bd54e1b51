package scan_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/search/scan"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// scanAll returns the lines of the certain hits, and the error that ended the scan.
func scanAll(t *testing.T, scanner *scan.Scanner, limit int64, lineOf func(offset int64) int) ([]int, error) {
	t.Helper()
	var lines []int
	for {
		hits, err := scanner.Next(limit)
		for _, hit := range hits {
			if want := lineOf(hit.Offset); hit.Line != want {
				t.Fatalf("the hit at %d says line %d, but is in line %d", hit.Offset, hit.Line, want)
			}
			if hit.Certain {
				lines = append(lines, hit.Line)
			}
		}
		if err != nil {
			return slices.Compact(lines), err
		}
	}
}

// plainSearch is the oracle: the lines with a whole id, and the count of other matches.
func plainSearch(text, id string) (lines []int, near int) {
	wordEnd, wordStart := regexp.MustCompile(`[[:alnum:]]$`), regexp.MustCompile(`^[[:alnum:]]`)
	for i, line := range strings.Split(text, "\n") {
		for at := range len(line) {
			switch after, found := strings.CutPrefix(line[at:], id); {
			case !found:
			case wordEnd.MatchString(line[:at]) && !strings.HasSuffix(line[:at], "%3D") || wordStart.MatchString(after):
				near++
			default:
				lines = append(lines, i+1)
			}
		}
	}
	return slices.Compact(lines), near
}

func TestFindsWhatAPlainSearchFindsWhereverChunksEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		id := []string{"7", "order-12", "01ARZ3NDEKTSV4RRFFQ69G5FAV", "k-k", strings.Repeat("xy/", 60)}[random.IntN(5)]
		pieces := []string{id, id, id[1:], id[:len(id)-1], "\n", "\n", "\r\n", " ", "-", "z", "%3D", "\x00", " stdout P ", strings.Repeat(".", 90)}
		var builder strings.Builder
		for range random.IntN(120) {
			builder.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := builder.String()
		wantLines, wantNear := plainSearch(text, id)

		chunkSize, matcher := 1+random.IntN(1<<random.IntN(10)), scan.WithMarkers(match.New(match.Options{}, id))
		for name, scanner := range map[string]*scan.Scanner{
			"file":   scan.New(strings.NewReader(text), matcher, 1+random.IntN(3), chunkSize),
			"stream": scan.New(source.NewWindow(strings.NewReader(text)), matcher, 1, chunkSize),
		} {
			lines, err := scanAll(t, scanner, int64(len(text)+random.IntN(2)*1000), func(offset int64) int {
				return 1 + strings.Count(text[:offset], "\n")
			})
			if !errors.Is(err, io.EOF) || !slices.Equal(lines, wantLines) || scanner.Near != wantNear || scanner.Offset() != int64(len(text)) {
				t.Fatalf("%q in %s %q, chunks of %d: lines %v, %d near, %v at %d; want %v, %d near",
					id, name, text, chunkSize, lines, scanner.Near, err, scanner.Offset(), wantLines, wantNear)
			}
		}
	}
}

// badDisk fails at the end of its text.
type badDisk struct{ *strings.Reader }

var errBadSector = errors.New("bad sector")

func (d badDisk) ReadAt(p []byte, offset int64) (int, error) {
	n, err := d.Reader.ReadAt(p, offset)
	if err != nil {
		err = errBadSector
	}
	return n, err
}

func TestHitsBeforeAReadErrorAreKept(t *testing.T) {
	text := "X1\n" + strings.Repeat(".", 1000) + " X1 "
	scanner := scan.New(badDisk{strings.NewReader(text)}, match.New(match.Options{}, "X1"), 2, 16)
	lines, err := scanAll(t, scanner, 5000, func(offset int64) int { return 1 + strings.Count(text[:offset], "\n") })
	if !errors.Is(err, errBadSector) || !slices.Equal(lines, []int{1, 2}) {
		t.Errorf("lines %v, error %v; want both lines and the error", lines, err)
	}
}
