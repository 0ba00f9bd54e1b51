// Package headers helps carriers treat header names without regard to case.
package headers

import (
	"net/textproto"
	"slices"
	"strings"
)

// Same reports whether a and b name one header.
func Same(a, b string) bool {
	// Equal lengths keep the Kelvin sign and the long s from passing as k and s.
	return len(a) == len(b) && strings.EqualFold(a, b)
}

// Names returns the spellings of key that m has. The order is fixed, and the
// exact spelling comes last, where a message's reader prefers it.
func Names[V any](m map[string]V, key string) []string {
	var found []string
	for name := range m {
		if name != key && Same(name, key) {
			found = append(found, name)
		}
	}
	slices.Sort(found)
	if _, ok := m[key]; ok {
		found = append(found, key)
	}
	return found
}

// Values returns the text of every entry of m that key names, in the order of [Names].
func Values[V any](m map[string]V, key string, text func(V) string) []string {
	found := Names(m, key)
	for i, name := range found {
		found[i] = text(m[name])
	}
	return found
}

// Delete removes every entry of m that key names.
func Delete[V any](m map[string]V, key string) {
	for name := range m {
		if Same(name, key) {
			delete(m, name)
		}
	}
}

// Canonical returns name as net/http spells it. It allocates nothing for the
// headers that every request is asked for.
func Canonical(name string) string {
	switch name {
	case "Correlation-Id", "Causation-Id":
		return name
	case "traceparent":
		return "Traceparent"
	case "tracestate":
		return "Tracestate"
	case "baggage":
		return "Baggage"
	default:
		return textproto.CanonicalMIMEHeaderKey(name)
	}
}

// Lower is [Canonical] for gRPC, which spells names in lower case.
func Lower(name string) string {
	switch name {
	case "Correlation-Id":
		return "correlation-id"
	case "Causation-Id":
		return "causation-id"
	default:
		return strings.ToLower(name)
	}
}
