package record

import (
	"iter"
	"slices"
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
	for keyStart > 0 && isWordOr(text[keyStart-1], "-.@") {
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

// outerPairs returns the pairs in text that are not inside the value of another.
func outerPairs(text string) (fields Fields) {
	end := 0
	for pair := range Pairs(text[:min(len(text), textReach)]) {
		if pair.Start >= end {
			fields, end = append(fields, pair.Field), pair.End
		}
	}
	return fields
}

// logfmtFields returns the pairs in text, or nil unless it starts with a pair and
// is mostly pairs. There only a space ends a bare value. Real loggers write what
// a strict decoder refuses, such as a bare value that holds "=".
func logfmtFields(text string) Fields {
	if i := strings.IndexAny(text, `= "[`); i <= 0 || text[i] != '=' || text[0] == '{' {
		return ltsvFields(text)
	}
	text, _, _ = strings.Cut(text, "\n")
	fields, bare := make(Fields, 0, 12), 0
	for ; text != ""; text = text[skipSpace(text, 0):] {
		end := 0
		for end < len(text) && text[end] > ' ' && text[end] != '=' && text[end] != '"' {
			end++
		}
		f := Field{Key: text[:end]}
		switch text = text[end:]; {
		case end == 0 || strings.HasPrefix(text, `"`):
			return nil
		case strings.HasPrefix(text, `="`):
			f.Value, end = cutValue(text[1:])
			text = text[1+end:]
		case strings.HasPrefix(text, "="):
			for end = 1; end < len(text) && text[end] > ' '; {
				end++
			}
			f.Value, text = text[1:end], text[end:]
		default:
			bare++
		}
		fields = append(fields, f)
	}
	if bare > len(fields)/2 {
		return nil
	}
	return fields
}

// ltsvFields returns the pairs in text, or nil unless it is all key:value with tabs between.
func ltsvFields(text string) (fields Fields) {
	if text == "" || !isLetter(text[0]) || strings.Count(text, "\t") < 2 {
		return nil
	}
	for cell := range strings.SplitSeq(firstLine(text), "\t") {
		key, value, ok := strings.Cut(cell, ":")
		if !ok || !consistsOf(key, lowers+digits+"_-.") || strings.HasPrefix(value, " ") {
			return nil
		}
		fields = append(fields, Field{key, value})
	}
	return fields
}

// isLogfmt reports whether text is pairs, of which one is a part of a record.
func isLogfmt(text string) bool { return slices.ContainsFunc(logfmtFields(text), Field.isPart) }
