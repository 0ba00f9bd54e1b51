package redact

import (
	"html"
	"strconv"
	"strings"
)

var (
	escapeStarts = setOf(`%\&`)
	// syntaxBytes are those that a pass may need to see, to find a key and its value.
	syntaxBytes = setOf(quoteList + "\r\n\t :=/@<>[]{},")
)

// hideEscaped hides what is secret once one level of URL, JSON or HTML escapes is undone.
func (t *text) hideEscaped() {
	s := t.s
	var plain []byte
	var starts []int // for each byte of plain, its place in s
	copied := 0
	copyTo := func(end int) {
		for ; copied < end; copied++ {
			plain, starts = append(plain, s[copied]), append(starts, copied)
		}
	}
	for i := until(s, 0, escapeStarts); i < len(s); i = until(s, max(i+1, copied), escapeStarts) {
		if b, length := unescape(s[i:]); syntaxBytes[b] {
			copyTo(i)
			plain, starts, copied = append(plain, b), append(starts, i), i+length
		}
	}
	if plain == nil {
		return
	}
	copyTo(len(s))
	starts = append(starts, len(s))
	inner := text{s: string(plain), unescaped: true}
	inner.hideKeyedValues()
	inner.hideAddresses()
	inner.hideRandomValues()
	for i, hidden := range inner.hidden {
		if hidden {
			t.hide(starts[i], starts[i+1])
		}
	}
}

// unescape returns the byte that the escape at the start of s stands for, and its length. Without one, both are 0.
func unescape(s string) (b byte, length int) {
	const longestEntity = len("&#x0022;")
	for _, prefix := range [...]string{"%", `\x`, `\u00`} {
		if end := len(prefix) + 2; strings.HasPrefix(s, prefix) && hexDigits[at(s, end-2)] && hexDigits[at(s, end-1)] {
			n, _ := strconv.ParseUint(s[end-2:end], 16, 8) // two hex digits
			return byte(n), end
		}
	}
	if n := strings.IndexByte("nrt/", at(s, 1)); s[0] == '\\' && n >= 0 {
		return "\n\r\t/"[n], 2
	}
	if end := strings.IndexByte(s[:min(len(s), longestEntity)], ';') + 1; s[0] == '&' && end > 0 {
		if entity := html.UnescapeString(s[:end]); len(entity) == 1 {
			return entity[0], end
		}
	}
	return 0, 0
}
