// Package record is the second stage of the pipeline, with package assemble. It
// knows what logs look like: the envelopes that containers put
// around lines, which lines start a record, and how each format writes its
// time, level, service and message.
//
// A logger's format is one row in textFormats or in keyedFormats. What other tools
// put around a record is read by general rules: for a prefix, a wrapper, a batch
// and a table, each in the file of that name.
package record

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Record is one logged event.
type Record struct {
	Source string
	// Line is where the record starts, from 1. It is 0 if Source has no lines.
	Line int
	// Offset is where that line starts in the text of Source.
	Offset int64
	// Part tells apart the records of a line that holds many.
	Part int

	// Time is zero if the record has none.
	Time time.Time
	// NeighbourTime is, for a record with no time, the time of its neighbour in Source.
	NeighbourTime time.Time
	Assumed       Assumption
	// Precision is what the last digit of Time counted.
	Precision time.Duration
	// AtStart means that Time is when the work that the record tells of began,
	// and not when it ended.
	AtStart bool

	Service string
	Level   string
	Message string
	// Fields are the fields other than those above, in the order logged.
	Fields Fields
	// Detail holds the continuation lines, such as a stack trace.
	Detail []string
	// Raw is the record as it was logged, with fragments rejoined and each
	// line but the last ending in "\n".
	Raw string

	// Cut means that the record had more lines than the limit. Its Detail says so.
	Cut bool
	// Context marks a record that is shown only because it is next to a hit.
	Context bool

	// hasColumns means that a layout has been read, so no outer layer need try.
	hasColumns bool
}

// Clone returns a copy that stays as it is when r is reused.
func (r *Record) Clone() *Record {
	clone := *r
	clone.Fields, clone.Detail = slices.Clone(r.Fields), slices.Clone(r.Detail)
	return &clone
}

// SortTime returns the time that gives the record its place, or else zero.
func (r *Record) SortTime() time.Time {
	if r.Time.IsZero() {
		return r.NeighbourTime
	}
	return r.Time
}

// Value returns the value under the first of names that there is, or "". They are
// in the form that [FoldKey] gives.
func (r *Record) Value(names ...string) string {
	for _, name := range names {
		if value, ok := r.Field(name); ok {
			return value
		}
	}
	return ""
}

// Field returns the value under name, which is in the form that [FoldKey] gives.
// A key that is only nested under that name comes second, and last comes the
// message, where text formats keep their fields.
func (r *Record) Field(name string) (value string, ok bool) {
	for _, f := range slices.Backward(r.Fields) {
		if KeyIs(f.Key, name) {
			return f.Value, true
		}
		if !ok && strings.IndexByte(f.Key, '.') >= 0 && Names(f.Key, name) {
			value, ok = f.Value, true
		}
	}
	if ok {
		return value, true
	}
	for pair := range Pairs(r.Message[:min(len(r.Message), textReach)]) {
		if Names(pair.Key, name) {
			if usualFact(name).meaning.IsID() {
				return unescaped(pair.Value), true
			}
			return pair.Value, true
		}
	}
	return "", false
}

// wrap fills in r from an outer layer. In all but the time, the program knows
// better than what collected its output.
func (r *Record) wrap(outer *Record) {
	r.setStamp(better(r.stamp(), outer.stamp()))
	r.Service = cmp.Or(r.Service, outer.Service)
	r.Level = cmp.Or(r.Level, outer.Level)
	own := r.Fields[:min(len(r.Fields), 256)] // which keeps the time linear
	for _, f := range outer.Fields {
		// Of a repeated key the last value counts, and that must not be the collector's.
		if own.Get(f.Key) == "" || usualFact(f.Key).meaning == NoMeaning {
			r.Fields = append(r.Fields, f)
		}
	}
}

// A Field is a key and its value. Keys of nested objects are joined with dots.
type Field struct{ Key, Value string }

// Fields is a list in which a key may repeat.
type Fields []Field

// Get returns the first value of key, or "".
func (fields Fields) Get(key string) string {
	for _, f := range fields {
		if f.Key == key {
			return f.Value
		}
	}
	return ""
}

// has reports whether there is a field under one of names, which are folded.
func (fields Fields) has(names ...string) bool {
	for _, f := range fields {
		for _, name := range names {
			if Names(f.Key, name) {
				return true
			}
		}
	}
	return false
}

// FoldKey returns what trace_id, traceId, TraceID and trace.id have in common.
func FoldKey(key string) string { return string(appendFolded(make([]byte, 0, 64), key)) }

func appendFolded(folded []byte, key string) []byte {
	for i := range len(key) {
		switch b := key[i]; {
		case 'A' <= b && b <= 'Z':
			folded = append(folded, b|0x20)
		case !isKeyPunctuation(b):
			folded = append(folded, b)
		}
	}
	return folded
}

func isKeyPunctuation(b byte) bool { return b == '_' || b == '-' || b == '.' || b == ' ' }

// KeyIs reports whether FoldKey(key) is folded, and is quicker.
func KeyIs(key, folded string) bool {
	if len(key) < len(folded) {
		return false
	}
	n := 0
	for i := range len(key) {
		b := key[i]
		if 'A' <= b && b <= 'Z' {
			b |= 0x20
		}
		if n < len(folded) && b == folded[n] {
			n++
		} else if !isKeyPunctuation(b) {
			return false
		}
	}
	return n == len(folded)
}

// Names reports whether key is called name, which is in the form that [FoldKey]
// gives. A nested key also goes by its last parts.
func Names(key, name string) bool {
	for ok := true; ok && len(key) >= len(name); _, key, ok = strings.Cut(key, ".") {
		if KeyIs(key, name) {
			return true
		}
	}
	return false
}

var colourCode = regexp.MustCompile(`\x1b(?:\[[0-9;:?]*[A-Za-z]|\(B)`)

// StripColours removes a terminal's colour and cursor codes.
func StripColours(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colourCode.ReplaceAllString(text, "")
}

// plainText takes off what a terminal or a web page added to text.
func plainText(text string) string {
	if text = StripColours(text); strings.Contains(text, " ") {
		return text
	}
	return strings.ReplaceAll(text, "\u00a0", " ")
}
