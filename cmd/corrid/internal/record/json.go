package record

import (
	"math/bits"
	"strings"

	"github.com/tidwall/gjson"
)

// maxNesting is how deep objects are flattened. Deeper ones stay JSON.
const maxNesting = 4

// isJSON reports whether text starts as an object with a key does.
func isJSON(text string) bool {
	return len(text) > 1 && text[0] == '{' && (text[1] == '"' || strings.HasPrefix(text[skipSpace(text, 1):], `"`))
}

// firstValue returns the JSON value that text starts with, as far as it goes.
func firstValue(text string) (value string) {
	gjson.ForEachLine(text, func(first gjson.Result) bool {
		value = first.Raw
		return false
	})
	return text[:min(len(value), len(text))]
}

// jsonFields returns the fields of an object, as far as it is well formed.
func jsonFields(object string) Fields {
	fields := make(Fields, 0, 12)
	if whole, end := scanObject(fields, "", object, 0, maxNesting); end > 0 {
		return whole
	}
	return appendJSON(fields, "", gjson.Parse(object), maxNesting)
}

func appendJSON(fields Fields, prefix string, object gjson.Result, depth int) Fields {
	for key, value := range object.ForEach {
		switch name := prefix + key.Str; {
		case value.Type == gjson.String:
			fields = append(fields, Field{name, value.Str})
		case depth > 1 && isJSON(value.Raw):
			fields = appendJSON(fields, name+".", value, depth-1)
		default:
			fields = append(fields, Field{name, value.Raw})
		}
	}
	return fields
}

// scanObject is appendJSON for the well-formed object at text[i], and also
// returns where that ends, or else 0. BenchmarkJSONFields shows why it is here.
func scanObject(fields Fields, prefix, text string, i, depth int) (_ Fields, end int) {
	for separator := byte('{'); i < len(text) && text[i] == separator; separator = ',' {
		var f Field
		if f.Key, i = scanString(text, skipSpace(text, i+1)); i == 0 {
			break
		}
		if i = skipSpace(text, i); i == len(text) || text[i] != ':' {
			break
		}
		if i = skipSpace(text, i+1); i == len(text) {
			break
		}
		if prefix != "" {
			f.Key = prefix + f.Key
		}
		if depth > 1 && isJSON(text[i:]) {
			fields, i = scanObject(fields, f.Key+".", text, i, depth-1)
		} else {
			f.Value, i = scanValue(text, i)
			fields = append(fields, f)
		}
		if i == 0 {
			break
		}
		if i = skipSpace(text, i); i < len(text) && text[i] == '}' {
			return fields, i + 1
		}
	}
	return fields, 0
}

func scanValue(text string, i int) (value string, end int) {
	switch text[i] {
	case '"':
		return scanString(text, i)
	case '{', '[':
		value = firstValue(text[i:])
		return value, i + len(value)
	}
	for end = i; end < len(text) && text[end] > ' ' && text[end] != ',' && text[end] != '}'; {
		end++
	}
	return text[i:end], end
}

func scanString(text string, i int) (value string, end int) {
	if i == len(text) || text[i] != '"' {
		return "", 0
	}
	escaped := false
	for end = i + 1; end < len(text); end++ {
		switch end = skipOrdinary(text, end); {
		case end == len(text):
		case text[end] == '\\':
			escaped = true
			end++
		case escaped:
			return gjson.Parse(text[i : end+1]).Str, end + 1
		default:
			return text[i+1 : end], end + 1
		}
	}
	return "", 0
}

// skipOrdinary returns the index of the next quote or backslash, or else
// len(text). It tests eight bytes at a time for a zero after an XOR with each.
func skipOrdinary(text string, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		s := text[i : i+8]
		word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		quotes, slashes := word^'"'*ones, word^'\\'*ones
		if found := ((quotes-ones)&^quotes | (slashes-ones)&^slashes) & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

func skipSpace(text string, i int) int {
	for i < len(text) && text[i] <= ' ' {
		i++
	}
	return i
}
