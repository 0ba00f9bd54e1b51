package idtext

import "strings"

// longestWord is the length of the longest word that [IsPlaceholder] knows.
const longestWord = len("[object object]")

// IsPlaceholder reports whether s is what programs send or log in place of an
// ID that they lack, so that unrelated requests would share it. That is a word
// such as "null" in any case, nothing but zeros and separators (which includes
// "" and "-"), or a template's variable that was never filled in.
func IsPlaceholder(s string) bool {
	if onlyZeros(s) || strings.HasPrefix(s, "{{") && strings.HasSuffix(s, "}}") {
		return true
	}
	if len(s) > longestWord {
		return false
	}
	var lower [longestWord]byte
	for i := range len(s) {
		if lower[i] = s[i]; 'A' <= s[i] && s[i] <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	switch string(lower[:len(s)]) {
	case "null", "(null)", "<null>", "nil", "<nil>", "none", "<none>", "nan", "n/a", "na",
		"undefined", "unknown", "empty", "missing", "unset", "notset", "not-set", "not_set",
		"true", "false", "on", "off", "enabled", "disabled", "[object object]", "<no value>":
		return true
	}
	return false
}

func onlyZeros(s string) bool {
	for i := range len(s) {
		switch s[i] {
		case '0', '-', '_', '.', ':', '{', '}':
		default:
			return false
		}
	}
	return true
}
