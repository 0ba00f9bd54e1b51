// Package redact decides what is secret in a text, for hop records, the page
// and Markdown. It hides secrets and keeps causes: "password=x" loses its
// value, and "invalid token: expired" stays as it is.
//
// Each kind of secret has one pass over the text, which marks the bytes to
// hide. The passes are written by hand because regular expressions cannot
// match brackets or nested quotes.
package redact

import "strings"

// Marker stands in for a secret.
const Marker = "REDACTED"

// cutMark ends a text that its caller has cut.
const cutMark = "…"

// Text returns s with [Marker] in place of each secret. It takes linear time,
// and does not allocate if s has no secret and no escapes.
//
// A caller that cuts a long text does so first, and ends it with "…". Text
// then also hides a last word that may be the start of a secret.
func Text(s string) string {
	return Replace(s, func(string) string { return Marker })
}

// Replace is like [Text], but puts with(secret) in place of each secret.
func Replace(s string, with func(secret string) string) string {
	body, cut := strings.CutSuffix(s, cutMark)
	t := text{s: body}
	t.hideKeyedValues()
	t.hideAddresses()
	t.hideTokens()
	t.hideRandomValues()
	t.hideQuotedInput()
	t.hideEscaped()
	if cut {
		t.hideLastWord()
	}
	if t.hidden == nil {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for start, end := 0, 0; start < len(body); start = end {
		for end < len(body) && t.hidden[end] == t.hidden[start] {
			end++
		}
		if t.hidden[start] {
			out.WriteString(with(body[start:end]))
		} else {
			out.WriteString(body[start:end])
		}
	}
	out.WriteString(s[len(body):])
	return out.String()
}

// Path returns a URL's path with [Marker] in place of each segment that is long
// and random, as a webhook's token is. A UUID, ULID, KSUID, ObjectID, number or
// word stays. It does not allocate if there is nothing to hide.
func Path(path string) string {
	var out []byte
	copied := 0
	for start := 0; len(path)-start >= shortestSegment; {
		end := until(path, start, slash)
		if isSecretSegment(path[start:end]) {
			out = append(append(out, path[copied:start]...), Marker...)
			copied = end
		}
		start = end + 1
	}
	if out == nil {
		return path
	}
	return string(append(out, path[copied:]...))
}

// A text is a string and the marks that the passes have made on it.
type text struct {
	s      string
	hidden []bool // for each byte; nil until one is hidden
	// unescaped means that s had escapes, so that it is not clear where a URL's query ends.
	unescaped bool
}

// hide marks s[start:end] and returns end, from where the pass goes on. As no
// pass marks a byte twice, the work stays linear.
func (t *text) hide(start, end int) int {
	if start >= end || t.s[start:end] == Marker {
		return end
	}
	if t.hidden == nil {
		t.hidden = make([]bool, len(t.s))
	}
	for i := start; i < end; i++ {
		t.hidden[i] = true
	}
	return end
}

// hideLastWord hides what would have been known as a secret by the part that was cut off.
func (t *text) hideLastWord() {
	s := t.s
	start := backUntil(s, len(s), wordEnds)
	if colon := strings.IndexByte(s[start:], ':'); colon > 0 && at(s, start+colon+1) != '/' && !isNumber(s[start+colon+1:]) {
		t.hide(start+colon+1, len(s)) // a DSN, before its "@"
	}
	if start = backOver(s, len(s), tokenBytes); randomBytes(s[start:]) > 0 {
		t.hide(start, len(s))
	}
}
