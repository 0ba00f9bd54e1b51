// Package foreign reads and writes IDs as other stacks spell them.
package foreign

import (
	"strings"

	"github.com/corrid/corrid/internal/idtext"
	"github.com/corrid/corrid/internal/w3c"
)

// A Decoder returns the ID in a header's value, or false if it has none.
type Decoder func(value string) (id string, ok bool)

// B3 reads the single b3 header: TRACE-SPAN, and optionally -SAMPLED-PARENT.
func B3(value string) (string, bool) {
	id, rest, _ := strings.Cut(value, "-")
	if span, _, _ := strings.Cut(rest, "-"); len(span) != 16 || !isHex(span) {
		return "", false
	}
	return B3TraceID(id)
}

// B3Decision returns the sampling decision in the single b3 header: 0, 1, d or "".
// It is the whole value if the sender has no trace.
func B3Decision(value string) string {
	if fields := strings.SplitN(value, "-", 4); len(fields) > 2 {
		value = fields[2]
	}
	if value == "0" || value == "1" || value == "d" {
		return value
	}
	return ""
}

// B3TraceID reads X-B3-TraceId: 16 or 32 hex digits.
func B3TraceID(value string) (string, bool) {
	if len(value) == 16 {
		return traceID(value, 16)
	}
	return traceID(value, 32)
}

// Jaeger reads uber-trace-id: TRACE:SPAN:PARENT:FLAGS, perhaps URL-encoded.
// Senders may leave out leading zeros, so they are put back.
func Jaeger(value string) (string, bool) {
	fields := strings.SplitN(encodedColons.Replace(value), ":", 5)
	if len(fields) != 4 || !isHex(fields[1]) || len(fields[0]) > 32 {
		return "", false
	}
	digits := 16
	if len(fields[0]) > 16 {
		digits = 32
	}
	return traceID(strings.Repeat("0", digits-len(fields[0]))+fields[0], digits)
}

var encodedColons = strings.NewReplacer("%3A", ":", "%3a", ":")

// GoogleCloud reads X-Cloud-Trace-Context: TRACE, and optionally /SPAN;o=OPTIONS.
func GoogleCloud(value string) (string, bool) {
	if end := strings.IndexAny(value, "/;"); end >= 0 {
		value = value[:end]
	}
	return traceID(value, 32)
}

// XRay reads X-Amzn-Trace-Id, whose field Root=1-TIME-RANDOM may come anywhere.
func XRay(value string) (string, bool) {
	for field := range strings.SplitSeq(value, ";") {
		if root, ok := strings.CutPrefix(strings.TrimSpace(field), "Root=1-"); ok {
			if seconds, random, _ := strings.Cut(root, "-"); len(seconds) == 8 {
				return traceID(seconds+random, 32)
			}
		}
	}
	return "", false
}

// RequestID reads .NET's Request-Id: |ROOT.1.2., or a traceparent. Other stacks
// put a plain ID under the same name.
func RequestID(value string) (string, bool) {
	if parent, ok := w3c.ParseTraceparent(value); ok {
		return parent.TraceID(), true
	}
	if tree, ok := strings.CutPrefix(value, "|"); ok && !strings.Contains(tree, " ") {
		value, _, _ = strings.Cut(tree, ".")
	}
	return value, idtext.Check(value) == nil
}

// traceID returns id in lower case, if it has that many hex digits and is not zero.
func traceID(id string, digits int) (string, bool) {
	if len(id) != digits || !isHex(id) || strings.Trim(id, "0") == "" {
		return "", false
	}
	return strings.ToLower(id), true
}

func isHex(s string) bool { return s != "" && strings.Trim(s, "0123456789abcdefABCDEF") == "" }
