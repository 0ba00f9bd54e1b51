package opensearch

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The queries here only pick candidates. The server's analyzers decide what they
// match, so each document is checked as a line of a file is.

// An object is a part of a request's body.
type object map[string]any

var everything = object{"match_all": object{}}

func allOf(queries ...object) object { return object{"bool": object{"filter": queries}} }

func anyOf(queries ...object) object {
	if len(queries) == 0 {
		return object{"match_none": object{}}
	}
	return object{"bool": object{"should": queries, "minimum_should_match": 1}}
}

func not(query object) object { return object{"bool": object{"must_not": query}} }

func inIndices(names []string) object { return object{"terms": object{"_index": names}} }

// ask returns the queries that clauses gives for each field, fit for any index.
func (s *survey) ask(clauses func(field) []object) (all []object) {
	for _, f := range s.sortedFields() {
		for _, clause := range clauses(f) {
			if f.nested != "" {
				clause = object{"nested": object{"path": f.nested, "query": clause}}
			}
			if f.nested != "" || s.mixed[f.name] { // a shard of another index drops the clause before it reads it
				clause = allOf(inIndices(s.fields[f]), clause)
			}
			all = append(all, clause)
		}
	}
	return all
}

// holding asks a field for phrases. On text, a term query would miss an ID that
// was cut into words, and a plain match would take any one of them.
func holding(f field, phrases []string) (clauses []object) {
	if f.kind == keyword || f.kind == shortKeyword {
		return []object{{"terms": object{f.name: phrases}}}
	}
	for _, phrase := range phrases {
		switch {
		case f.kind == text:
			clauses = append(clauses, object{"match_phrase": object{f.name: object{"query": phrase, "zero_terms_query": "all"}}})
		case f.kind != number || strings.Trim(phrase, "0123456789.:-") == "":
			clauses = append(clauses, object{"match": object{f.name: object{"query": phrase, "operator": "and", "lenient": true}}})
		}
	}
	return clauses
}

// insideValues asks a keyword, which may be a whole message, for phrases anywhere in it.
func insideValues(f field, phrases []string) (clauses []object) {
	if f.kind != keyword && f.kind != shortKeyword {
		return nil
	}
	for _, core := range cores(phrases) {
		clauses = append(clauses, containing(f.name, core))
	}
	return clauses
}

// insideWords asks text for what an analyzer joined to its neighbours, as the
// standard one does in id_X and id:X. The server has to go through all its words.
func insideWords(f field, phrases []string) (clauses []object) {
	if f.kind != text && f.kind != words {
		return nil
	}
	for _, core := range cores(phrases) {
		var parts []object
		for _, w := range word.FindAllString(core, 4) {
			parts = append(parts, containing(f.name, w))
		}
		if len(parts) > 0 {
			clauses = append(clauses, allOf(parts...))
		}
	}
	return clauses
}

var wildcardEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`)

func containing(name, part string) object {
	return object{"wildcard": object{name: object{"value": "*" + wildcardEscaper.Replace(part) + "*", "case_insensitive": true}}}
}

var (
	word = regexp.MustCompile(`[A-Za-z0-9]+`)
	// token is roughly what the standard analyzer keeps together.
	token = regexp.MustCompile(`\w+(?:\.\w+)*`)
)

// rarest returns the match in phrase that fewest other texts are likely to have.
func rarest(part *regexp.Regexp, phrase string) string {
	worth := func(w string) int {
		if strings.ContainsAny(w, "0123456789") {
			return len(phrase) + len(w)
		}
		return len(w)
	}
	return slices.MaxFunc(append(part.FindAllString(phrase, -1), ""), func(a, b string) int { return cmp.Compare(worth(a), worth(b)) })
}

// cores returns few texts of which each phrase holds one, in some letter case.
func cores(phrases []string) (found []string) {
	const rare = 10 // letters and digits
	all := slices.Clone(phrases)
	for i, phrase := range all {
		if w := rarest(word, phrase); len(w) >= rare {
			all[i] = w
		}
	}
	slices.SortStableFunc(all, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	for _, core := range all {
		if !holdsAny(core, found) {
			found = append(found, core)
		}
	}
	return found
}

// holdsAny ignores letter case.
func holdsAny(text string, parts []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, strings.ToLower(part)) })
}

// holdsWords is holdsAny for a server that sees only letters and digits.
func holdsWords(text string, phrases []string) bool {
	joined := func(s string) string { return strings.Join(word.FindAllString(s, -1), "") }
	text = joined(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return holdsAny(text, []string{joined(phrase)}) })
}

// being asks a field for any of thousands of IDs, in one clause.
func being(f field, ids []string) object {
	terms := ids
	switch f.kind {
	case text, words:
		terms = nil
		for _, id := range ids {
			terms = append(terms, id, strings.ToLower(rarest(token, id)))
		}
		slices.Sort(terms)
		terms = slices.Compact(terms)
	case number:
		terms = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { _, err := strconv.ParseInt(id, 10, 64); return err != nil })
	default:
	}
	return object{"terms": object{f.name: terms}}
}

// outside asks for the documents from before since or after until.
func (s *survey) outside(since, until time.Time, timeField string) object {
	var clauses []object
	for _, timeType := range slices.Sorted(maps.Keys(s.byTimeType)) {
		ranges := outsideRange(since, until, timeField, timeType)
		if len(ranges) > 0 && len(s.byTimeType) > 1 {
			ranges = []object{allOf(inIndices(s.byTimeType[timeType]), anyOf(ranges...))}
		}
		clauses = append(clauses, ranges...)
	}
	return anyOf(clauses...)
}

// outsideRange returns queries for the times that are not wanted. Asking for
// what to leave out keeps the documents whose time is missing or makes no sense.
func outsideRange(since, until time.Time, field, kind string) (ranges []object) {
	add := func(bounds object) { ranges = append(ranges, object{"range": object{field: bounds}}) }
	switch kind {
	case "date", "date_nanos":
		// Seconds that the server took for milliseconds fall in January 1970.
		const format, earliest = "strict_date_optional_time", "1971-01-01T00:00:00Z" // whatever format the mapping has
		if since.Year() > 1971 {
			add(object{"gte": earliest, "lt": since.UTC().Format(time.RFC3339Nano), "format": format})
		}
		if !until.IsZero() {
			add(object{"gt": until.UTC().Format(time.RFC3339Nano), "format": format})
		}
	case "long", "unsigned_long", "double", "float", "integer":
		// A number's size tells its unit, as it does in a file.
		const first, last = 1e8, 9e9 // seconds
		const slack = 256            // seconds, which is more than a float loses
		largest := map[bool]int64{true: math.MaxInt32, false: math.MaxInt64}[kind == "integer"]
		for unit := int64(1); unit <= 1e9 && unit <= largest/first; unit *= 1000 {
			at := func(seconds int64) int64 { return min(max(first, min(seconds, last))*unit, largest) }
			if !since.IsZero() {
				add(object{"gte": at(first), "lt": at(since.Unix() - slack)})
			}
			if !until.IsZero() {
				add(object{"gt": at(until.Unix() + slack), "lte": at(last)})
			}
		}
	}
	return ranges
}
