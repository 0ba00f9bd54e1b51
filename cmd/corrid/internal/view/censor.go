package view

import (
	"slices"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/internal/redact"
)

// masked stands in for a secret.
const masked = "[masked]"

// A Censor takes things out of what is shown, wherever they are: among a
// record's fields, or as key=value in its text. The zero value takes out nothing.
type Censor struct {
	// Hide names the fields to leave out, with all that is nested in them.
	Hide []string
	// Mask replaces what looks like a secret.
	Mask bool

	// sought are the IDs that were searched for. No ID is ever masked.
	sought []string
}

// apply returns r, or a censored copy. Raw stays as it was logged.
func (c *Censor) apply(r *record.Record) *record.Record {
	if len(c.Hide) == 0 && !c.Mask {
		return r
	}
	var ids []string
	for _, f := range r.Fields {
		if c.Mask && namesID(f.Key) {
			ids = append(ids, f.Value)
		}
	}
	shown := *r
	shown.Source, shown.Fields = c.mask(r.Source, ids...), nil
	for i := 0; i < len(r.Fields); i++ {
		f := r.Fields[i]
		if c.Mask && redact.IsSecretKey(f.Key) || c.hides(f.Key) {
			if words := strayWords(r.Raw, r.Fields[i:]); words > 0 {
				f.Value, i = masked, i+words
			}
		}
		switch {
		case c.hides(f.Key):
			continue
		case c.Mask && isQuery(f):
			f.Value = strings.TrimPrefix(c.text("/?"+f.Value, ids...), "/?")
		case c.Mask && redact.IsSecret(f.Key, f.Value) && !c.isID(f.Value, ids):
			f.Value = masked
		default:
			f.Value = c.text(f.Value, ids...)
		}
		f.Key = c.mask(f.Key, ids...) // a map may have URLs or tokens for keys
		shown.Fields = append(shown.Fields, f)
	}
	// A secret may start in the message and go on below it.
	shown.Message = c.text(strings.Join(append([]string{r.Message}, r.Detail...), "\n"), ids...)
	if len(r.Detail) > 0 {
		lines := strings.Split(shown.Message, "\n")
		own := min(len(lines), strings.Count(r.Message, "\n")+1)
		shown.Message, shown.Detail = strings.Join(lines[:own], "\n"), lines[own:]
	}
	return &shown
}

// strayWords counts the fields after the first that are only more words of its
// value, which was logged with no quotes, as in Authorization=Bearer x.
func strayWords(raw string, fields record.Fields) (n int) {
	if len(fields) < 2 || fields[1].Value != "" {
		return 0
	}
	_, rest, _ := strings.Cut(raw, fields[0].Key+"="+fields[0].Value)
	for _, f := range fields[1:] {
		var follows bool
		if rest, follows = strings.CutPrefix(rest, " "+f.Key); !follows || f.Value != "" || strings.HasPrefix(rest, "=") {
			break
		}
		n++
	}
	return n
}

// isQuery reports whether f is a URL's query, logged apart from its path.
func isQuery(f record.Field) bool {
	key := record.FoldKey(f.Key)
	return (strings.HasSuffix(key, "query") || strings.HasSuffix(key, "querystring")) && strings.Contains(f.Value, "=") && !strings.ContainsAny(f.Value, " \n{")
}

func namesID(key string) bool { return new(record.Keys).Meaning(key).IsID() }

// isID reports whether what looks like a secret is an ID that was sought or is
// one of ids, or a long part of one.
func (c *Censor) isID(secret string, ids []string) bool {
	const long = 16
	is := func(id string) bool {
		return strings.EqualFold(id, secret) || len(secret) >= long && strings.Contains(id, secret)
	}
	return slices.ContainsFunc(c.sought, is) || slices.ContainsFunc(ids, is)
}

func (c *Censor) hides(key string) bool {
	return slices.ContainsFunc(c.Hide, func(name string) bool {
		name = record.FoldKey(name)
		for end := len(key); end > 0; end = strings.LastIndexByte(key[:end], '.') {
			if record.Names(key[:end], name) {
				return true
			}
		}
		return false
	})
}

// mask masks the secrets in a text of the record that has ids in its fields.
func (c *Censor) mask(text string, ids ...string) string {
	if !c.Mask || slices.Contains(ids, text) {
		return text
	}
	return redact.Replace(text, func(secret string) string {
		if c.isID(secret, ids) {
			return secret
		}
		return masked
	})
}

// text is like mask, and also leaves out the pairs that are hidden.
func (c *Censor) text(text string, ids ...string) string {
	text = c.mask(record.StripColours(text), ids...) // a colour could part a key from its value
	if len(c.Hide) == 0 {
		return text
	}
	var out strings.Builder
	copied := 0
	for pair := range record.Pairs(text) {
		if pair.Start >= copied && c.hides(pair.Key) {
			out.WriteString(strings.TrimSuffix(text[copied:pair.Start], " "))
			copied = valueEnd(text, pair)
		}
	}
	return out.String() + text[copied:]
}

// valueEnd returns where a pair's value ends. In doubt it takes too much, since
// what is hidden may hold a comma, and a header has several words.
func valueEnd(text string, pair record.Pair) int {
	start := pair.ValueStart
	if pair.Colon {
		start = len(text) - len(strings.TrimLeft(text[start:], " \t"))
	}
	stops := " \t\r\n"
	switch rest, key := text[start:], record.FoldKey(pair.Key); {
	case strings.HasPrefix(rest, "[") || strings.HasPrefix(rest, "{"):
		return redact.CloseBracket(text, start)
	case start == pair.ValueStart && pair.End > start && strings.ContainsAny(rest[:1], `"'\`),
		text[pair.Start] == '"' || text[pair.Start] == '\\': // a string, or a number in JSON
		return max(start, pair.End)
	case strings.HasSuffix(key, "cookie") || strings.HasSuffix(key, "authorization"):
		stops = "\r\n"
	case pair.Start > 0 && (text[pair.Start-1] == '?' || text[pair.Start-1] == '&'):
		stops += `"&`
	}
	if n := strings.IndexAny(text[start:], stops); n >= 0 {
		return start + n
	}
	return len(text)
}
