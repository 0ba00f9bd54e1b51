package redact

import "strings"

// A set is a set of bytes.
type set [256]bool

func setOf(members string) *set {
	var s set
	for i := range len(members) {
		s[members[i]] = true
	}
	return &s
}

const (
	digitList  = "0123456789"
	letterList = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	spaceList  = " \t\r\n"
	quoteList  = "\"'`"
)

var (
	digits       = setOf(digitList)
	hexDigits    = setOf(digitList + "abcdefABCDEF")
	letters      = setOf(letterList)
	alphanumeric = setOf(letterList + digitList)
	tokenBytes   = setOf(letterList + digitList + "_-")
	keyBytes     = setOf(letterList + digitList + "_-.")
	blanks       = setOf(" \t")
	spaces       = setOf(spaceList)
	lineEnds     = setOf("\r\n")
	quotes       = setOf(quoteList)
	wordEnds     = setOf(spaceList + "\"`")
	slash        = setOf("/")
	backslash    = setOf(`\`)
	// punctuation after a value belongs to the text around it.
	punctuation = setOf(`.,:;)]}'\`)
)

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// over returns the first index from i on whose byte is not in the set.
func over(s string, i int, in *set) int {
	for i < len(s) && in[s[i]] {
		i++
	}
	return i
}

// until returns the first index from i on whose byte is in the set, or len(s).
func until(s string, i int, in *set) int {
	for i < len(s) && !in[s[i]] {
		i++
	}
	return i
}

// backOver returns where the run of the set's bytes that ends at i starts.
func backOver(s string, i int, in *set) int {
	for i > 0 && in[s[i-1]] {
		i--
	}
	return i
}

// backUntil returns where the run of other bytes that ends at i starts.
func backUntil(s string, i int, in *set) int {
	for i > 0 && !in[s[i-1]] {
		i--
	}
	return i
}

// trimmed returns end, moved back over punctuation but not past start.
func trimmed(s string, start, end int) int {
	return start + backOver(s[start:], end-start, punctuation)
}

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }

func isLower(b byte) bool { return 'a' <= b && b <= 'z' }

func isNumber(s string) bool { return s != "" && over(s, 0, digits) == len(s) }

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}

// openQuote returns the index after the quote at i, which has backslashes
// before it in a string that is itself inside a string.
func openQuote(s string, i int) (inside int, ok bool) {
	i = over(s, i, backslash)
	return i + 1, quotes[at(s, i)]
}

// closeQuote returns where the string whose text starts at inside ends. One that is never closed ends with s.
func closeQuote(s string, inside int) int {
	quote := s[inside-1]
	depth := inside - 1 - backOver(s, inside-1, backslash)
	for i := inside; i < len(s); i++ {
		if s[i] != quote {
			continue
		}
		switch escapes := i - backOver(s, i, backslash); {
		case quote == '\'' && i > inside && at(s, i+1) == quote: // doubled, as in SQL
			i++
		case depth == 0 && escapes%2 == 0:
			return i
		case escapes <= depth:
			return i - escapes
		}
	}
	return len(s)
}

// CloseBracket returns the index after the list or object that starts at s[i], or len(s) if it is never closed.
func CloseBracket(s string, i int) int {
	for depth := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			i = over(s, closeQuote(s, i+1), backslash)
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}
