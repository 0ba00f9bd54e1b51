package sqlcomment

import (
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

// statementEnd returns the place of the semicolon that closes the last statement,
// after which there are only comments. It returns len(query) if there is none, or
// if databases would disagree on where a string or comment ends: a comment put
// in the wrong place could change the data.
func statementEnd(query string) int {
	if !strings.Contains(query, ";") {
		return len(query)
	}
	end, brackets := len(query), 0
	for rest := query; rest != ""; {
		closed := end < len(query)
		token, sure := nextToken(rest, closed)
		switch {
		case !sure:
			return len(query)
		case token == ";" && brackets == 0: // SQL Server quotes a name with brackets
			end = min(end, len(query)-len(rest))
		case token == "[":
			brackets++
			end = len(query)
		case token == "]":
			brackets--
			end = len(query)
		case !strings.Contains(blanks, token) && !isComment(token):
			end = len(query)
		}
		rest = rest[len(token):]
	}
	return end
}

func isComment(text string) bool {
	return strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*") || strings.HasPrefix(text, "#")
}

// nextToken returns the comment, quoted text or single byte that text starts
// with, and whether every database reads it so. closed is true between statements.
func nextToken(text string, closed bool) (token string, sure bool) {
	switch {
	case strings.HasPrefix(text, "/*"):
		inner, _, ends := strings.Cut(text[len("/*"):], "*/")
		if !ends || strings.Contains(inner+"*", "/*") { // PostgreSQL nests comments
			return "", false
		}
		return text[:len(inner)+len("/**/")], true
	case isComment(text):
		// In a statement, # is an operator to PostgreSQL, and --x is two to MySQL.
		line := text
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			line = text[:end]
		}
		loneCR := strings.HasPrefix(text[len(line):], "\r") && !strings.HasPrefix(text[len(line):], "\r\n")
		return line, !loneCR && (closed || line == "--" || strings.HasPrefix(line, "-- "))
	case text[0] == '\'' || text[0] == '"' || text[0] == '`':
		inner, _, ends := strings.Cut(text[1:], text[:1])
		if !ends || strings.HasSuffix(inner, `\`) { // which escapes the quote in MySQL
			return "", false
		}
		return text[:len(inner)+2], true
	case text[0] == '$': // a placeholder such as $1, or else perhaps PostgreSQL's quote
		return "$", len(text) > 1 && '0' <= text[1] && text[1] <= '9'
	}
	return text[:1], true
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
