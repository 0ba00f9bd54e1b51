package opensearch

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A layout is what a query must know of an index's mapping. Its lists are sorted.
type layout struct {
	// timeType is the type of the time field, or "" if the index lacks it.
	timeType string
	// nested lists the paths that only a nested query looks into.
	nested []string
	// positionless lists the text fields that cannot answer a phrase.
	positionless []string
}

// A family is the indices that have one layout.
type family struct {
	layout
	indices []string
}

// A survey is what the mappings say of where an ID can be found.
type survey struct {
	families []family
	// blind holds the wanted fields that some index keeps but does not index.
	blind map[string]bool
	// mapped holds those of the config's fields that some index has.
	mapped map[string]bool
}

// survey reads the mappings of the open indices.
func (x *Index) survey(ctx context.Context) (*survey, error) {
	reply, err := x.call(ctx, http.MethodGet, "/"+url.PathEscape(x.config.Pattern)+"/_mapping?expand_wildcards=open", nil)
	if err != nil {
		return nil, err
	}
	s := &survey{blind: make(map[string]bool), mapped: make(map[string]bool)}
	byLayout := make(map[string]int)
	for name, index := range gjson.ParseBytes(reply).ForEach {
		if !index.Get("mappings").IsObject() {
			return nil, fmt.Errorf("the answer is not a mapping: %s", x.quote(string(reply)))
		}
		w := mappingWalker{survey: s, config: &x.config, types: make(map[string]string)}
		w.object("", index.Get("mappings"), false)
		w.timeType = w.types[x.config.TimeField]
		if target, isAlias := strings.CutPrefix(w.timeType, "alias "); isAlias {
			w.timeType = w.types[target]
		}
		key := fmt.Sprint(w.layout)
		if _, ok := byLayout[key]; !ok {
			byLayout[key], s.families = len(s.families), append(s.families, family{layout: w.layout})
		}
		s.families[byLayout[key]].indices = append(s.families[byLayout[key]].indices, name.Str)
	}
	return s, nil
}

// gaps returns why the query would pass over places that may hold the ID.
func (s *survey) gaps(config *Config) (gaps []error) {
	for _, field := range config.Fields {
		if !s.mapped[field] && len(s.families) > 0 {
			gaps = append(gaps, fmt.Errorf("no index has a field %q with text in it (--field)", field))
		}
	}
	if blind := slices.Sorted(maps.Keys(s.blind)); len(blind) > 0 {
		const shown = 3
		names := strings.Join(blind[:min(len(blind), shown)], ", ")
		if len(blind) > shown {
			names += fmt.Sprintf(" and %d more", len(blind)-shown)
		}
		gaps = append(gaps, fmt.Errorf("not indexed, so not searched: %s (--field '*' asks for indexed fields only)", names))
	}
	return gaps
}

// A mappingWalker goes through the fields of one index.
type mappingWalker struct {
	*survey
	layout
	config *Config
	types  map[string]string
}

func (w *mappingWalker) object(name string, mapping gjson.Result, static bool) {
	if dynamic := mapping.Get("dynamic"); dynamic.Exists() {
		static = dynamic.String() == "false"
	}
	if mapping.Get("type").Str == "nested" {
		w.nested = append(w.nested, name)
	}
	if name != "" {
		name += "."
	}
	for key, field := range mapping.Get("properties").ForEach {
		if kind := field.Get("type").Str; kind == "" || kind == "object" || kind == "nested" || kind == "passthrough" {
			w.object(name+key.Str, field, static)
		} else {
			w.leaf(name+key.Str, field)
		}
	}
	if !static && mapping.Get("enabled").String() != "false" {
		return
	}
	if len(w.config.Fields) == 0 {
		w.blind[name+"* (unmapped)"] = true
	}
	for _, wanted := range w.config.Fields {
		if strings.HasPrefix(wanted, name) && w.types[wanted] == "" && !strings.Contains(wanted, "*") && !w.inFlattened(wanted) {
			w.blind[wanted], w.mapped[wanted] = true, true
		}
	}
}

func (w *mappingWalker) inFlattened(field string) bool {
	for i, b := range field {
		if b == '.' && isFlattened(w.types[field[:i]]) {
			return true
		}
	}
	return false
}

func isFlattened(kind string) bool { return kind == "flattened" || kind == "flat_object" }

var textTypes = []string{"text", "keyword", "wildcard", "match_only_text", "flattened", "flat_object"}

// leaf notes a field, and reports whether it or one of its own fields is indexed.
func (w *mappingWalker) leaf(name string, mapping gjson.Result) (indexed bool) {
	kind := mapping.Get("type").Str
	if w.types[name] = kind; kind == "alias" {
		w.types[name] += " " + mapping.Get("path").Str
	}
	indexed = mapping.Get("index").String() != "false"
	if options := mapping.Get("index_options").Str; kind == "text" && indexed && (options == "docs" || options == "freqs") && w.wants(name) {
		w.positionless = append(w.positionless, name)
	}
	covered := indexed
	for key, field := range mapping.Get("fields").ForEach {
		// A keyword of a text finds only the whole of it.
		own := w.leaf(name+"."+key.Str, field)
		covered = covered || own && (kind != "text" || field.Get("type").Str != "keyword")
	}
	named := slices.Contains(w.config.Fields, name)
	isPart := w.types[name[:max(0, strings.LastIndexByte(name, '.'))]] != "" // of another field, which has the same text
	if slices.Contains(textTypes, kind) && (named && !indexed || len(w.config.Fields) == 0 && !covered && !isPart) {
		w.blind[name] = true
	}
	for _, wanted := range w.config.Fields {
		if matches(wanted, name) || isFlattened(kind) && strings.HasPrefix(wanted, name+".") {
			w.mapped[wanted] = true
		}
	}
	return indexed
}

func (w *mappingWalker) wants(name string) bool {
	return len(w.config.Fields) == 0 || slices.ContainsFunc(w.config.Fields, func(wanted string) bool { return matches(wanted, name) })
}

// matches reports whether name fits a pattern in which * is any text.
func matches(pattern, name string) bool {
	const slash = "\x00" // which path.Match does not stop at
	escaper := strings.NewReplacer("/", slash, `\`, `\\`, "?", `\?`, "[", `\[`)
	ok, _ := path.Match(escaper.Replace(pattern), strings.ReplaceAll(name, "/", slash)) // no pattern is bad, once escaped
	return ok
}
