package record

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/internal/idtext"
)

// idIn returns the ID in the value of a field that names a request, or "".
func idIn(value string, rule *keyRule) string {
	if first, ok := strings.CutPrefix(value, `["`); ok { // a header, as Go's servers log it
		value, _, _ = strings.Cut(first, `"`)
	}
	// Spring and Node join repeated headers with commas. As in the library, the last counts.
	if rule.meaning != KeyGivenID && strings.IndexByte(value, ',') >= 0 {
		value = value[strings.LastIndexByte(value, ',')+1:]
	}
	if rule.meaning == KeyTraceID {
		if rule.vague && !strings.HasPrefix(value, "projects/") { // outside GCP it may be a stack
			return ""
		}
		if strings.Contains(value, "Root=1-") {
			if id, ok := match.TraceID(value); ok {
				return id
			}
		}
	}
	return match.InField(value)
}

// unescaped undoes the escapes that an ID has in a URL or an SQL comment.
func unescaped(id string) string {
	if plain, err := url.PathUnescape(id); err == nil {
		return plain
	}
	return id
}

// readID chooses the request's name.
func (rd *Reader) readID(r *Record, f *Facts) {
	for m := KeyGivenID; m <= KeyTraceID && f.ID == ""; m++ {
		if rd.has(m) && (m != KeyRequestID || !rd.found[m].vague || f.Access && f.Method != "" && f.TraceID == "") {
			f.ID, f.IDFrom = rd.found[m].Value, m
		}
	}
	if f.ID != "" && f.IDFrom != KeyTraceID {
		f.Placeholder = ""
	}
	if f.IDFrom != KeyRequestID {
		return
	}
	switch counter := isCounter(f.ID); {
	case f.TraceID != "" && (counter || isConnectionID(f.ID)):
		f.ID, f.IDFrom = f.TraceID, KeyTraceID
	case counter:
		host := cmp.Or(r.Fields.Get("hostname"), r.Fields.Get("host.name"), r.Source)
		f.Process = host + " " + r.Service + " " + cmp.Or(r.Fields.Get("pid"), r.Fields.Get("process.pid"))
		if host != r.Source { // the service may be only the name of a file
			f.Process = host + " " + r.Fields.Get("pid") + r.Fields.Get("process.pid")
		}
	}
}

// isCounter reports whether id is a small number, as in pino-http, or one in base
// 36 after "req-", as in Fastify.
func isCounter(id string) bool {
	const mostDigits = 7
	count, prefixed := strings.CutPrefix(id, "req-")
	return len(count) <= mostDigits && countDigits(count) == len(count) || prefixed && len(count) <= 5 && consistsOf(count, digits+lowers)
}

// isConnectionID reports whether id is a connection's and a count, which ASP.NET
// Core gives each request and sends to no other server.
func isConnectionID(id string) bool {
	return len(id) == len("0HN4ABCDEF001:00000001") && id[13] == ':' && isHex(id[14:])
}

const (
	digits = "0123456789"
	uppers = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowers = "abcdefghijklmnopqrstuvwxyz"
)

func consistsOf(text, alphabet string) bool { return strings.TrimLeft(text, alphabet) == "" }

func isHex(text string) bool { return consistsOf(text, digits+"abcdefABCDEF") }

// wellFormed matches what can hardly be anything but an ID: a UUID, also as
// OpenStack writes it, 32 hex digits, a ULID, a KSUID, an xid, and those of chi,
// HAProxy and Apache.
var wellFormed = header(`(?:(?:req-)?[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|[[:xdigit:]]{32}|` +
	`[0-7][0-9A-HJKMNP-TV-Z]{25}|[0-3][[:alnum:]]{26}|[c-e][0-9a-v]{18}[0g]|[\w.-]+/[[:alnum:]]{10}-\d{6,}|` +
	`[0-9A-F]{8}:[0-9A-F:_]{20,}|[\w@-]{19}(?:[\w@-]{3})?AA[\w@-]{3})$`)

func isWellFormed(word string) bool {
	const shortest, longest = 19, 128
	return shortest <= len(word) && len(word) <= longest && (strings.ContainsAny(word, digits) || strings.Contains(word, "AA")) &&
		wellFormed.MatchString(word) && !idtext.IsPlaceholder(word)
}

// suggestID takes word if it is a well-formed ID, or a trace ID with its span's
// in the next word or after a hyphen.
func (rd *Reader) suggestID(word, next string) {
	const spanLen, traceLen = 16, 32
	if len(word) == traceLen+1+spanLen && word[traceLen] == '-' {
		word, next = word[:traceLen], word[traceLen+1:]
	}
	switch {
	case len(word) < spanLen:
	case len(next) == spanLen && (len(word) == spanLen || len(word) == traceLen) && isHex(word) && isHex(next):
		rd.suggest(KeyTraceID, match.InField(word))
		rd.suggest(KeySpanID, match.InField(next))
	case isWellFormed(word):
		if word != rd.value(KeyTraceID) {
			rd.suggest(KeyRequestID, word)
		}
	case strings.HasPrefix(word, "00-") || strings.HasPrefix(word, "Root=1-"):
		if id, ok := match.TraceID(word); ok {
			rd.suggest(KeyTraceID, id)
		}
	}
}

// readTags finds an ID that has no key in the tags and columns that text starts
// with. It stops where a sentence starts, since an ID in that may be anything's.
// With inside, all of text is a tag.
func (rd *Reader) readTags(text string, inside bool) {
	const shortest = 16
	text = text[:min(len(text), longestHeader)]
	if inside {
		var room [mostWords]word
		words := append(splitWords(room[:0:mostWords-1], text), word{})
		for i, w := range words[:len(words)-1] {
			label := ""
			if at := strings.IndexAny(w.text, ":="); at > 0 && !isHex(w.text[:at]) && w.text[:at] != "Root" {
				label, w.text = w.text[:at], w.text[at+1:]
			} else if i > 0 && len(words[i+1].text) != shortest { // which a span's ID is
				label = words[i-1].label()
			}
			if label == "" || strings.HasPrefix(w.text, "req-") || KeyIs(label, "req") || KeyIs(label, "request") || usualFact(label).meaning.NamesRequest() {
				rd.suggestID(w.text, words[i+1].text)
			}
		}
		return
	}
	for labelled := false; len(text) >= shortest; text = strings.TrimLeft(text, " \t|-:") {
		if end := strings.IndexAny(text, "])"); end > 0 && (text[0] == '[' || text[0] == '(') {
			rd.readTags(text[1:end], true)
			text, labelled = text[end+1:], false
			continue
		}
		end := strings.IndexAny(text, " \t|")
		if end < 0 {
			end = len(text)
		}
		column, rest := text[:end], text[end:]
		if !labelled {
			rd.suggestID(strings.Trim(column, `":`), "")
		}
		next := strings.TrimLeft(rest, " ")
		apart := strings.HasPrefix(next, "\t") || strings.HasPrefix(next, "|") || strings.HasPrefix(next, "- ") || strings.HasPrefix(next, ": ")
		// A word between a level and a tag is the logger's name.
		if isPlainWord(column) && !apart && !isLevel(column) && (!strings.HasPrefix(next, "[") || column[0] <= 'Z') || isMethod(strings.Trim(column, `"`)) {
			return
		}
		text, labelled = rest, strings.HasSuffix(column, ":") && !isLevel(column[:len(column)-1])
	}
}

// longToken matches what could be a ULID, KSUID, UUID or trace ID.
var longToken = regexp.MustCompile(`[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|[[:alnum:]]{20,}`)

// NameDifferentIDs reports whether two texts name IDs of the same kind and have
// none in common, as lines of two requests would.
func NameDifferentIDs(a, b string) bool { return differ(a, b, idsIn) }

// NameDifferentRequests is NameDifferentIDs for only the keys that name a
// request. An exception may well name a user or an order that its record does not.
func NameDifferentRequests(a, b string) bool { return differ(a, b, requestsIn) }

func differ(a, b string, find func(string) Fields) (differ bool) {
	theirs := find(b)
	if len(theirs) == 0 {
		return false
	}
	for _, ours := range find(a) {
		for _, other := range theirs {
			if strings.EqualFold(ours.Value, other.Value) {
				return false
			}
			differ = differ || ours.Key == other.Key
		}
	}
	return differ
}

// namedIDs returns the pairs in the start of text whose keys end in "id".
func namedIDs(text string) (ids Fields) {
	for pair := range Pairs(text[:min(len(text), 4*longestHeader)]) {
		if end := pair.Key[max(0, len(pair.Key)-2):]; strings.EqualFold(end, "id") && pair.Value != "" {
			ids = append(ids, Field{pair.Key, unescaped(pair.Value)})
		}
	}
	return ids
}

// requestsIn returns the IDs of requests in text, each under its meaning.
func requestsIn(text string) (ids Fields) {
	for _, id := range namedIDs(text) {
		if m := new(Keys).Meaning(id.Key); m.NamesRequest() {
			ids = append(ids, Field{string(rune(m)), id.Value})
		}
	}
	return ids
}

// idsIn returns the IDs in text, each under its name or else under its shape.
func idsIn(text string) Fields {
	text = text[:min(len(text), longestHeader)]
	ids := namedIDs(text)
	for _, token := range longToken.FindAllString(text, -1) {
		if strings.ContainsAny(token, digits) {
			ids = append(ids, Field{strings.Repeat("x", len(token)), token})
		}
	}
	return ids
}
