package record

import (
	"strings"
)

// A Role is the part that a line can play in a record, judged by itself.
type Role uint8

// The roles.
const (
	// Plain text may be a record, or more of the message before it.
	Plain Role = iota
	// A Header starts a record of text, whose message may run over many lines.
	Header
	// A Keyed line is a record in JSON or logfmt. Only a stack trace can follow.
	Keyed
	// A Continuation is indented, blank, or part of a stack trace.
	Continuation
)

// traceLine matches the lines of a stack trace that are not indented.
var traceLine = header(strings.Join([]string{
	// Go
	`panic: |goroutine \d+ .*\[|created by |runtime stack:|\[signal |exit status \d+$|\.\.\.`,
	`(?:[\w.~@%-]+/)*[\w~@%-]+\.[\w(*][\w.()*\[\]·-]*(?:\(.*\))?$|panic\(.*\)$`,
	// Python
	`Traceback \(most recent|During handling of|The above exception|Stack \(most recent|KeyboardInterrupt$`,
	// Java, .NET, Node, PHP, Rust
	`Caused by:|Suppressed:|Exception in thread |Unhandled exception|---> |--- End of |at \S+ ?\(|Stack trace:|stack backtrace:|#\d+ [/{\[]`,
	rubyFrame,
	// The name of an exception, in any of them
	exceptionName + `(?: [(\[]\w+[)\]])?(?::|$)`,
	`(?:[a-z_][\w$]*\.)+[A-Z][\w$.]*(?::|$)`,
	// What is not indented in JSON and XML
	`"[^"]*" ?: |[\]}][\]}),;]*$|</[\w:.-]+>$`,
}, "|"))

// The line that ends a Python traceback looks much like prose, so it counts only
// after a frame: a file, its code, or the marks under that.
var (
	exceptionLine = header(`[A-Z]\w+(?:: |$)|(?:[a-z_]\w*\.)+\w+: `)
	pythonFrame   = header(`  File "|    (?:[^ a]|a[^t]|at[^ ])| +[~^]+$`)
)

// RoleOf returns the role of a line's text. It calls previous, if it needs to,
// for the text of the line before in the same stream.
func RoleOf(text string, previous func() string) Role {
	if startsCrash(text) { // which is no part of whatever was logged last
		return Header
	}
	// One space is padding, as before a level that is aligned to the right.
	text = strings.TrimPrefix(text, " ")
	head := text[:min(len(text), longestHeader)]
	if strings.HasPrefix(text, "# ") {
		if role, ok := roleInSlowLog(text, previous); ok {
			return role
		}
	}
	switch {
	case isJSON(text) || isBatch(text):
		return Keyed
	case strings.HasPrefix(head, "\t\t") && generalEntry.MatchString(head):
		return Header
	case head == "" || head[0] == ' ' || head[0] == '\t':
		return roleOfIndented(strings.TrimSpace(text))
	case isLogfmt(text):
		return Keyed
	case continuesPostgres(head), !isDigit(head[0]) && traceLine.MatchString(head):
		return Continuation
	case 'C' <= head[0] && head[0] <= 'W' && julSecond.MatchString(head) && julFirst.MatchString(previous()):
		return Continuation
	case hasHeader(head), startsPostgres(head):
		if mayRepeatHeader(head) {
			if _, ok := cutRepeatedHeader(head, previous()); ok {
				return Continuation
			}
		}
		return Header
	case findKeyed(text) > 0:
		return Keyed
	case exceptionLine.MatchString(head) && pythonFrame.MatchString(previous()):
		return Continuation
	default:
		return Plain
	}
}

// roleOfIndented finds the records that are indented: one of an array's, each on
// its own line, one after an indented prefix, and one whose level is aligned to
// the right.
func roleOfIndented(text string) Role {
	if isJSON(text) && strings.HasSuffix(strings.TrimSuffix(text, ","), "}") && IsRecordObject(text) {
		return Keyed
	}
	if text != "" && isDigit(text[0]) && hasHeader(text) && findKeyed(text) > 0 {
		return Keyed
	}
	if startsWithLevel(text) {
		if _, _, ok := cutHeader(text); ok {
			return Header
		}
	}
	return Continuation
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func hasHeader(text string) bool {
	if text != "" && isDigit(text[0]) { // most headers start with their time, and no more need be read
		if _, length := cutTime(text); length > 0 {
			return true
		}
	}
	_, _, ok := cutHeader(text)
	return ok || clockOnly.MatchString(text) || startsWithLevel(text)
}

func startsWithLevel(text string) bool {
	_, cut := findLevel(text)
	return cut > 0
}
