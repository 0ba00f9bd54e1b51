package w3c

import (
	"context"
	"strings"

	"go.opentelemetry.io/otel/baggage"
)

const (
	maxBaggageMembers = 64
	maxBaggageBytes   = 8192
)

// ParseBaggage reads the values of repeated baggage headers, whole or not at all.
func ParseBaggage(values []string) (baggage.Baggage, bool) {
	list := strings.Join(values, ",")
	// OpenTelemetry's parser would trim a line break as if it were a space.
	if !baggageFits(list) || strings.ContainsFunc(list, func(c rune) bool { return !printable(c) && c != '\t' }) {
		return baggage.Baggage{}, false
	}
	bag, err := baggage.Parse(list)
	if err != nil {
		return baggage.Baggage{}, false
	}
	return bag, true
}

// FormatBaggage spells bag as a header value, or as "" if it is over the limits.
func FormatBaggage(bag baggage.Baggage) string {
	if list := bag.String(); baggageFits(list) {
		return list
	}
	return ""
}

func baggageFits(list string) bool {
	return len(list) <= maxBaggageBytes && strings.Count(list, ",") < maxBaggageMembers
}

// MergeBaggage returns the members of both, those of over taking precedence.
func MergeBaggage(under, over baggage.Baggage) baggage.Baggage {
	if under.Len() == 0 {
		return over
	}
	for _, member := range over.Members() {
		under, _ = under.SetMember(member) // fails only for the zero Member
	}
	return under
}

// KeepBaggage returns ctx with the members of a header that is about to be
// sent. A tracer further down rewrites that header from the context alone.
func KeepBaggage(ctx context.Context, header string) context.Context {
	sent, _ := ParseBaggage([]string{header})
	return baggage.ContextWithBaggage(ctx, MergeBaggage(baggage.FromContext(ctx), sent))
}
