package sqlcomment

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/corrid/corrid/correlation"
)

const keyPrefix = "correlation_id='"

// Add returns query with the ID in ctx as a comment in sqlcommenter's form. The
// comment goes at the end of the statement, before any closing semicolon. If the
// statement ends in such a comment, the ID joins its keys and replaces any ID there.
//
// The ID is percent-encoded, which leaves only letters, digits and - _ . ~ %.
// So it cannot end the comment or be read as a placeholder.
//
// Add returns query unchanged if ctx has no ID, if query does not start like an
// SQL statement, or if the server would store the text, as it does for PREPARE
// and CREATE PROCEDURE. Do not keep or prepare the result for other requests.
func Add(ctx context.Context, query string) string {
	return add(correlation.FromContext(ctx), query)
}

func add(id, query string) string {
	if id == "" {
		return query
	}
	// A comment after the closing semicolon is no part of the statement, and is not
	// logged. If text ends in a line comment, ours joins that, which is harmless.
	text := strings.TrimRight(query[:statementEnd(query)], blanks+";")
	if !isStatement(text) || isStored(text) || couldComplete(id, text) {
		return query
	}
	end := query[len(text):]
	value := url.QueryEscape(id) // an ID has no space, which this would write as +
	if before, pairs := cutTags(text); pairs != nil {
		pairs = slices.DeleteFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, keyPrefix) })
		pairs = append(pairs, keyPrefix+value+"'")
		slices.Sort(pairs)
		return before + "/*" + strings.Join(pairs, ",") + "*/" + end
	}
	return text + " /*" + keyPrefix + value + "'*/" + end
}

var tagPair = regexp.MustCompile(`^[\w.%-]+='[^'\n]*'$`)

// cutTags returns the key='value' pairs of the sqlcommenter comment that text
// ends in, and what comes before that comment. Readers of the format look only
// at the last comment, so a second one would hide these pairs.
func cutTags(text string) (before string, pairs []string) {
	inner, closed := strings.CutSuffix(text, "*/")
	if !closed {
		return text, nil
	}
	start := strings.LastIndex(inner, "/*")
	if start < 0 || strings.Contains(inner[start:], "*/") {
		return text, nil
	}
	pairs = strings.Split(inner[start+len("/*"):], ",")
	if slices.ContainsFunc(pairs, func(pair string) bool { return !tagPair.MatchString(pair) }) {
		return text, nil
	}
	return text[:start], pairs
}

// couldComplete reports whether the comment might turn a syntax error into a
// statement that runs. Its end would close an open comment, as in
// "DELETE FROM t /* WHERE id = 1". Its first quote would close an open string,
// and then a -- in the ID would hide the second.
func couldComplete(id, text string) bool {
	oddQuotes := func(part string) bool { return strings.Count(part, "'")%2 == 1 }
	if start := strings.LastIndex(text, "/*"); start >= 0 && !strings.Contains(text[start+len("/*"):], "*/") {
		if inString := oddQuotes(text[:start]) && oddQuotes(text[start:]); !inString {
			return true
		}
	}
	return strings.Contains(id, "--") && oddQuotes(text)
}
