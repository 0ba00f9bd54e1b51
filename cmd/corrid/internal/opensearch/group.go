package opensearch

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

var _ source.Grouper = (*Index)(nil)

const (
	// termsAtOnce is well under the 65,536 terms that a query may hold by default.
	termsAtOnce = 20_000
	// mostWildcards is well under the 1,024 clauses that it may hold.
	mostWildcards = 400
)

// Grouped implements [source.Grouper]. The cluster sums up the documents that it
// is sure to understand as corrid would. Any other is read whole, so an unusual
// mapping costs time and changes no result.
func (x *Index) Grouped(plan source.Plan) source.Source { return &grouped{Index: x, plan: plan} }

type grouped struct {
	*Index
	plan source.Plan
	use  func(*source.Stream) error

	families      []family
	schema        schema
	keys          source.Keys
	ids, services []choice
	// plain matches the documents that may be summed up, or is nil.
	plain object
	// summed counts the documents in the sums so far.
	summed atomic.Int64
}

// Read implements [source.Source]. It first reads what the plan asks for, and
// then the rest of the same requests.
func (g *grouped) Read(ctx context.Context, _ source.Want, use func(*source.Stream) error) source.Report {
	g.use = use
	report := source.Report{Scope: g.String()}
	// What is not indexed would be missing from a sum, unless the user accepts that.
	indexed := slices.Contains(g.config.Fields, "*")
	if s, err := g.survey(ctx); err == nil {
		g.families, indexed = s.families, len(s.gaps(&g.config)) == 0
	}
	times := Query{Since: g.plan.Since, Until: g.plan.Until, families: g.families}
	var narrowed []object
	if !times.Since.IsZero() || !times.Until.IsZero() {
		narrowed, report.Scope = append(narrowed, g.queryBody(times)), report.Scope+describeRange(times)
	}
	if !indexed {
		report.Scope += ", read whole since some fields may not be indexed (--field '*')"
	} else if notable, err := g.prepare(ctx); err == nil && g.plan.OnlyNotable && len(g.ids) > 0 {
		narrowed = append(narrowed, oneOf(notable, not(anyChoice(g.ids))))
	}
	asked := allOf(narrowed...)
	err := g.readAll(ctx, asked)
	if err == nil && len(narrowed) > 0 && len(g.ids) > 0 {
		for spellings := range slices.Chunk(g.plan.Seen(), termsAtOnce) {
			var named []object
			for _, id := range g.ids {
				named = append(named, among(id.column, spellings))
			}
			if err = g.readAll(ctx, allOf(not(asked), oneOf(named...))); err != nil {
				break
			}
		}
	}
	if g.summed.Load() > 0 {
		report.Scope += ", grouped by the cluster"
	}
	if err != nil {
		report.Problems = []source.Problem{{Path: g.String(), Err: err}}
	}
	return report
}

// readAll passes on each document that query matches, in a sum or as a stream.
func (g *grouped) readAll(ctx context.Context, query object) error {
	var inSums []object
	for _, id := range g.ids {
		if g.plain == nil {
			break
		}
		notIDs, err := g.sum(ctx, id, allOf(query, g.plain, id.query))
		switch {
		case err != nil && g.summed.Load() > 0:
			return err
		case err != nil: // as from a cluster that runs no scripts
			g.plain, inSums = nil, nil
		default:
			inSums = append(inSums, allOf(g.plain, id.query, not(among(id.column, notIDs))))
		}
	}
	return g.read(ctx, allOf(query, not(oneOf(inSums...))), g.use)
}

// prepare finds out what can be summed up, and returns a query for the documents
// that may be notable. If it fails, documents can still be read whole.
func (g *grouped) prepare(ctx context.Context) (notable object, err error) {
	if g.schema, err = g.readSchema(ctx); err != nil {
		return nil, err
	}
	g.keys = g.plan.Keys(g.schema.fields())
	g.ids, g.services = g.schema.choices(g.keys.IDs), g.schema.choices(g.keys.Services)
	if len(g.ids) == 0 {
		return nil, nil
	}
	var calm []object
	for _, level := range g.schema.choices(g.keys.Levels) {
		values, err := g.distinct(ctx, level.column)
		if err != nil {
			return nil, err
		}
		calm = append(calm, allOf(level.query, among(level.column, slices.DeleteFunc(values, g.plan.Notable))))
	}
	notable = oneOf(slices.Concat([]object{not(oneOf(calm...))}, g.failingStatuses(), g.holdingTexts())...)
	if g.schema.column(g.config.TimeField, dateTypes) == g.config.TimeField {
		g.plain = allOf(not(notable), anyChoice(g.services), exists(g.config.TimeField),
			g.readable(g.keys.Kinds, keywordTypes), g.readable(g.keys.Causes, keywordTypes), g.readable(g.keys.Durations, numberTypes))
	}
	return notable, nil
}

// columnOf returns the column that a script reads for the first of fields, or "".
func (g *grouped) columnOf(fields, types []string) string {
	if len(fields) == 0 {
		return ""
	}
	return g.schema.column(fields[0], types)
}

// readable matches the documents that have none of fields, or have it where a script looks.
func (g *grouped) readable(fields, types []string) object {
	if column := g.columnOf(fields, types); column != "" {
		return oneOf(not(exists(fields...)), exists(column))
	}
	return not(exists(fields...))
}

// failingStatuses also matches words such as "ok", which sort after digits.
func (g *grouped) failingStatuses() (queries []object) {
	for _, field := range g.keys.Statuses {
		query := exists(field)
		if column := cmp.Or(g.schema.column(field, numberTypes), g.schema.column(field, keywordTypes)); column != "" {
			query = allOf(query, not(object{"range": object{column: object{"lt": strconv.Itoa(g.plan.FailingStatus)}}}))
		}
		queries = append(queries, query)
	}
	return queries
}

var word = regexp.MustCompile(`[A-Za-z]+|[0-9]+`)

// holdingTexts matches the documents that may hold one of the plan's values or
// texts. A text is sought by its longest word, which no usual analyzer splits.
func (g *grouped) holdingTexts() (queries []object) {
	if phrases := slices.Concat(g.plan.Values, g.plan.Texts); len(phrases) > 0 {
		queries = append(queries, g.queryBody(Query{Phrases: phrases, families: g.families}))
	}
	fields := slices.DeleteFunc(g.schema.fields(), func(field string) bool {
		return !g.schema.hasType(field, stringTypes) || g.schema.hasType(field, slices.Concat(numberTypes, dateTypes))
	})
	for _, text := range g.plan.Texts {
		words := word.FindAllString(text, -1)
		if len(words) == 0 || len(fields)*len(g.plan.Texts) > mostWildcards {
			return []object{allOf()}
		}
		longest := slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
		for _, field := range fields {
			queries = append(queries, object{"wildcard": object{field: object{"value": "*" + longest + "*", "case_insensitive": true}}})
		}
	}
	return queries
}
