package match

import (
	"bytes"
	"regexp"
	"unicode"
	"unicode/utf8"
)

// longestEscape is how far back an escape may start. The longest in practice
// sets both colours as RGB.
const longestEscape = 64

// trailingEscape matches text whose last letter or digit only ends an escape.
var trailingEscape = regexp.MustCompile(`(?:` +
	`(?:\x1b|\\u001[bB]|\\x1[bB]|[\\#]033|\\e|\^\[)(?:\[[0-9;:?]*[A-Za-z]|\(B)` + // a colour code, itself escaped or not
	`|\\[abfnrtv]|\\u[[:xdigit:]]{4}|\\x[[:xdigit:]]{2}` + // JSON and C
	`|[\\#]0[0-3][0-7]` + // a control character in octal, as rsyslog writes it
	`|%(?:25)?[[:xdigit:]]{2}` + // a URL, encoded once or twice
	`)$`)

func endsInWord(text []byte) bool {
	last, _ := utf8.DecodeLastRune(text)
	if !isWordRune(last) {
		return false
	}
	tail := text[max(0, len(text)-longestEscape):]
	return !bytes.ContainsAny(tail, "\x1b\\#%^") || !trailingEscape.Match(tail)
}

func startsWord(text []byte) bool {
	first, _ := utf8.DecodeRune(text)
	return isWordRune(first)
}

// isWordRune leaves out letters that have no case: Chinese, Japanese and Thai
// put no space between a word and an ID.
func isWordRune(r rune) bool {
	return unicode.IsDigit(r) || unicode.IsLower(r) || unicode.IsUpper(r)
}
