package match

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/google/uuid"
	"github.com/oklog/ulid/v2"

	"github.com/corrid/corrid/internal/w3c"
)

const (
	// maxLen is generous: logs hold IDs that corrid itself would not carry.
	maxLen = 1024
	// minHexLen keeps a short business ID such as "AB12" from being taken for hex.
	minHexLen = 8
)

// Clean returns the ID that a user means by text: without outer spaces, and the
// trace ID if text is a traceparent.
func Clean(text string) (string, error) {
	id := strings.TrimSpace(text)
	switch {
	case id == "":
		return "", errors.New("the ID is empty")
	case len(id) > maxLen:
		return "", fmt.Errorf("the ID is longer than %d bytes", maxLen)
	case strings.ContainsFunc(id, unicode.IsControl):
		return "", errors.New("the ID holds a line break or another control character")
	}
	if traceID, ok := TraceID(id); ok {
		return traceID, nil
	}
	return id, nil
}

// TraceID returns the trace ID in a traceparent or in X-Ray's header, which may
// have been copied along with its name.
func TraceID(text string) (string, bool) {
	text = strings.TrimLeft(strings.TrimPrefix(strings.ToLower(text), w3c.TraceparentHeader), ":= ")
	if _, root, ok := strings.Cut(text, "root=1-"); ok {
		root, _, _ = strings.Cut(root, ";")
		bits, ok := parseTrace("1-" + root)
		return hex.EncodeToString(bits[:]), ok && len(root) > len(padding)
	}
	parent, ok := w3c.ParseTraceparent(text)
	return parent.TraceID(), ok
}

// Canonical returns the same text for all the spellings of one ID.
func Canonical(id string) string {
	if bits, ok := parseTrace(id); ok {
		return hex.EncodeToString(bits[:])
	}
	if isHex(id) {
		return strings.ToLower(id)
	}
	return id
}

func isHex(id string) bool {
	return len(id) >= minHexLen && strings.Trim(id, "0123456789abcdefABCDEF") == ""
}

// spell lists the ways in which a log may have written id.
func spell(id string, exact bool) []needle {
	bits, isTrace := parseTrace(id)
	var needles []needle
	switch {
	case isTrace && !exact:
		digits := hex.EncodeToString(bits[:])
		texts := []string{ulid.ULID(bits).String(), uuid.UUID(bits).String(), digits, "1-" + digits[:8] + "-" + digits[8:]}
		if short, padded := strings.CutPrefix(digits, padding); padded && short != padding {
			texts = append(texts, short)
			if trimmed := strings.TrimLeft(short, "0"); isShortTrace(trimmed) {
				texts = append(texts, trimmed)
			}
		}
		for _, text := range texts {
			needles = append(needles, needle{text: []byte(text), anyCase: true})
		}
	case isTrace || isHex(id):
		needles = append(needles, needle{text: []byte(id), anyCase: true})
	default:
		for _, text := range escapedForms(id) {
			needles = append(needles, needle{text: []byte(text)})
		}
	}
	return needles
}

// padding makes a 64-bit trace ID one of 128 bits.
const padding = "0000000000000000"

// isShortTrace reports whether id may be a 64-bit trace ID that has lost a leading
// zero or two, as Jaeger's do. A decimal number is taken for something else.
func isShortTrace(id string) bool {
	return len(id) >= len(padding)-2 && len(id) < len(padding) && strings.ContainsAny(id, "abcdefABCDEF")
}

// parseTrace is parse128, also for X-Ray's form and for 16 hex digits.
func parseTrace(id string) ([16]byte, bool) {
	switch {
	case len(id) == len(padding) || isShortTrace(id):
		id = padding + padding[len(id):] + id
	case len(id) == len("1--")+2*len(padding) && id[:2] == "1-" && id[10] == '-':
		id = id[2:10] + id[11:]
	}
	return parse128(id)
}

// parse128 reads a ULID, a UUID that may be in braces or a URN, or 32 hex digits.
func parse128(id string) ([16]byte, bool) {
	if parsed, err := ulid.ParseStrict(id); err == nil {
		return parsed, true
	}
	const bracedLen = 38 // at which Parse skips any two outer bytes
	parsed, err := uuid.Parse(id)
	return parsed, err == nil && (len(id) != bracedLen || id[0] == '{' && id[bracedLen-1] == '}')
}

// A jsonEncoder says what a library escapes beyond what JSON requires.
type jsonEncoder struct {
	slash, nonASCII bool
	// others are written as \u and four digits, in upper case if upper is set.
	others string
	upper  bool
}

var jsonEncoders = []jsonEncoder{
	{},
	{others: "<>&"},   // Go
	{others: "<>&='"}, // Gson
	{others: "<>&+'`\"", nonASCII: true, upper: true}, // .NET
	{nonASCII: true},              // Python
	{slash: true},                 // json-c
	{slash: true, nonASCII: true}, // PHP
}

func (e jsonEncoder) encode(text string) string {
	format := `\u%04x`
	if e.upper {
		format = `\u%04X`
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case e.nonASCII && r > unicode.MaxASCII || strings.ContainsRune(e.others, r):
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, format, unit)
			}
		case r == '"' || r == '\\' || e.slash && r == '/':
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

var percentEscape = regexp.MustCompile(`%..`)

// escapedForms returns id as it is, as in CSV, a URL or an SQL comment, as JSON
// encoders write it, and as each of the last looks once Docker has put the line in a JSON string of its own.
func escapedForms(id string) []string {
	forms := []string{id, strings.ReplaceAll(id, `"`, `""`)}
	for _, form := range []string{url.QueryEscape(id), strings.ReplaceAll(url.QueryEscape(id), "+", "%20")} {
		forms = append(forms, form, percentEscape.ReplaceAllStringFunc(form, strings.ToLower)) // as .NET writes it
	}
	for _, encoder := range jsonEncoders {
		form := encoder.encode(id)
		forms = append(forms, form, jsonEncoder{}.encode(form))
	}
	return forms
}
