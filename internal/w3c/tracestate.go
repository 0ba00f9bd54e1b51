package w3c

import "strings"

const (
	maxStateMembers = 32
	maxStateKey     = 256
	maxStateValue   = 256
)

// ParseTracestate joins the values of repeated tracestate headers into one
// list without empty members. One bad member, or too many, spoils the whole.
func ParseTracestate(values []string) (string, bool) {
	members := make([]string, 0, maxStateMembers)
	size := -1
	for _, value := range values {
		for member := range strings.SplitSeq(value, ",") {
			member = strings.Trim(member, optionalSpace)
			if member == "" {
				continue
			}
			key, value, _ := strings.Cut(member, "=")
			if len(members) == maxStateMembers || !validStateKey(key) || !validStateValue(value) {
				return "", false
			}
			members = append(members, member)
			size += len(member) + 1
		}
	}
	if len(values) == 1 && len(values[0]) == size {
		return values[0], true // already tidy, so spare the request an allocation
	}
	return strings.Join(members, ","), true
}

func validStateKey(key string) bool {
	for i, c := range key {
		alphanumeric := 'a' <= c && c <= 'z' || '0' <= c && c <= '9'
		if !alphanumeric && (i == 0 || !strings.ContainsRune("_*/@-", c)) {
			return false
		}
	}
	return key != "" && len(key) <= maxStateKey
}

func validStateValue(value string) bool {
	return value != "" && len(value) <= maxStateValue &&
		!strings.ContainsFunc(value, func(c rune) bool { return !printable(c) || c == '=' })
}

func printable(c rune) bool { return ' ' <= c && c <= '~' }
