package request

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// shapeOf returns text with "#" for each number and ID, so that messages that
// differ in nothing else have one shape.
func shapeOf(text string) string {
	var shape strings.Builder
	copied := 0
	for at := 0; at < len(text); at++ {
		start := at
		for at < len(text) && isAlphanumeric(text[at]) {
			at++
		}
		keep, varies := variablePart(text[start:at])
		if !varies {
			continue
		}
		// The rest of a UUID, an address or a decimal goes with its start.
		for at < len(text) && (isAlphanumeric(text[at]) || continuesValue(text[at:])) {
			at++
		}
		if start > copied && text[start-1] == '-' && (start == 1 || text[start-2] == ' ') {
			start-- // a minus sign
		}
		shape.WriteString(text[copied : start+keep])
		shape.WriteByte('#')
		copied = at
	}
	if copied == 0 {
		return text
	}
	return shape.String() + text[copied:]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isAlphanumeric(b byte) bool { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'z' }

func continuesValue(text string) bool {
	return len(text) > 1 && ((text[0] == '-' || text[0] == '_') && isAlphanumeric(text[1]) || strings.IndexByte(".:,", text[0]) >= 0 && isDigit(text[1])) ||
		strings.HasPrefix(text, "µs") || strings.HasPrefix(text, "µs"[1:])
}

// variablePart reports whether word holds a number or is an ID, and how much of
// its start is a name, as "db" is in db12.
func variablePart(word string) (keep int, varies bool) {
	const shortestHex, shortestHexWord, shortestToken = 6, 8, 20
	isHex := strings.Trim(word, "0123456789abcdefABCDEF") == ""
	digit := strings.IndexAny(word, "0123456789")
	switch {
	case digit < 0:
		return 0, isHex && len(word) >= shortestHexWord
	case isHex && len(word) >= shortestHex, len(word) >= shortestToken, strings.Trim(word[digit:], "0123456789") != "":
		return 0, true
	default:
		return digit, true
	}
}

// common returns what a and b, which both fit shape, have in common: their own
// words where they agree, and the shape's where they differ.
func common(a, b, shape string) string {
	if a == b || a == shape {
		return a
	}
	words, others, shapes := strings.Split(a, " "), strings.Split(b, " "), strings.Split(shape, " ")
	for i := range words { // a shape has the spaces of its texts
		if words[i] != others[i] {
			words[i] = shapes[i]
		}
	}
	return strings.Join(words, " ")
}

// routeOf returns operation with {id} for each part of its path that is a number or an ID.
func routeOf(operation string) string {
	parts := strings.Split(operation, "/")
	for i, part := range parts[1:] {
		if shape := shapeOf(part); !strings.Contains(part, " ") && (shape == "#" || strings.HasSuffix(shape, "-#") || strings.HasSuffix(shape, "_#")) {
			parts[i+1] = "{id}"
		}
	}
	return strings.Join(parts, "/")
}

// A Count says how often a text occurred.
type Count struct {
	// Service is set where the counts are of several.
	Service, Text string
	Times         int
}

// maxShapes bounds a counter. Past it the rarer half is forgotten, so a count
// may be too low, but a common text stays.
const maxShapes = 4096

// A counter counts texts by their services and shapes. Each keeps what its texts have in common.
type counter map[[2]string]*Count

func (c counter) addError(service, text string) { c.add(shapeOf(text), Count{service, text, 1}) }

func (c counter) add(shape string, more Count) {
	count := c[[2]string{more.Service, shape}]
	if count == nil {
		if len(c) >= maxShapes {
			for _, rare := range slices.SortedFunc(maps.Keys(c), func(a, b [2]string) int { return c[a].Times - c[b].Times })[:maxShapes/2] {
				delete(c, rare)
			}
		}
		count = &Count{Service: strings.Clone(more.Service), Text: strings.Clone(more.Text)}
		c[[2]string{count.Service, strings.Clone(shape)}] = count
	}
	count.Times += more.Times
	count.Text = common(count.Text, more.Text, shape)
}

func (c counter) merge(other counter) {
	for name, count := range other {
		c.add(name[1], *count)
	}
}

func (c counter) commonest() []Count {
	counts := make([]Count, 0, len(c))
	for _, count := range c {
		counts = append(counts, *count)
	}
	slices.SortFunc(counts, func(a, b Count) int {
		return cmp.Or(b.Times-a.Times, strings.Compare(a.Text, b.Text), strings.Compare(a.Service, b.Service))
	})
	return counts
}
