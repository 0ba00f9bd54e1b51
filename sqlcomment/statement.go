package sqlcomment

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const blanks = " \t\r\n\f"

// verbs are the first words of the statements that get a comment. Drivers also
// accept text that is not SQL, such as the name of a prepared statement or a
// procedure, and a comment would break it. So anything unknown is left alone.
var verbs = []string{
	"SELECT", "INSERT", "UPDATE", "DELETE", "WITH", "MERGE", "REPLACE", "UPSERT", "VALUES", "TABLE",
	"CALL", "EXEC", "EXECUTE", "DO", "EXPLAIN", "COPY", "LOAD", "LOCK", "SET", "BEGIN", "START",
	"CREATE", "ALTER", "DROP", "TRUNCATE", "REFRESH", "ANALYZE", "VACUUM",
}

// isStatement reports whether text starts with a verb and goes on after it.
func isStatement(text string) bool {
	verb, rest := firstWord(text)
	return rest != "" && isOneOf(verb, verbs...) && !isPhrase(verb, rest)
}

// isPhrase reports whether a verb is followed only by words, and not by the keyword
// that it needs. That is the name of a pgx prepared statement, such as "update user".
func isPhrase(verb, rest string) bool {
	if !isOneOf(verb, "SELECT", "INSERT", "UPDATE", "DELETE") || strings.ContainsFunc(rest, func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' && r != '_' }) {
		return false
	}
	for word := range strings.FieldsSeq(rest) {
		if isOneOf(word, "FROM", "INTO") {
			return false
		}
	}
	return true
}

// isStored reports whether text has a statement whose source the server may
// keep, and show later in the logs of other requests. It does not parse
// strings, so one that holds "; create" costs a query its comment.
func isStored(text string) bool {
	for text != "" {
		verb, rest := firstWord(text)
		if isOneOf(verb, "PREPARE") {
			return true
		}
		if isOneOf(verb, "CREATE", "ALTER") {
			if object, _ := firstWord(rest); !isOneOf(object, "TABLE", "INDEX", "UNIQUE") {
				return true
			}
		}
		_, text, _ = strings.Cut(rest, ";")
	}
	return false
}

// commentsAtEnd matches a semicolon after which there are only comments.
var commentsAtEnd = regexp.MustCompile(`;(?:[\s;]|(?:--|#)[^\r\n]*(?:[\r\n]|\z)|/\*(?:[^*]|\*+[^*/])*\*+/)*\z`)

// enclosers open and close a string, a name or a comment in some database.
var enclosers = [][2]string{{"'", "'"}, {`"`, `"`}, {"`", "`"}, {"$", "$"}, {"[", "]"}, {"/*", "*/"}}

// statementEnd returns the place of a closing semicolon that comments follow, or else
// len(query). Databases disagree on how text is quoted, and a comment put inside a
// string would change the data. So it does not parse the statement. It passes over a
// semicolon that has an opening mark before it and the closing mark after it.
func statementEnd(query string) int {
	if !strings.Contains(strings.TrimRight(query, blanks+";"), ";") {
		return len(query)
	}
	match := commentsAtEnd.FindStringIndex(query)
	if match == nil {
		return len(query)
	}
	before, _ := cutTags(strings.TrimRight(query[:match[0]], blanks))
	for _, pair := range enclosers {
		if strings.Contains(before, pair[0]) && strings.Contains(query[match[0]:], pair[1]) {
			return len(query)
		}
	}
	return match[0]
}

// firstWord cuts text after its first word, skipping comments and opening
// parentheses. Other punctuation is part of a word, as in the name select-user.
func firstWord(text string) (word, rest string) {
	for {
		text = strings.TrimLeft(text, blanks+"(")
		switch {
		case strings.HasPrefix(text, "--"), strings.HasPrefix(text, "#"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[len("/*"):], "*/")
		default:
			if end := strings.IndexAny(text, blanks+"(*;"); end >= 0 {
				return text[:end], text[end:]
			}
			return text, ""
		}
	}
}

func isOneOf(word string, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool {
		return len(word) == len(keyword) && strings.EqualFold(word, keyword)
	})
}
