package opensearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A kind says how a field can be asked for an ID. Of the ways in which one value
// is indexed, the first kind here is the best.
type kind uint8

const (
	keyword      kind = iota // the whole value is one term
	text                     // words, with their positions
	words                    // words alone
	shortKeyword             // a keyword, unless it is longer than ignore_above
	flat                     // an object whose values are found only whole
	number
	unindexed
	other // what cannot hold an ID
)

func kindOf(mapping gjson.Result) kind {
	k := other
	switch mapping.Get("type").Str {
	case "keyword", "wildcard", "constant_keyword":
		if k = keyword; mapping.Get("ignore_above").Exists() {
			k = shortKeyword
		}
	case "text", "search_as_you_type", "annotated_text":
		if k = text; slices.Contains([]string{"docs", "freqs"}, mapping.Get("index_options").Str) {
			k = words
		}
	case "match_only_text":
		k = words
	case "flat_object", "flattened":
		k = flat
	case "long", "unsigned_long", "integer", "short", "byte", "double", "float", "half_float", "scaled_float", "date", "date_nanos", "ip":
		k = number
	}
	if k < number && mapping.Get("index").String() == "false" { // a number is found by its doc values
		return unindexed
	}
	return k
}

// A field is a place where some indices may have an ID.
type field struct {
	name string
	kind kind
	// nested is the path of the nested object that it is in, or "".
	nested string
}

// A survey is what the mappings say of where an ID can be found. Its maps give
// the names of indices.
type survey struct {
	// unknown is why the mappings could not be read, if they could not.
	unknown error
	fields  map[field][]string
	// byTimeType goes by the type of the time field, which is "" if there is none.
	byTimeType map[string][]string
	// blind goes by the wanted fields whose text is kept but cannot be asked for.
	blind map[string][]string
	// typed holds the wanted fields that are not for text. With ignore_malformed, they keep text unindexed.
	typed map[string]bool
	// trimmed holds the indices whose _source leaves out fields.
	trimmed map[string]bool

	// types holds a type for each name, and mixed the names that have others too.
	types map[string]string
	mixed map[string]bool
	// mapped holds those of the config's fields that some index has.
	mapped map[string]bool
}

// surveyOnce reads the mappings of the open indices.
func (x *Index) surveyOnce(ctx context.Context) *survey {
	if x.surveyed != nil {
		return x.surveyed
	}
	s := &survey{
		fields: make(map[field][]string), byTimeType: make(map[string][]string), blind: make(map[string][]string),
		typed: make(map[string]bool), trimmed: make(map[string]bool), types: make(map[string]string), mixed: make(map[string]bool), mapped: make(map[string]bool),
	}
	if err := x.readMappings(ctx, s); err != nil {
		s = &survey{unknown: err, byTimeType: map[string][]string{"date": nil}}
	}
	x.surveyed = s
	return s
}

func (x *Index) readMappings(ctx context.Context, s *survey) error {
	if strings.Contains(x.config.Pattern, ":") {
		return errors.New("a remote cluster gives none")
	}
	reply, err := x.call(ctx, http.MethodGet, "/"+url.PathEscape(x.config.Pattern)+"/_mapping?expand_wildcards=open", nil)
	if err != nil {
		return err
	}
	for name, index := range gjson.ParseBytes(reply).ForEach {
		mapping := index.Get("mappings")
		if !mapping.IsObject() {
			return fmt.Errorf("the answer is not a mapping: %s", x.quote(string(reply)))
		}
		w := mappingWalker{survey: s, wanted: x.config.Fields, index: name.Str, leaves: make(map[string]gjson.Result)}
		w.object("", "", mapping, false)
		w.named()
		timeType := w.leaves[w.resolve(x.config.TimeField)].Get("type").Str
		s.byTimeType[timeType] = append(s.byTimeType[timeType], name.Str)
		s.trimmed[name.Str] = mapping.Get("_source.excludes.0").Exists() || mapping.Get("_source.includes.0").Exists()
	}
	if len(s.byTimeType) == 0 {
		return errors.New("the server gave none")
	}
	return nil
}

// sortedFields gives the same queries each time.
func (s *survey) sortedFields() []field {
	return slices.SortedFunc(maps.Keys(s.fields), func(a, b field) int {
		return cmp.Or(strings.Compare(a.name, b.name), cmp.Compare(a.kind, b.kind), strings.Compare(a.nested, b.nested))
	})
}

// A mappingWalker goes through the fields of one index.
type mappingWalker struct {
	*survey
	// wanted is [Config.Fields].
	wanted []string
	index  string
	leaves map[string]gjson.Result
	// unmapped has the starts of the names whose fields are not indexed unless they are mapped.
	unmapped []string
}

func (w *mappingWalker) object(prefix, nested string, mapping gjson.Result, static bool) {
	if dynamic := mapping.Get("dynamic").String(); dynamic != "" {
		static = strings.HasPrefix(dynamic, "false") || dynamic == "runtime"
	}
	if mapping.Get("type").Str == "nested" {
		nested = strings.TrimSuffix(prefix, ".")
	}
	for key, child := range mapping.Get("properties").ForEach {
		if kind := child.Get("type").Str; kind == "" || kind == "object" || kind == "nested" || kind == "passthrough" {
			w.object(prefix+key.Str+".", nested, child, static)
		} else {
			w.leaf(prefix+key.Str, nested, child)
		}
	}
	if static || mapping.Get("enabled").String() == "false" {
		if w.unmapped = append(w.unmapped, prefix); len(w.wanted) == 0 {
			w.addBlind(prefix + "* (unmapped)")
		}
	}
}

// leaf notes the best of the ways in which a field's value is indexed.
func (w *mappingWalker) leaf(name, nested string, mapping gjson.Result) {
	best, wanted := field{name, w.see(name, nested, mapping), nested}, w.wants(name)
	for key, part := range mapping.Get("fields").ForEach {
		f := field{name + "." + key.Str, w.see(name+"."+key.Str, nested, part), nested}
		if !wanted && w.wants(f.name) {
			w.add(f)
		} else if f.kind < best.kind {
			best = f
		}
	}
	if wanted {
		w.add(best)
	}
}

func (w *mappingWalker) see(name, nested string, mapping gjson.Result) kind {
	w.leaves[name] = mapping
	k := kindOf(mapping)
	shape := fmt.Sprint(k, nested)
	if old, ok := w.types[name]; ok && old != shape {
		w.mixed[name] = true
	}
	w.types[name] = shape
	return k
}

func (w *mappingWalker) wants(name string) bool {
	wants := len(w.wanted) == 0
	for _, pattern := range w.wanted {
		if matches(pattern, name) {
			wants, w.mapped[pattern] = true, true
		}
	}
	return wants
}

func (w *mappingWalker) add(f field) {
	if f.kind < unindexed {
		w.fields[f] = append(w.fields[f], w.index)
	}
	if f.kind == unindexed {
		w.addBlind(f.name)
	}
	if f.kind == number || f.kind == other {
		w.typed[f.name] = true
	}
}

func (w *mappingWalker) addBlind(name string) { w.blind[name] = append(w.blind[name], w.index) }

// resolve returns the field that an alias stands for, or else name.
func (w *mappingWalker) resolve(name string) string {
	return cmp.Or(w.leaves[name].Get("path").Str, name)
}

// named notes the wanted fields that are no leaves of the mapping: those behind
// an alias, inside a flat object or in an object that maps no new fields.
func (w *mappingWalker) named() {
	for _, name := range w.wanted {
		if target := w.resolve(name); target != name {
			w.add(field{name: target, kind: kindOf(w.leaves[target])})
		}
		if w.leaves[name].Exists() || strings.Contains(name, "*") {
			continue
		}
		for i, b := range name {
			if b == '.' && kindOf(w.leaves[name[:i]]) == flat {
				w.mapped[name] = true
				w.add(field{name: name[:i], kind: flat})
			}
		}
		if slices.ContainsFunc(w.unmapped, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			w.addBlind(name)
		}
	}
}

// matches reports whether name fits a pattern in which * is any text.
func matches(pattern, name string) bool {
	const slash = "\x00" // which path.Match does not stop at
	escaper := strings.NewReplacer("/", slash, `\`, `\\`, "?", `\?`, "[", `\[`)
	ok, _ := path.Match(escaper.Replace(pattern), strings.ReplaceAll(name, "/", slash)) // no pattern is bad, once escaped
	return ok
}
