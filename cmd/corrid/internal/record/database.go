package record

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// PostgreSQL puts a tag and two spaces after a prefix that its operator chose.
var (
	postgresLevels = strings.Fields("LOG INFO NOTICE WARNING ERROR FATAL PANIC DEBUG")
	// postgresMore are the tags of a message's further lines.
	postgresMore    = strings.Fields("DETAIL HINT QUERY CONTEXT LOCATION STATEMENT BACKTRACE")
	postgresProcess = regexp.MustCompile(`\[(\d+)(?:-\d+)?\]`)
)

// cutPostgres returns the tag of a PostgreSQL line, and what is on each side.
func cutPostgres(text string) (prefix, tag, rest string) {
	const reach = 256
	end := strings.Index(text[:min(len(text), reach)], ":  ")
	if end < 0 || strings.HasPrefix(text[end:], ":   ") {
		return "", "", text
	}
	start := end
	for start > 0 && 'A' <= text[start-1] && text[start-1] <= 'Z' {
		start--
	}
	prefix, tag = text[:start], text[start:end]
	if !slices.Contains(postgresLevels, tag) && !slices.Contains(postgresMore, tag) || isJSON(prefix) || hasLevel(prefix) {
		return "", "", text
	}
	return prefix, tag, text[end+len(":  "):]
}

func startsPostgres(text string) bool {
	prefix, tag, _ := cutPostgres(text)
	return slices.Contains(postgresLevels, tag) && mayHoldTime(prefix)
}

func continuesPostgres(text string) bool {
	_, tag, _ := cutPostgres(text)
	return tag != "" && slices.Contains(postgresMore, tag)
}

// postgresStream tells apart the lines of backends that write at the same time.
func postgresStream(text string) string {
	if prefix, tag, _ := cutPostgres(text); tag != "" {
		if m := postgresProcess.FindStringSubmatch(prefix); m != nil {
			return "postgres " + m[1]
		}
	}
	return ""
}

// fromPostgres reads what follows the time in a PostgreSQL line.
func fromPostgres(message string) (Record, bool) {
	prefix, tag, rest := cutPostgres(message)
	if !slices.Contains(postgresLevels, tag) {
		return Record{}, false
	}
	r := Record{Level: knownLevel(tag), Message: rest}
	if prefix = strings.Trim(prefix, " :"); prefix != "" {
		r.Fields = Fields{{"prefix", prefix}}
	}
	return r, true
}

// fromLatePostgres reads a PostgreSQL line whose prefix has its time further in.
func (p *Parser) fromLatePostgres(text string) (Record, bool) {
	prefix, _, _ := cutPostgres(text)
	for i := 1; i < len(prefix); i++ {
		if !isDigit(prefix[i]) || isDigit(prefix[i-1]) {
			continue
		}
		if parts, length := cutTime(prefix[i:]); length > 0 {
			r, ok := fromPostgres(strings.TrimRight(text[:i], " ") + text[i+length:])
			r.setStamp(p.resolve(parts))
			return r, ok
		}
	}
	return Record{}, false
}

// postgresColumns are those of csvlog, which has no header. Later versions have more.
var postgresColumns = strings.Fields(`log_time user_name database_name process_id connection_from session_id session_line_num
	command_tag session_start_time virtual_transaction_id transaction_id error_severity sql_state_code message detail hint
	internal_query internal_query_pos context query query_pos location application_name backend_type leader_pid query_id`)

func isPostgresRow(cells []string) bool {
	const fewest, sessionStart, severity = 22, 8, 11
	if len(cells) < fewest || knownLevel(cells[severity]) == "" {
		return false
	}
	return mayHoldTime(cells[0]) || mayHoldTime(cells[sessionStart])
}

// An entry in the slow log of MySQL and its relatives starts with one of these.
// The time is left out if it is that of the entry before.
const (
	slowTime = "# Time: "
	slowUser = "# User@Host: "
)

// roleInSlowLog returns the role of a line that starts with "# ", or false.
func roleInSlowLog(text string, previous func() string) (Role, bool) {
	switch {
	case strings.HasPrefix(text, slowTime), strings.HasPrefix(text, slowUser) && !strings.HasPrefix(previous(), "# "):
		return Header, true
	case strings.HasPrefix(text, slowUser), strings.HasPrefix(text, "# Query_time: "):
		return Continuation, true
	default:
		return Plain, false
	}
}

// generalEntry matches an entry of their general log that has the time of the one before.
var generalEntry = header(`\t\t *\d+ [A-Z][A-Za-z ]+\t`)

// fromSlowLog reads an entry, whose message is its statement.
func (p *Parser) fromSlowLog(first string, rest []string) (r Record, ok bool) {
	if !strings.HasPrefix(first, slowTime) && !strings.HasPrefix(first, slowUser) {
		return r, false
	}
	var statement []string
	var started stamp
	for _, line := range append([]string{first}, rest...) {
		if at, ok := strings.CutPrefix(line, slowTime); ok {
			r.setStamp(p.read(at))
		} else if at, ok := strings.CutPrefix(line, "SET timestamp="); ok {
			started = p.read(strings.TrimRight(at, "; "))
		} else if strings.HasPrefix(line, "# ") && len(statement) == 0 {
			r.Fields = append(r.Fields, outerPairs(strings.Join(strings.Fields(line), " "))...)
		} else if database, ok := strings.CutPrefix(line, "use "); ok && len(statement) == 0 {
			r.Fields = append(r.Fields, Field{"database", strings.Trim(database, "`; ")})
		} else {
			statement = append(statement, strings.TrimRight(line, " "))
		}
	}
	if r.Time.IsZero() || r.Assumed != 0 && !started.time.IsZero() {
		r.setStamp(started)
	}
	r.Message = cmp.Or(strings.Join(statement, "\n"), first)
	return r, true
}
