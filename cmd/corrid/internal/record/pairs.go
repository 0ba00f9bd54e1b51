package record

import (
	"iter"
	"strconv"
	"strings"
)

// A Pair is a field that is written inside free text.
type Pair struct {
	Field
	// Colon means that it was written as key: value, as prose also is.
	Colon bool
	// The pair is text[Start:End], and its value with any quotes text[ValueStart:End].
	Start, ValueStart, End int
}

// Pairs yields each key=value, key: value and "key":"value" in text, in the
// order of their keys. That includes the pairs inside the value of another.
func Pairs(text string) iter.Seq[Pair] {
	return func(yield func(Pair) bool) {
		for at := 0; ; at++ {
			n := strings.IndexAny(text[at:], "=:")
			if n < 0 {
				return
			}
			at += n
			if pair, ok := pairAt(text, at); ok && !yield(pair) {
				return
			}
		}
	}
}

// pairAt reads the pair around the "=" or ":" at text[at].
func pairAt(text string, at int) (Pair, bool) {
	before := strings.TrimSuffix(text[:at], " ")
	spaced := len(before) < at
	keyEnd := len(strings.TrimRight(before, `"'\`))
	keyStart := keyEnd
	for keyStart > 0 && isWordOr(text[keyStart-1], "-.") {
		keyStart--
	}
	if keyStart == keyEnd || isDigit(text[keyStart]) {
		return Pair{}, false
	}
	p := Pair{Colon: text[at] == ':', Start: keyStart, ValueStart: at + 1}
	if keyEnd < len(before) {
		p.Start = len(strings.TrimSuffix(text[:keyStart], before[keyEnd:]))
	}
	if rest, ok := strings.CutPrefix(text[at:], "=>"); ok || p.Colon || spaced {
		if !ok {
			rest = text[at+1:]
		}
		p.ValueStart = len(text) - len(strings.TrimPrefix(rest, " "))
	}
	value, length := cutValue(text[p.ValueStart:])
	p.Field, p.End = Field{Key: text[keyStart:keyEnd], Value: value}, p.ValueStart+length
	return p, true
}

// LongestBare bounds a value with no quotes, so that a text that is one long
// word with many "=" in it is not read again for each.
const LongestBare = 1024

// cutValue returns the value that text starts with, and its length as written.
func cutValue(text string) (value string, length int) {
	if escapes := len(text) - len(strings.TrimLeft(text, `\`)); escapes < len(text) && (text[escapes] == '"' || text[escapes] == '\'') {
		quote := text[:escapes+1] // with backslashes, in JSON that is itself inside a string
		for end := len(quote); end < len(text); end++ {
			switch {
			case strings.HasPrefix(text[end:], quote):
				if value, err := strconv.Unquote(text[:end+1]); err == nil {
					return value, end + 1
				}
				return text[len(quote):end], end + len(quote)
			case text[end] == '\\':
				end++
			}
		}
		return text[len(quote):], len(text)
	}
	text = text[:min(len(text), LongestBare)]
	if end := strings.IndexAny(text, " \t\r\n\",;&"); end >= 0 {
		text = text[:end]
	}
	// What closes a bracket or a sentence around the pair is not part of it.
	if !strings.ContainsAny(text, "([{") {
		if end := strings.IndexAny(text, ")]}"); end >= 0 {
			text = text[:end]
		}
	}
	value = strings.TrimRight(text, `.:'\`)
	return value, len(value)
}

func isWordOr(b byte, others string) bool {
	return isLetter(b) || isDigit(b) || b == '_' || strings.IndexByte(others, b) >= 0
}
