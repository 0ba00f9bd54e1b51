package match

import (
	"path"
	"strings"
	"unicode"

	"github.com/corrid/corrid/internal/idtext"
)

// InField returns the ID in the value of a field that is meant for one, or "" if
// it holds none that could be searched for.
func InField(value string) string {
	const traceparentLen = 55
	value = strings.TrimSpace(value)
	if len(value) >= traceparentLen {
		if id, ok := TraceID(value); ok {
			return id
		}
	}
	if strings.HasPrefix(value, "projects/") && strings.Contains(value, "/traces/") {
		value = path.Base(value)
	}
	if idtext.IsPlaceholder(value) {
		return ""
	}
	// Most IDs are ones that corrid would carry, which is quicker to see.
	if idtext.Check(value) != nil && (len(value) > maxLen || strings.ContainsFunc(value, unicode.IsControl)) {
		return ""
	}
	return value
}
