package opensearch

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A schema holds what the indices can do with each field, by name and then by type.
type schema map[string]map[string]struct{ Searchable, Aggregatable bool }

var (
	keywordTypes = []string{"keyword", "constant_keyword"}
	stringTypes  = []string{"text", "match_only_text", "keyword", "wildcard"}
	numberTypes  = []string{"long", "integer", "short", "double", "float", "half_float", "scaled_float"}
	dateTypes    = []string{"date", "date_nanos"}
)

func (x *Index) readSchema(ctx context.Context) (schema, error) {
	reply, err := x.call(ctx, http.MethodPost, "/"+url.PathEscape(x.config.Pattern)+"/_field_caps?allow_no_indices=false&fields=*", object{})
	var caps struct{ Fields schema }
	if err == nil {
		err = json.Unmarshal(reply, &caps)
	}
	return caps.Fields, err
}

// fields returns the names of the fields that documents give values for.
func (s schema) fields() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool {
		_, isObject := s[name]["object"]
		dot := strings.LastIndexByte(name, '.')
		isSubField := dot >= 0 && s.hasType(name[:dot], stringTypes) && !s.hasType(name[:dot], []string{"object"})
		return isSubField || isObject && len(s[name]) == 1
	})
}

func (s schema) hasType(field string, types []string) bool {
	return slices.ContainsFunc(types, func(name string) bool {
		_, ok := s[field][name]
		return ok
	})
}

// column returns the field, or its sub-field, that every index can aggregate as
// one of types. It returns "" if there is none.
func (s schema) column(field string, types []string) string {
	for _, name := range []string{field, field + ".keyword", field + ".raw"} {
		fits := len(s[name]) > 0
		for kind, can := range s[name] {
			fits = fits && can.Searchable && can.Aggregatable && slices.Contains(types, kind)
		}
		if fits {
			return name
		}
	}
	return ""
}

// A choice is the documents in which one of a list of fields is the first that
// they have, and has a value in its column.
type choice struct {
	field, column string
	query         object
}

func (s schema) choices(fields []string) []choice {
	var choices []choice
	for i, field := range fields {
		if column := s.column(field, keywordTypes); column != "" {
			choices = append(choices, choice{field, column, allOf(exists(column), not(exists(fields[:i]...)))})
		}
	}
	return choices
}

func anyChoice(choices []choice) object {
	queries := make([]object, len(choices))
	for i, c := range choices {
		queries[i] = c.query
	}
	return oneOf(queries...)
}

// exists matches the documents that have any of fields.
func exists(fields ...string) object {
	queries := make([]object, len(fields))
	for i, field := range fields {
		queries[i] = object{"exists": object{"field": field}}
	}
	return oneOf(queries...)
}

// oneOf is anyOf for a list that may be empty, and then matches nothing.
func oneOf(queries ...object) object {
	switch len(queries) {
	case 0:
		return object{"match_none": object{}}
	case 1:
		return queries[0]
	default:
		return anyOf(queries...)
	}
}

func allOf(queries ...object) object {
	return filtered(append([]object{}, queries...))
}

func not(query object) object { return object{"bool": object{"must_not": query}} }

func among(column string, values []string) object {
	return object{"terms": object{column: append([]string{}, values...)}}
}
