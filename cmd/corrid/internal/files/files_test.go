package files_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/testlogs"
)

var must = testlogs.Must

func Example() {
	logs := files.New([]string{source.Stdin}, strings.NewReader("paid"))
	defer logs.Close()
	logs.Read(context.Background(), source.Want{}, func(s *source.Stream) error {
		fmt.Println(s.Label, textOf(s))
		return nil
	})
	// Output: stdin paid
}

func textOf(s *source.Stream) string {
	text, _ := io.ReadAll(io.NewSectionReader(s.Text, s.From, s.Size-s.From))
	return string(text)
}

// read returns the name and the new text of each stream, and the problems. It
// calls during, unless that is nil, before it reads the file 0-first.
func read(t *testing.T, logs source.Source, want source.Want, during func()) (texts, problems string) {
	var mu sync.Mutex
	var all []string
	report := logs.Read(t.Context(), want, func(s *source.Stream) error {
		if filepath.Base(s.Name) == "0-first" {
			during()
		}
		mu.Lock()
		defer mu.Unlock()
		all = append(all, filepath.Base(s.Name)+"="+textOf(s))
		return nil
	})
	slices.Sort(all)
	return strings.Join(all, " "), fmt.Sprint(report.Problems)
}

func TestEachFileIsReadOnceUnderItsOwnName(t *testing.T) {
	dir := testlogs.Dir(t, "a.log", "1", ".hidden/b.log", "2", ".gitignore", "*", "empty", "")
	must(t, os.Symlink(dir, filepath.Join(dir, ".hidden", "loop")))
	must(t, os.Symlink("a.log", filepath.Join(dir, "0-current")))
	must(t, os.Symlink(testlogs.Dir(t, "c.log", "3"), filepath.Join(dir, "outside")))
	must(t, os.Link(filepath.Join(dir, "a.log"), filepath.Join(dir, "z.log")))
	texts, problems := read(t, files.New([]string{dir, filepath.Join(dir, "a.log"), "-", "-"}, strings.NewReader("4")), source.Want{}, nil)
	if texts != "-=4 .gitignore=* a.log=1 b.log=2 c.log=3 empty=" || problems != "[]" {
		t.Error(texts, problems)
	}
}

func TestAPipeCanBeReadAgainAndLeavesNoFile(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	long := strings.Repeat("paid\n", 2<<20)
	logs := files.New([]string{"-"}, strings.NewReader(long))
	for range 2 {
		if texts, problems := read(t, logs, source.Want{Again: true}, nil); texts != "-="+long || problems != "[]" {
			t.Error(len(texts), problems)
		}
	}
	logs.Close()
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left: %v, %v", left, err)
	}
}

func TestAPipeThatCouldNotBeKeptFailsOnlyTheSecondReading(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	logs := files.New([]string{"-"}, strings.NewReader(strings.Repeat("x", 9<<20)))
	defer logs.Close()
	for _, want := range []string{"[]", "--exact"} {
		if _, problems := read(t, logs, source.Want{Again: true}, nil); !strings.Contains(problems, want) {
			t.Errorf("%s lacks %s", problems, want)
		}
	}
}

func TestACompressedRotationGivesOnlyWhatWasNotRead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that files are read in order
	dir := testlogs.Dir(t, "+a.log", "old\n", "0-first", "")
	texts, problems := read(t, files.New([]string{dir}, nil), source.Want{}, func() {
		testlogs.Append(t, filepath.Join(dir, "+a.log.1.gz"), testlogs.Gzip(t, "old\nnew"))
		must(t, os.Remove(filepath.Join(dir, "+a.log")))
	})
	if texts != "+a.log.1.gz=new +a.log=old\n 0-first=" || problems != "[]" {
		t.Error(texts, problems)
	}
}

func TestAFileThatIsRewrittenWhileItIsReadIsNamed(t *testing.T) {
	for _, after := range []string{"", strings.Repeat("INFO newer\n", 20_000)} {
		path := filepath.Join(testlogs.Dir(t, "0-first", strings.Repeat("INFO other\n", 10_000)), "0-first")
		_, problems := read(t, files.New([]string{path}, nil), source.Want{}, func() { must(t, os.WriteFile(path, []byte(after), 0o600)) })
		if !strings.Contains(problems, "0-first: it was truncated or rewritten") {
			t.Error(problems)
		}
	}
}

func TestProgressCountsBytesAsStored(t *testing.T) {
	text := strings.Repeat("a", 1000)
	packed := testlogs.Gzip(t, text)
	logs := files.New([]string{testlogs.Dir(t, "a.log", text, "b.gz", packed)}, nil)
	logs.Read(t.Context(), source.Want{}, func(s *source.Stream) error {
		s.Passed(int64(len(textOf(s))))
		return nil
	})
	if size, got := int64(len(text+packed)), logs.Progress(); got != (source.Progress{Done: size, Total: size}) {
		t.Errorf("progress is %+v", got)
	}
}
