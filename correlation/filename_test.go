package correlation_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/corrid/corrid/correlation"
)

// These names are a stored format: a row may be added but never changed.
func TestFileNameFormat(t *testing.T) {
	for _, tc := range []struct{ id, path, want string }{
		{"01ARZ3NDEKTSV4RRFFQ69G5FAV", "report.csv", "report.cid=01ARZ3NDEKTSV4RRFFQ69G5FAV.csv"},
		{"a-b_c", "in.cid=x/data.tar.gz", "in.cid=x/data.cid=a-b_c.tar.gz"},
		{"../a:b", "README", "README.cid=~2E~2E~2Fa~3Ab"},
		{"+=@|~{}", ".env.local", ".env.cid=~2B~3D~40~7C~7E~7B~7D.local"},
		{"new", "report.cid=old.csv", "report.cid=new.csv"},
	} {
		got, err := correlation.FileName(withID(t.Context(), t, tc.id), tc.path)
		if got != tc.want || err != nil {
			t.Errorf("FileName(%q, %q) = %q, %v; want %q", tc.id, tc.path, got, err, tc.want)
		}
		if read := correlation.FromContext(correlation.StartFromFileName(t.Context(), tc.want)); read != tc.id {
			t.Errorf("%q reads back as %q, want %q", tc.want, read, tc.id)
		}
	}
}

func TestFileNameRefusals(t *testing.T) {
	if got, err := correlation.FileName(t.Context(), "a.csv"); got != "a.csv" || err != nil {
		t.Errorf("with no ID, got %q, %v", got, err)
	}
	ctx := withID(t.Context(), t, strings.Repeat("/", 82))
	longest, err := correlation.FileName(ctx, filepath.Join(t.TempDir(), "ab.c"))
	if err != nil || os.WriteFile(longest, nil, 0o600) != nil {
		t.Errorf("a name of 255 bytes cannot be made or written: %v", err)
	}
	for path, want := range map[string]string{"abc.d": "256 bytes", "dir/": "file's name", "..": "file's name", "": "file's name"} {
		if _, err := correlation.FileName(ctx, path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("FileName(%q) = %v, want an error about %q", path, err, want)
		}
	}
}

func TestAFileWithoutAValidIDGetsANewOne(t *testing.T) {
	p := newPropagator(t, mintsFresh)
	for _, path := range []string{"plain.csv", "a.cid=x/plain.csv", "a.cid=.csv", "a.cid=x (1).csv", "a.cid=~0A.csv", "a.cid=x~.csv"} {
		if got := correlation.FromContext(p.StartFromFileName(withID(t.Context(), t, "watcher"), path)); got != "fresh" {
			t.Errorf("%q gave the ID %q", path, got)
		}
	}
}

func FuzzFileName(f *testing.F) {
	f.Add("1234/Oldwood/192.168.1.1", "in/a.b.c")
	f.Add("..", "..cid=~")
	f.Add("C:", "a.cid=b.cid=c")
	portable := regexp.MustCompile(`\Aa\.cid=[A-Za-z0-9_~-]+\z`)
	f.Fuzz(func(t *testing.T, id, path string) {
		if _, err := correlation.WithID(t.Context(), correlation.FromContext(correlation.StartFromFileName(t.Context(), path))); err != nil {
			t.Fatalf("%q gave an invalid ID: %v", path, err)
		}
		ctx, err := correlation.WithID(t.Context(), id)
		if err != nil {
			return
		}
		if bare, err := correlation.FileName(ctx, "a"); err == nil && !portable.MatchString(bare) {
			t.Errorf("%q is not portable", bare)
		}
		named, err := correlation.FileName(ctx, path)
		if err != nil {
			return
		}
		if read := correlation.FromContext(correlation.StartFromFileName(t.Context(), named)); read != id || filepath.Dir(named) != filepath.Dir(path) {
			t.Errorf("%q in %q became %q, which reads as %q", id, path, named, read)
		}
	})
}
