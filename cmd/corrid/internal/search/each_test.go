package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

type keeper struct{ records []record.Record }

func (k *keeper) Consume(r *record.Record) { k.records = append(k.records, *r.Clone()) }

func inTextOrder(records []record.Record) []record.Record {
	slices.SortFunc(records, func(a, b record.Record) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Part, b.Part))
	})
	return records
}

func everyRecord(t *testing.T, logs source.Source) (records []record.Record, report Report) {
	t.Helper()
	keepers, report, err := Each(t.Context(), logs, source.Want{}, record.Options{}, func() *keeper { return new(keeper) })
	must(t, err)
	for _, k := range keepers {
		records = append(records, k.records...)
	}
	return inTextOrder(records), report
}

func TestEachGroupsLinesAsASearchDoes(t *testing.T) {
	for _, c := range groupings {
		all, _ := everyRecord(t, piped(strings.NewReader(expand(c.text))))
		hits, _ := search(expand(c.text), 0, 0, 64)
		for _, hit := range hits {
			if hit.Message != hit.Raw && !slices.ContainsFunc(all, func(r record.Record) bool { return r.Line == hit.Line && r.Raw == hit.Raw }) {
				t.Errorf("%s: %q is not among %q", c.name, shape(hits), shape(all))
			}
		}
	}
}

func TestEachGivesEveryRecordOnceWhereverSpansEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	padding := strings.Repeat("x", 3000)
	pieces := []string{
		entry(1, padding), expand("# " + padding + "\n\tat " + padding + "\n\tat b\n"), "\n",
		docker("stdout", padding) + docker("stderr", "a\n") + docker("stdout", padding+"\n"),
		expand("a-1 | # " + padding + "\nb-1 | # " + padding + "\na-1 |   more\n"),
	}
	text := entry(0, "first")
	var rest strings.Builder
	for rest.Len() < 3*spanSize {
		rest.WriteString(pieces[random.IntN(len(pieces))])
	}
	text += rest.String()
	want, _ := search(text, 0, math.MaxInt, spanSize)
	for _, logs := range []source.Source{piped(nil, logs(t, "a.log", text)), piped(strings.NewReader(text))} {
		got, report := everyRecord(t, logs)
		if wantNoProblems(t, report); report.Hits != len(want) || report.Bytes != int64(len(text)) {
			t.Errorf("%s; want %d records", Summary(&report), len(want))
		}
		if !slices.EqualFunc(got, inTextOrder(want), func(a, b record.Record) bool {
			return a.Line == b.Line && a.Raw == b.Raw && a.Offset == b.Offset && strings.HasPrefix(text[a.Offset:], a.Raw[:5])
		}) {
			t.Error("the records differ from those of a search")
		}
	}
}
