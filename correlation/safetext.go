package correlation

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/corrid/corrid/internal/logattr"
	"github.com/corrid/corrid/internal/redact"
)

// The most bytes of each kind of text that a hop record takes.
const (
	maxName  = 256 // an operation or a peer
	maxText  = 2048
	maxStack = 16 << 10
)

// redacted returns the text of an error or a panic, without its secrets. This cut
// only bounds the work. The one to maxText must come after, or it could leave a
// secret unrecognisable.
func redacted(value any) string {
	return redact.Text(shorten(fmt.Sprint(value), 4*maxText)) // fmt survives a nil receiver
}

// safeAttr returns a without its secrets. A text is copied, since it may point
// into a buffer that is reused before the record is written.
func safeAttr(a slog.Attr) slog.Attr {
	switch kind := a.Value.Kind(); {
	case (kind == slog.KindString || kind != slog.KindGroup && redact.IsSecretKey(a.Key)) && redact.IsSecret(a.Key, a.Value.String()):
		return slog.String(a.Key, redact.Marker)
	case kind == slog.KindString:
		return slog.String(a.Key, strings.Clone(redact.Text(a.Value.String())))
	case kind == slog.KindGroup:
		members := logattr.Members(a.Value)
		for i := range members {
			members[i] = safeAttr(members[i])
		}
		return slog.Attr{Key: a.Key, Value: slog.GroupValue(members...)}
	case kind == slog.KindAny: // it keeps its form unless it shows a secret
		for _, text := range []string{asJSON(a.Value.Any()), asText(a.Value.Any())} {
			if safe := redact.Text(text); safe != text {
				return slog.String(a.Key, safe)
			}
		}
	}
	return a
}

// asJSON is value as a JSON logger shows it, which follows pointers and has names of its own for fields.
func asJSON(value any) string {
	defer func() { _ = recover() }() // a MarshalJSON method must not fail the request
	text, _ := json.Marshal(value)
	return string(text)
}

// asText is value as a text logger shows it.
func asText(value any) string {
	if bytes, ok := value.([]byte); ok {
		return string(bytes)
	}
	return fmt.Sprintf("%+v", value)
}

// printable returns text cut to limit bytes. Control characters and invalid
// UTF-8 are escaped as in Go, since not every logger does that.
func printable(text string, limit int) string {
	text = shorten(text, limit)
	if !strings.ContainsFunc(text, unprintable) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if unprintable(r) {
			b.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return shorten(b.String(), limit)
}

func unprintable(r rune) bool {
	return (r < ' ' || r > '~') && (r == utf8.RuneError || !unicode.IsPrint(r))
}

// shorten cuts text to at most limit bytes, between characters, and marks the cut.
func shorten(text string, limit int) string {
	const mark = "…"
	if len(text) <= limit {
		return text
	}
	end := limit - len(mark)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + mark
}
