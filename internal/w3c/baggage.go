package w3c

import (
	"context"
	"slices"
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
	bag, err := baggage.Parse(strings.Clone(list)) // the members point into the text
	if err != nil {
		return baggage.Baggage{}, false
	}
	return bag, true
}

// AddBaggage returns one header value with the members of bag added to those
// in values: all of them, or none if they do not fit. The text of values is kept
// byte for byte, except for a member that bag gives another value. If values is
// malformed, none of it is kept.
func AddBaggage(values []string, bag baggage.Baggage) string {
	own, _ := ParseBaggage(values)
	var kept, added []string
	if own.Len() > 0 {
		kept = strings.Split(strings.Join(values, ","), ",")
	}
	unchanged := strings.Join(kept, ",")
	for _, member := range bag.Members() {
		if text := member.String(); text != "" && text != own.Member(member.Key()).String() {
			added = append(added, text)
			kept = slices.DeleteFunc(kept, func(old string) bool {
				key, _, _ := strings.Cut(old, "=")
				return strings.Trim(key, optionalSpace) == member.Key()
			})
		}
	}
	slices.Sort(added)
	if list := strings.Join(append(kept, added...), ","); baggageFits(list) {
		return list
	}
	return unchanged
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
