package disk_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/disk"
	"github.com/corrid/corrid/cmd/corrid/internal/testlogs"
)

func ExampleContent() {
	before := disk.ContentOf(strings.NewReader("one\n"), 4)
	fmt.Println(before.IsStartOf(strings.NewReader("one\ntwo\n")), before.IsStartOf(strings.NewReader("two\n")), before.IsStartOf(strings.NewReader("")))
	// Output: true false false
}

func TestASetKnowsAFileAfterItWasRenamed(t *testing.T) {
	dir := testlogs.Dir(t, "a.log", "1")
	var set disk.Set[string]
	set.Put(disk.Walk([]string{dir}).Files[0].Info, "old")
	testlogs.Must(t, os.Rename(filepath.Join(dir, "a.log"), filepath.Join(dir, "b.log")))
	testlogs.Append(t, filepath.Join(dir, "a.log"), "1")
	files := disk.Walk([]string{dir}).Files
	if _, ok := set.Get(files[0].Info); ok {
		t.Error("the new file is in the set")
	}
	if value, _ := set.Get(files[1].Info); value != "old" {
		t.Error("the renamed file is not in the set")
	}
}

func TestAWalkNamesWhatIsMissingAndGoesOn(t *testing.T) {
	dir := testlogs.Dir(t, "deep/er/a.log", "1")
	testlogs.Must(t, os.Symlink("nowhere", filepath.Join(dir, "dangling")))
	found := disk.QuickWalk([]string{filepath.Join(dir, "missing"), dir})
	if len(found.Files) != 1 || len(found.Dirs) != 3 || len(found.Problems) != 2 {
		t.Errorf("%+v", found)
	}
}
