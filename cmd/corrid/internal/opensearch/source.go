package opensearch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

const (
	// maxClauses is how many go in one query. A server takes 1,024, and some count for several.
	maxClauses = 256
	// maxTerms is how many IDs go in one clause.
	maxTerms = 10_000
	// maxUnasked is how many documents are read whole because their text cannot be asked for.
	maxUnasked = 100_000
	// maxCheap is how many documents' words a server goes through in no time.
	maxCheap = 1_000_000
)

var _ source.Database = (*Index)(nil)

// Progress implements [source.Source].
func (x *Index) Progress() source.Progress {
	return source.Progress{Done: x.received.Load(), Total: x.total.Load(), Documents: true}
}

// Close implements [source.Source].
func (x *Index) Close() { x.client.CloseIdleConnections() }

// Read implements [source.Source]. Each document is a stream.
func (x *Index) Read(ctx context.Context, want source.Want, use func(*source.Stream) error) source.Report {
	r := x.newReading(ctx, use)
	r.report.Since, r.report.Until = cmp.Or(want.Since, want.Earliest), want.Until
	r.period = not(r.outside(r.report.Since, want.Until, x.config.TimeField))
	if len(want.Phrases) > 0 {
		r.find(want.Phrases)
		return r.report
	}
	if r.given = nil; slices.Contains(slices.Collect(maps.Values(r.trimmed)), true) {
		r.report.Warnings = append(r.report.Warnings, errors.New("_source leaves out some fields, so they were not read"))
	}
	r.read([]object{everything}, nil)
	return r.report
}

// ReadOutside implements [source.Database].
func (x *Index) ReadOutside(ctx context.Context, since, until time.Time, ids []string, isKey func(string) bool, use func(*source.Stream) error) source.Report {
	r := x.newReading(ctx, use)
	r.period = r.outside(since, until, x.config.TimeField)
	if r.unknown != nil && !r.readIfFew(everything) {
		r.fail(fmt.Errorf("requests may lack their records from other times, as the mappings were not read: %w", r.unknown))
	}
	for some := range slices.Chunk(ids, maxTerms) {
		for _, clause := range r.ask(func(f field) []object {
			if !isKey(strings.TrimSuffix(f.name, ".keyword")) {
				return nil
			}
			return []object{being(f, some)}
		}) {
			r.read([]object{clause}, nil)
		}
	}
	return r.report
}

// A reading is one pass over the indices, which may take several queries.
type reading struct {
	*Index
	*survey
	ctx context.Context
	use func(*source.Stream) error
	// period is the query for the times that are wanted.
	period object
	// given, unless nil, holds the documents that were passed on, by index and ID.
	given  map[[2]string]bool
	report source.Report
	// stalled means that the server kept a query waiting, as it would each of the rest.
	stalled bool
}

func (x *Index) newReading(ctx context.Context, use func(*source.Stream) error) *reading {
	return &reading{Index: x, survey: x.surveyOnce(ctx), ctx: ctx, use: use, given: make(map[[2]string]bool), report: source.Report{Place: x.String()}}
}

func (r *reading) fail(err error) {
	if err != nil && !slices.ContainsFunc(r.report.Problems, func(p source.Problem) bool { return p.Err.Error() == err.Error() }) {
		r.report.Problems = append(r.report.Problems, source.Problem{Path: r.String(), Err: err})
	}
}

// find passes on the documents that may hold one of phrases.
func (r *reading) find(phrases []string) {
	found := false
	check := func(d document) {
		if holdsAny(string(d.Source), phrases) {
			found = true
		} else if (r.trimmed[d.Index] || r.unknown != nil && len(d.Source) > 0) && !holdsWords(string(d.Source), phrases) {
			r.fail(fmt.Errorf("%s has a hit that cannot be shown, in a field that its _source leaves out", r.quote(d.Index)))
		}
	}
	clauses := r.ask(func(f field) []object { return holding(f, phrases) })
	for i := 0; r.unknown != nil && i < len(phrases); i++ {
		clauses = append(clauses, object{"multi_match": object{"query": phrases[i], "type": "phrase", "fields": append([]string{}, r.config.Fields...), "lenient": true}})
	}
	if len(clauses) == 0 { // it still shows whether an index is closed, or a shard is lost
		clauses = []object{anyOf()}
	}
	if !r.read(clauses, check) && len(r.given) == 0 {
		return // the other queries would fail in the same way
	}
	// A server may be slow to answer the wildcards, or refuse to, so they come second.
	r.read(r.ask(func(f field) []object { return insideValues(f, phrases) }), check)
	switch inside := r.ask(func(f field) []object { return insideWords(f, phrases) }); {
	case len(inside) == 0:
	case !found || r.count(everything) <= maxCheap:
		r.read(inside, check)
	default:
		r.report.Warnings = append(r.report.Warnings, errors.New("words that only contain the ID, such as id_X, were not searched among over a million documents (narrow --since and --until)"))
	}
	for _, name := range r.config.Fields {
		if r.unknown == nil && !r.mapped[name] && r.blind[name] == nil {
			r.fail(fmt.Errorf("no index has a field %q with text in it (--field)", name))
		}
	}
	if !slices.Contains(r.config.Fields, "*") {
		r.readUnasked(found)
	}
}

// readUnasked reads whole the documents with text that no query can find, or if
// they are too many, says so.
func (r *reading) readUnasked(found bool) {
	const advice = " (narrow --since and --until, name fields with --field, or accept the gap with --field '*')"
	var unindexed, partly []object
	var names []string
	for _, indices := range r.blind {
		names = append(names, indices...)
	}
	if len(names) > 0 {
		unindexed = []object{inIndices(slices.Compact(slices.Sorted(slices.Values(names))))}
	}
	if !r.readIfFew(unindexed...) {
		r.fail(fmt.Errorf("not indexed, so not searched: %s"+advice, firstFew(slices.Sorted(maps.Keys(r.blind)))))
	}

	var fields, indices []string
	for _, f := range r.sortedFields() {
		switch {
		case f.kind == shortKeyword && r.notesIgnored.Load() && f.nested == "":
			partly = append(partly, object{"term": object{"_ignored": f.name}})
		case f.kind == shortKeyword, f.kind == flat:
			indices = append(indices, r.fields[f]...)
		default:
			continue
		}
		fields = append(fields, f.name)
	}
	if len(indices) > 0 {
		partly = append(partly, inIndices(slices.Compact(slices.Sorted(slices.Values(indices)))))
	}
	if len(r.typed) > 0 {
		partly = append(partly, object{"terms": object{"_ignored": slices.Sorted(maps.Keys(r.typed))}})
		fields = append(fields, "any under ignore_malformed")
	}
	gap := fmt.Errorf("long or malformed values, and parts of a flat object's values, were not searched: %s"+advice, firstFew(fields))
	if r.unknown != nil {
		partly, gap = []object{everything}, fmt.Errorf("mappings not read, so some fields may be missed"+advice+": %w", r.unknown)
	}
	switch {
	case r.readIfFew(partly...):
	case found:
		r.report.Warnings = append(r.report.Warnings, gap)
	default:
		r.fail(gap)
	}
}

func firstFew(names []string) string {
	const shown = 3
	if len(names) > shown {
		names = append(names[:shown:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(names, ", ")
}

// readIfFew is read, unless that would be over maxUnasked documents.
func (r *reading) readIfFew(clauses ...object) (few bool) {
	if few = len(clauses) == 0 || r.count(clauses...) <= maxUnasked; few {
		r.read(clauses, nil)
	}
	return few
}

// count returns how many documents of the period match a clause. If that fails,
// reading them will too, and say why.
func (r *reading) count(clauses ...object) (n int) {
	for some := range slices.Chunk(clauses, maxClauses) {
		if r.stalled {
			break
		}
		body := object{"size": 0, "track_total_hits": maxCheap + 1, "query": allOf(r.period, anyOf(some...))}
		if p, err := r.fetch(r.ctx, searchPath(r.config.Pattern), body); err == nil {
			n += p.total()
		}
	}
	return n
}

// read passes on each document of the period that matches a clause, after any
// check. It reports whether every shard of every index gave all that it has.
func (r *reading) read(clauses []object, check func(document)) (whole bool) {
	whole = true
	for some := range slices.Chunk(clauses, maxClauses) {
		if r.stalled || r.ctx.Err() != nil {
			return false
		}
		err := r.search(r.ctx, allOf(r.period, anyOf(some...)), func(d document) {
			if key := [2]string{d.Index, d.ID}; r.given[key] {
				return
			} else if r.given != nil {
				r.given[key] = true
			}
			if check != nil {
				check(d)
			}
			r.fail(r.pass(d))
		})
		if err != nil && len(some) > 1 && tooManyClauses.MatchString(err.Error()) {
			whole = r.read(some[:len(some)/2], check) && r.read(some[len(some)/2:], check) && whole
		} else if err != nil {
			r.fail(err)
			whole, r.stalled = false, stalls(err)
		}
	}
	return whole
}

var tooManyClauses = regexp.MustCompile(`too_many_(nested_)?clauses|maxClauseCount|too many clauses`)

func (r *reading) pass(d document) error {
	var text bytes.Buffer
	if json.Compact(&text, d.Source) != nil {
		return errors.New("some hits cannot be shown, because their index keeps no _source")
	}
	return r.use(&source.Stream{
		Name: d.Index + "/" + d.ID, Label: d.Index,
		Text: bytes.NewReader(text.Bytes()), Size: int64(text.Len()),
		Document: true, TimeKey: r.config.TimeField,
	})
}
