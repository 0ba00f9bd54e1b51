package request

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// MaxConditions is how many conditions and texts a [Filter] may hold together.
const MaxConditions = 64

// A Filter selects requests, which must pass all its parts. The zero value passes all.
type Filter struct {
	Failed, Recovered bool
	// Slower, unless nil, is a duration to exceed.
	Slower *time.Duration
	// Where and Texts must each be met by some record of the request.
	Where    []Condition
	Texts    []string
	Services []string
	// Since and Until, unless zero, bound a time that the request must overlap.
	// A request with no time passes.
	Since, Until time.Time
}

// overlaps reports whether the filter's time takes in some of from to to.
func (f *Filter) overlaps(from, to time.Time) bool {
	return from.IsZero() || !to.Before(f.Since) && (f.Until.IsZero() || !from.After(f.Until))
}

// searchable matches the values that a cluster can be asked for: words and whole
// numbers. It keeps other numbers, times and addresses in forms of its own.
var searchable = regexp.MustCompile(`^(?:\d+|[\w.@/-]*[A-Za-z][\w.@/-]*)$`)

// value returns the longest text that every request which passes has logged as it is, or "".
func (f *Filter) value() (longest string) {
	for _, c := range f.Where {
		// A record may have its parts in other words, or from the name of its index.
		derived := c.class || c.isPart || c.name == "status" || c.name == "method" || c.name == "path"
		if c.operator == "=" && !derived && searchable.MatchString(c.value) && c.value != "true" && c.value != "false" && len(c.value) > len(longest) {
			longest = c.value
		}
	}
	return longest
}

// A field is a key as a user gave it.
type field struct {
	Key  string
	name string // folded
	// isPart means that a record does not keep the key among its fields.
	isPart bool
}

func newField(key string, keys *record.Keys) field {
	m := keys.Meaning(key)
	return field{key, record.FoldKey(key), m != record.NoMeaning && m <= record.KeyPayload}
}

// part returns the part of a record that goes by the field's name, whatever the log calls it.
func (k *field) part(r *record.Record, f *record.Facts) string {
	switch k.name {
	case "level":
		return r.Level
	case "service":
		return r.Service
	case "message", "msg":
		return r.Message
	case "status":
		return f.Status
	case "method":
		return f.Method
	case "path":
		return f.Path
	default:
		return ""
	}
}

// values yields those that r has under the key: among its fields, or as key=value in text.
func (k *field) values(r *record.Record, text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, f := range slices.Backward(r.Fields) {
			if record.Names(f.Key, k.name) && !yield(f.Value) {
				return
			}
		}
		for pair := range record.Pairs(text) {
			if record.Names(pair.Key, k.name) && !yield(pair.Value) {
				return
			}
		}
	}
}

// text returns where in r the key may be, besides its fields.
func (k *field) text(r *record.Record) string {
	if k.isPart {
		return r.Raw
	}
	return r.Message
}

// value returns the one value that r has under the key, or "".
func (k *field) value(r *record.Record, f *record.Facts) string {
	if part := k.part(r, f); part != "" {
		return part
	}
	for value := range k.values(r, k.text(r)) {
		return value
	}
	return ""
}

// A Condition compares a record's field with a value.
type Condition struct {
	field
	operator, value string
	// class means that value is the first digit of a status.
	class bool
	// scale, unless nil, turns a value into what is compared with bound.
	scale func(string) (float64, bool)
	bound float64
	// timesWork means that the key is a duration's, and bound is in nanoseconds.
	timesWork bool
}

var (
	conditionSyntax = regexp.MustCompile(`(?s)^\s*([^=<>!~]+?)\s*(!=|<=|>=|<|>|=)\s*([^=~>\s].*?)?\s*$`)
	statusClass     = regexp.MustCompile(`^[1-5](?:xx|XX)$`)
)

// ParseCondition reads one such as order=A-1017, status=5xx or attempts>=3.
func ParseCondition(text string, keys *record.Keys) (Condition, error) {
	m := conditionSyntax.FindStringSubmatch(text)
	if m == nil || record.FoldKey(m[1]) == "" {
		return Condition{}, fmt.Errorf("%q is not a key, one of = != < <= > >=, and a value, such as order=A-1017 or 'attempts>=3'", text)
	}
	c := Condition{field: newField(m[1], keys), operator: m[2], value: m[3]}
	isStatus := keys.Meaning(c.Key) == record.KeyStatus
	level, isLevel := record.ParseLevel(c.value)
	if isLevel = isLevel && c.name == "level"; isLevel && c.isEquality() {
		c.scale = levelRank
		c.bound, _ = levelRank(level)
	}
	if c.isEquality() {
		if c.class = statusClass.MatchString(c.value); !c.class && isStatus && c.value != "" && isDigit(c.value[0]) && strings.ContainsAny(c.value, "xX*?,|") {
			return c, fmt.Errorf("%q is no status; give one such as status=502, status=5xx or 'status>=400'", c.value)
		}
		return c, nil
	}
	scales := []func(string) (float64, bool){number, nanoseconds}
	if isLevel {
		scales = []func(string) (float64, bool){levelRank}
	}
	for i, scale := range scales {
		if bound, ok := scale(c.value); ok {
			c.scale, c.bound, c.timesWork = scale, bound, i == 1 && keys.Meaning(c.Key) == record.KeyDuration
			return c, nil
		}
	}
	return c, fmt.Errorf("%s needs a number, a duration or a level, such as 'status>=500', 'duration>1.5s' or 'level>=warn', not %q", c.operator, c.value)
}

func (c *Condition) isEquality() bool { return c.operator == "=" || c.operator == "!=" }

func number(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && !math.IsNaN(n)
}

func nanoseconds(text string) (float64, bool) {
	d, err := time.ParseDuration(text)
	return float64(d), err == nil
}

func levelRank(text string) (float64, bool) {
	rank := record.LevelRank(text)
	return float64(rank), rank >= 0
}

func (c *Condition) holds(order int) bool {
	switch c.operator {
	case "=":
		return order == 0
	case "!=":
		return order != 0
	default:
		return order == 0 && len(c.operator) == 2 || order < 0 && c.operator[0] == '<' || order > 0 && c.operator[0] == '>'
	}
}

// A tester tests records for one condition, for one goroutine.
type tester struct {
	Condition
	// seen means that some record had the key, and compared that its value could be compared.
	seen, compared bool
}

func (t *tester) accepts(value string) bool {
	t.seen = true
	order := strings.Compare(value, t.value)
	if t.class && len(value) >= 3 && value[0] == t.value[0] && isDigit(value[1]) && isDigit(value[2]) && (len(value) == 3 || value[3] == ' ') {
		order = 0
	}
	if t.scale != nil {
		if n, ok := t.scale(value); ok {
			order = cmp.Compare(n, t.bound)
		} else if !t.isEquality() {
			return false
		}
	}
	t.compared = true
	return t.holds(order)
}

func (t *tester) metBy(r *record.Record, f *record.Facts) bool {
	if t.timesWork && f.Timed {
		t.seen, t.compared = true, true
		return t.holds(cmp.Compare(float64(f.Duration), t.bound))
	}
	// The same part may be spelled in two ways, which must not pass for two values.
	if part := t.part(r, f); part != "" {
		if met := t.accepts(part); met || t.operator != "=" {
			return met
		}
	}
	texts := []string{t.text(r), ""}
	if t.operator == "=" && !t.class { // an exact value is worth seeking anywhere, since most records lack it
		if texts = []string{r.Message, r.Raw}; t.compared && !strings.Contains(r.Raw, t.value) && !strings.Contains(r.Message, t.value) {
			texts = []string{""}
		}
	}
	for _, text := range texts {
		for value := range t.values(r, text) {
			if t.accepts(value) {
				return true
			}
		}
	}
	return false
}

// testers test records for a filter's conditions and texts, for one goroutine.
type testers struct {
	where []tester
	texts []string // in upper case
}

func newTesters(f *Filter) (t testers) {
	for _, c := range f.Where {
		t.where = append(t.where, tester{Condition: c})
	}
	for _, text := range f.Texts {
		t.texts = append(t.texts, strings.ToUpper(text))
	}
	return t
}

// met returns a bit for each condition that r meets, and then for each text.
func (t *testers) met(r *record.Record, f *record.Facts) (bits uint64) {
	for i := range t.where {
		if t.where[i].metBy(r, f) {
			bits |= 1 << i
		}
	}
	if len(t.texts) == 0 {
		return bits
	}
	all := strings.ToUpper(readable(r))
	for i, text := range t.texts {
		if strings.Contains(all, text) {
			bits |= 1 << (len(t.where) + i)
		}
	}
	return bits
}

// readable returns r as it was logged and, if that has escapes, as it reads without them.
func readable(r *record.Record) string {
	if !strings.ContainsAny(r.Raw, "\\\x1b") && !strings.Contains(r.Raw, `""`) {
		return r.Raw
	}
	parts := append([]string{r.Raw, r.Message}, r.Detail...)
	for _, f := range r.Fields {
		parts = append(parts, f.Value)
	}
	return strings.Join(parts, "\n")
}
