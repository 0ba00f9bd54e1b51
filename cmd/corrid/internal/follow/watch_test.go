package follow_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/follow"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/testlogs"
)

// Package search tests what these looks come to in records.

func Example() {
	w := follow.New([]string{source.Stdin}, strings.NewReader("paid"))
	defer w.Close()
	var tail *follow.Tail
	for tail == nil || !w.Ended() {
		for _, tail = range w.Look(context.Background(), time.Now(), false, nil).Tails {
			time.Sleep(time.Millisecond)
		}
	}
	fmt.Println(textOf(&tail.Stream))
	// Output: paid
}

func textOf(s *source.Stream) string {
	text, _ := io.ReadAll(io.NewSectionReader(s.Text, 0, s.Size))
	return string(text)
}

func TestALookGivesWhatChanged(t *testing.T) {
	dir := testlogs.Dir(t, "a.log", "1", "quiet.log", "q")
	log := filepath.Join(dir, "a.log")
	w := follow.New([]string{dir}, nil)
	defer w.Close()
	expect := func(want string) {
		t.Helper()
		var got []string
		add := func(s *source.Stream) error {
			got = append(got, fmt.Sprintf("%s=%s", filepath.Base(s.Name), textOf(s)))
			return nil
		}
		look := w.Look(t.Context(), time.Now(), true, add)
		for _, tail := range look.Tails {
			if !tail.Ended {
				testlogs.Must(t, add(&tail.Stream))
			}
		}
		if slices.Sort(got); strings.Join(got, " ") != want || len(look.Problems) > 0 {
			t.Errorf("got %q and %v, want %q", got, look.Problems, want)
		}
	}
	expect("a.log=1 quiet.log=q")
	expect("")
	testlogs.Append(t, log, "2")
	expect("a.log=12")
	testlogs.Must(t, os.WriteFile(log, []byte("345"), 0o600))
	expect("a.log=345")

	testlogs.Must(t, os.Rename(log, log+".1"))
	testlogs.Append(t, log, "6")
	expect("a.log=6")
	testlogs.Append(t, log+".1", "7")
	testlogs.Append(t, log+".2.gz", testlogs.Gzip(t, "8"))
	expect("a.log.1=3457 a.log.2.gz=8")
	if w.Ended() {
		t.Error("files have ended")
	}
}
