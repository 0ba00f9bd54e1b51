package opensearch

import (
	"math"
	"slices"
	"strings"
	"time"
)

// A Query asks for the documents that hold any of its phrases. The server's
// analyzers decide what that means, so each document still has to be checked.
type Query struct {
	Phrases []string
	// Since and Until, unless zero, leave out documents before and after them.
	// Documents with no time field are kept.
	Since, Until time.Time

	// families is empty if the mappings are not known.
	families []family
}

// An object is a part of a request's body.
type object map[string]any

// queryBody asks each family of indices in the way that its mapping allows.
func (x *Index) queryBody(query Query) object {
	switch len(query.families) {
	case 0:
		return filtered(x.filters(query, layout{timeType: "date", positionless: x.fields()}))
	case 1:
		return filtered(x.filters(query, query.families[0].layout))
	}
	var each []object
	for _, f := range query.families {
		// A shard drops the other families' clauses before it reads them.
		each = append(each, filtered(append([]object{{"terms": object{"_index": f.indices}}}, x.filters(query, f.layout)...)))
	}
	return anyOf(each...)
}

func (x *Index) fields() []string {
	if len(x.config.Fields) == 0 {
		return []string{"*"}
	}
	return x.config.Fields
}

func (x *Index) filters(query Query, l layout) []object {
	filters := []object{{"match_all": object{}}}
	if len(query.Phrases) > 0 {
		places := holding(query.Phrases, x.fields(), l.positionless)
		for _, path := range l.nested {
			if fields := fieldsUnder(path, x.fields()); len(fields) > 0 {
				places = append(places, object{"nested": object{"path": path, "query": anyOf(holding(query.Phrases, fields, l.positionless)...)}})
			}
		}
		filters[0] = anyOf(places...)
	}
	if outside := outsideRange(query, x.config.TimeField, l.timeType); len(outside) > 0 {
		filters = append(filters, object{"bool": object{"must_not": outside}})
	}
	return filters
}

// holding asks by phrase: on a text field, term would miss an ID that was cut
// into tokens, and match would take any one of them. A field with no positions
// is asked for all the tokens.
func holding(phrases, fields, positionless []string) (queries []object) {
	for _, phrase := range phrases {
		// Being lenient passes over numbers and dates.
		if !slices.Equal(fields, positionless) {
			queries = append(queries, object{"multi_match": object{"query": phrase, "type": "phrase", "fields": fields, "lenient": true}})
		}
		if len(positionless) > 0 {
			queries = append(queries, object{"multi_match": object{"query": phrase, "operator": "and", "fields": positionless, "lenient": true}})
		}
	}
	return queries
}

// fieldsUnder returns those of fields that may be inside the object at path.
func fieldsUnder(path string, fields []string) (under []string) {
	for _, field := range fields {
		if start, _, wild := strings.Cut(field, "*"); field == "*" {
			under = append(under, path+".*")
		} else if strings.HasPrefix(field, path+".") || wild && strings.HasPrefix(path+".", start) {
			under = append(under, field)
		}
	}
	return under
}

// outsideRange returns queries for the times that are not wanted. Asking for
// what to leave out keeps the documents whose time is missing or makes no sense.
func outsideRange(query Query, field, kind string) (ranges []object) {
	add := func(bounds object) { ranges = append(ranges, object{"range": object{field: bounds}}) }
	switch kind {
	case "date", "date_nanos":
		// Seconds that the server took for milliseconds fall in January 1970.
		const format, earliest = "strict_date_optional_time", "1971-01-01T00:00:00Z" // whatever format the mapping has
		if query.Since.Year() > 1971 {
			add(object{"gte": earliest, "lt": query.Since.UTC().Format(time.RFC3339Nano), "format": format})
		}
		if !query.Until.IsZero() {
			add(object{"gt": query.Until.UTC().Format(time.RFC3339Nano), "format": format})
		}
	case "long", "unsigned_long", "double", "float", "integer":
		// A number's size tells its unit, as it does in a file.
		const first, last = 1e8, 9e9 // seconds
		const slack = 256            // seconds, which is more than a float loses
		largest := map[bool]int64{true: math.MaxInt32, false: math.MaxInt64}[kind == "integer"]
		for unit := int64(1); unit <= 1e9 && unit <= largest/first; unit *= 1000 {
			at := func(seconds int64) int64 { return min(max(first, min(seconds, last))*unit, largest) }
			if !query.Since.IsZero() {
				add(object{"gte": at(first), "lt": at(query.Since.Unix() - slack)})
			}
			if !query.Until.IsZero() {
				add(object{"gt": at(query.Until.Unix() + slack), "lte": at(last)})
			}
		}
	}
	return ranges
}

func filtered(filters []object) object { return object{"bool": object{"filter": filters}} }

func anyOf(queries ...object) object {
	return object{"bool": object{"should": queries, "minimum_should_match": 1}}
}
