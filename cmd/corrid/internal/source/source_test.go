package source_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

func ExampleStem() {
	for _, name := range []string{"app.log", "app.log.1", "app.log-20260301.gz", "app__2026-03-01_00-00-00.log", "@4000000069a42a4a0a1b2c3d.s"} {
		fmt.Println(source.Stem(name), source.IsRotated(name))
	}
	// Output:
	// app false
	// app true
	// app true
	// app true
	// current false
}

func TestAWindowKeepsOnlyWhatIsRecent(t *testing.T) {
	text := strings.Repeat("0123456789", 2*source.Lookback/10)
	window := source.NewWindow(io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrClosedPipe)))
	stream := &source.Stream{Text: window, Window: window, Size: source.Unknown}
	got, end := make([]byte, 100_000), int64(len(text))
	if n, err := window.ReadAt(got, end-7); string(got[:n]) != "3456789" || !errors.Is(err, io.EOF) || !errors.Is(window.Err(), io.ErrClosedPipe) {
		t.Errorf("at the end: %q, %v, %v", got[:n], err, window.Err())
	}
	stream.Passed(end)
	if _, err := window.ReadAt(got, end-source.Lookback); err != nil || !strings.HasPrefix(text[end-source.Lookback:], string(got)) {
		t.Errorf("behind the reader: %.20q, %v", got, err)
	}
	if _, err := window.ReadAt(got, 0); !errors.Is(err, source.ErrReleased) {
		t.Errorf("at the start: %v", err)
	}
}
