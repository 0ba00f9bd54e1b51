package correlation

import (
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

// safeText returns an error's or a panic's text as a hop record may show it.
func safeText(text string, limit int) string {
	// Secrets go before the last cut, which could leave one unrecognisable. The first cut bounds the work.
	return printable(redact.Text(shorten(text, 4*limit)), limit)
}

// safeAttr returns a without its secrets. A text is copied, since it may point
// into a buffer that is reused before the record is written.
func safeAttr(a slog.Attr) slog.Attr {
	switch kind := a.Value.Kind(); {
	case kind != slog.KindGroup && redact.IsSecretKey(a.Key) && redact.IsSecret(a.Key, a.Value.String()):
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
		if text := fmt.Sprintf("%+v", a.Value.Any()); redact.Text(text) != text {
			return slog.String(a.Key, redact.Text(text))
		}
	}
	return a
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
