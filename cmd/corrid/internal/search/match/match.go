// Package match finds IDs in bytes: every spelling in one pass, and with no
// knowledge of lines or log formats.
package match

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"unsafe"
)

// Options change what counts as a match.
type Options struct {
	// Substring accepts a match that a letter or digit touches.
	Substring bool
	// Exact leaves out the other spellings of a ULID, a UUID or a trace ID.
	Exact bool
}

// A Kind says what was found.
type Kind uint8

// The kinds of occurrence.
const (
	Whole  Kind = iota // an ID
	Near               // an ID that is only part of a longer word
	Marker             // one of the strings given to [Matcher.WithMarkers]
)

// An Occurrence is something found at buf[Start:End].
type Occurrence struct {
	Start, End int
	Kind       Kind
}

// A needle is one string to look for.
type needle struct {
	text    []byte
	anyCase bool
	marker  bool
	// group is the same for needles whose fingerprints are alike, and so can
	// share a bucket of a filter. Empty means the fingerprint itself.
	group string
}

// A Matcher looks for a set of IDs. It is safe for concurrent use.
type Matcher struct {
	substring bool
	needles   []needle
	filters   []*filter
	shortest  int // the length of the shortest needle
}

// New returns a Matcher for ids, which come from [Clean].
func New(opts Options, ids ...string) *Matcher {
	var needles []needle
	for _, id := range ids {
		for _, n := range spell(id, opts.Exact) {
			if !slices.ContainsFunc(needles, func(have needle) bool { return have.equal(n.text) }) {
				needles = append(needles, n)
			}
		}
	}
	return compile(opts.Substring, needles)
}

// WithMarkers returns a Matcher that finds markers as well, in the same pass.
// Those of a group cost as much as one, if they are alike at their ends.
func (m *Matcher) WithMarkers(groups ...[]string) *Matcher {
	needles := slices.Clone(m.needles)
	for _, group := range groups {
		for _, marker := range group {
			needles = append(needles, needle{text: []byte(marker), marker: true, group: group[0]})
		}
	}
	return compile(m.substring, needles)
}

func compile(substring bool, needles []needle) *Matcher {
	m := &Matcher{substring: substring, needles: needles, shortest: maxLen}
	for _, n := range needles {
		m.shortest = min(m.shortest, len(n.text))
	}
	var buckets [][]needle
	indices := make(map[string]int)
	for _, n := range needles {
		group := cmp.Or(n.group, strings.ToLower(string(n.text[n.fingerprintAt():])))
		if _, ok := indices[group]; !ok {
			indices[group], buckets = len(buckets), append(buckets, nil)
		}
		buckets[indices[group]] = append(buckets[indices[group]], n)
	}
	for some := range slices.Chunk(buckets, filterBuckets) {
		m.filters = append(m.filters, newFilter(some))
	}
	return m
}

// Margin is how many bytes [Matcher.Find] needs on each side of its range.
func (m *Matcher) Margin() int {
	longest := 0
	for _, n := range m.needles {
		longest = max(longest, len(n.text))
	}
	return longest + longestEscape
}

// Find appends to found, in order, the occurrences that belong to buf[from:to].
// When a text is cut into ranges, each occurrence belongs to exactly one, as
// long as buf reaches [Matcher.Margin] bytes beyond the range on both sides or
// ends where the text does.
func (m *Matcher) Find(found []Occurrence, buf []byte, from, to int) []Occurrence {
	before := len(found)
	for _, f := range m.filters {
		for at := f.next(buf, from, to); at < to; at = f.next(buf, at+1, to) {
			for set := f.bucketsAt(buf[at:]); set != 0; set &= set - 1 {
				for _, n := range f.buckets[bits.TrailingZeros8(set)] {
					start := at - n.fingerprintAt()
					if end := start + len(n.text); start >= 0 && end <= len(buf) && n.equal(buf[start:end]) {
						found = m.add(found, n, buf, start)
					}
				}
			}
		}
	}
	slices.SortFunc(found[before:], func(a, b Occurrence) int { return cmp.Compare(a.Start, b.Start) })
	return found
}

// add appends the occurrence of n at buf[start]. Where two spellings end at the
// same place, as an ID does with and without padding, only the better counts.
func (m *Matcher) add(found []Occurrence, n needle, buf []byte, start int) []Occurrence {
	end := start + len(n.text)
	o := Occurrence{start, end, m.kind(n, buf[:start], buf[end:])}
	if last := len(found) - 1; last >= 0 && found[last].End == end && found[last].Kind != Marker && o.Kind != Marker {
		if o.Kind < found[last].Kind {
			found[last] = o
		}
		return found
	}
	return append(found, o)
}

func (m *Matcher) kind(n needle, before, after []byte) Kind {
	switch {
	case n.marker:
		return Marker
	case !m.substring && (endsInWord(before) || startsWord(after)):
		return Near
	default:
		return Whole
	}
}

// Holds reports whether text holds one of the IDs whole.
func (m *Matcher) Holds(text string) bool {
	var room [8]Occurrence
	return slices.ContainsFunc(m.FindIn(room[:0], text), func(o Occurrence) bool { return o.Kind == Whole })
}

// FindIn is [Matcher.Find] for all of a string.
func (m *Matcher) FindIn(found []Occurrence, text string) []Occurrence {
	if len(text) < m.shortest {
		return found
	}
	return m.Find(found, unsafe.Slice(unsafe.StringData(text), len(text)), 0, len(text)) // which only reads
}

// Is reports whether value is one of the IDs and nothing more.
func (m *Matcher) Is(value string) bool {
	return slices.ContainsFunc(m.needles, func(n needle) bool {
		return len(value) == len(n.text) && n.equal([]byte(value))
	})
}

// Spellings lists what is looked for, in both cases where case is ignored.
func (m *Matcher) Spellings() []string { return textsOf(m.needles) }

// Spell is [Matcher.Spellings] for one ID, without the cost of a Matcher.
func Spell(id string) []string { return textsOf(spell(id, false)) }

func textsOf(needles []needle) []string {
	var all []string
	for _, n := range needles {
		text := string(n.text)
		if all = append(all, text); n.anyCase {
			all = append(all, strings.ToLower(text), strings.ToUpper(text))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (n needle) equal(text []byte) bool {
	if n.anyCase {
		return len(text) == len(n.text) && bytes.EqualFold(text, n.text)
	}
	return bytes.Equal(text, n.text)
}
