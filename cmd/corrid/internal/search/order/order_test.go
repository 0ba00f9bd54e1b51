package order

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

func TestMoreRecordsThanMemoryHoldsComeBackWholeAndInOrder(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	noise := make([]byte, 48<<10)
	_, _ = source.Read(noise) // which never fails
	text := base64.StdEncoding.EncodeToString(noise)
	for _, temp := range []string{t.TempDir(), filepath.Join(t.TempDir(), "missing")} {
		t.Setenv("TMPDIR", temp)
		var store Store
		var want []record.Record
		for file := range 3 {
			w := store.NewWriter()
			for line := range 300 {
				r := record.Record{
					Source: strconv.Itoa(file), Line: line, Offset: int64(line) << 30, Context: line%2 == 0, Assumed: record.NoDateOrder,
					Time: time.Unix(random.Int64N(200)-100, random.Int64N(2)).UTC(), Service: "s", Level: "l", Message: "m",
					Fields: record.Fields{{Key: "k", Value: "v"}}, Detail: []string{"", "d"}, Raw: text[:random.IntN(len(text))],
				}
				w.Add(&r)
				want = append(want, r)
			}
			w.Close()
		}
		slices.SortStableFunc(want, func(a, b record.Record) int { return a.Time.Compare(b.Time) })
		for range 2 {
			var got []record.Record
			for r := range store.All {
				got = append(got, *r)
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %d records, which differ from the %d that were added", len(got), len(want))
			}
		}
		if _, err := os.Stat(temp); (store.file != nil) != (err == nil) {
			t.Errorf("the file is %v, and its directory %v", store.file, err)
		}
		if err := store.Close(); err != nil {
			t.Error(err)
		}
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
	}
}
