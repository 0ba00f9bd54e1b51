package record

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/corrid/corrid/internal/idtext"
)

// isNothing reports whether value is how a logger says that there is no such thing.
func isNothing(value string) bool {
	return idtext.IsPlaceholder(value) || value == "[]" || value == "NoneType: None"
}

// readError finds what went wrong: in a panic, an error field or a stack trace.
func (rd *Reader) readError(r *Record, f *Facts) {
	if rd.have>>KeyError != 0 {
		f.Panic = rd.has(KeyPanic) && rd.value(KeyPanic) != "false"
		text := rd.value(KeyError)
		if rd.found[KeyError].vague && (!f.Failed || text == "via_upstream" || text == "response_sent_by_backend") {
			text = "" // a proxy gives a reason for every answer
		}
		if f.Panic {
			text = rd.value(KeyPanic)
		}
		if strings.HasPrefix(text, `["`) || isBatch(text) {
			text = cmp.Or(errorInList(text), text)
		}
		if strings.Contains(text, "\n") {
			text = cmp.Or(exceptionIn(strings.Split(text, "\n")), firstLine(text))
		}
		// A type such as "Error" says nothing.
		if kind := rd.value(KeyErrorType); kind != "" && kind != "Error" && !strings.Contains(text, kind) && (text != "" || !rd.has(KeyStack)) {
			text = strings.TrimSuffix(kind+": "+text, ": ")
		}
		if f.Error = text; text == "" && rd.has(KeyStack) {
			f.Error = exceptionIn(strings.Split(rd.value(KeyStack), "\n"))
		}
	}
	if text, ok := panicIn(r.Message); ok || f.Crash {
		if ok && text == "" && len(r.Detail) > 0 { // as Gin writes it
			text = firstLine(r.Detail[0])
		}
		f.Panic, f.Error = true, cmp.Or(f.Error, text, firstLine(r.Message))
		if f.ID != "" { // the fields of a line of text follow its message
			if at := strings.Index(f.Error, "="+f.ID); at > 0 {
				f.Error = f.Error[:max(0, strings.LastIndexByte(f.Error[:at], ' '))]
			}
		}
	}
	if f.Error == "" && (len(r.Detail) > 0 || r.Level == "" || r.Failed()) {
		lines := r.Detail
		if len(lines) > 0 || strings.Contains(r.Message, "Error") || strings.Contains(r.Message, "Exception") || strings.Contains(r.Message, "\n") {
			lines = append(strings.Split(r.Message, "\n"), lines...)
		}
		f.Error = exceptionIn(lines)
		if at := strings.Index(r.Message, "Task timed out after "); at >= 0 && r.Level == "" { // Lambda gives that no level
			f.Error = firstLine(r.Message[at:])
		}
	}
}

// errorInList reads an error that is logged as a JSON list: of its type and
// message, or of exceptions, of which the first is the one that was raised.
func errorInList(list string) string {
	var parts []string
	if first := gjson.Get(list, "0"); first.IsObject() {
		for _, f := range jsonFields(first.Raw) {
			if m := usualFact(f.Key).meaning; m == KeyErrorType || m == KeyError || f.Key == "type" || f.part() == KeyMessage {
				parts = append(parts, f.Value)
			}
		}
	} else {
		parts = []string{first.Str, gjson.Get(list, "1").Str}
	}
	return strings.Trim(strings.Join(parts, ": "), ": ")
}

// startsCrash reports whether line is the first that Go prints as a process dies.
func startsCrash(line string) bool {
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
}

// panicIn returns the value of the panic that a message reports, if it reports one.
func panicIn(message string) (value string, ok bool) {
	before, after, ok := strings.Cut(message[:min(len(message), longestHeader)], "panic")
	switch {
	case !ok:
		return "", false
	case strings.HasPrefix(after, " serving ") && (strings.HasSuffix(before, "http: ") || strings.HasSuffix(before, "http2: ")):
		_, value, _ = strings.Cut(after, ": ")
	case strings.HasPrefix(after, " recovered:"), before == "" && strings.HasPrefix(after, ": "):
		_, value, _ = strings.Cut(after, ":")
	default:
		return "", false
	}
	return strings.TrimSuffix(firstLine(value), " [recovered]"), true
}

// exceptionName is the type of an exception in Java, .NET, Node, PHP, Python or Ruby.
const exceptionName = `(?:[\w$]+(?:\.|::|\\))*(?:[A-Z][\w$]*)?(?:Error|Exception|Throwable)`

// tagsPattern is what Rails puts before each line of a record.
const tagsPattern = `(?:\[[^\]]*\] +)*`

var (
	// thrown matches the line that names an exception.
	thrown = header(tagsPattern + `(?:Exception in thread "[^"]*" |Unhandled exception\. |Uncaught )?` +
		`((?:` + exceptionName + `(?: \[\w+\])?(?:: | \(|$)|(?:[a-z_][\w$]*\.){2,}[A-Z][\w$]*: |(?:[A-Z]\w*::)+[A-Z]\w* \().*)`)
	// afterTraceback matches that line where it is sure to be one.
	afterTraceback = header(`[A-Za-z_][\w.]*(?:: |$)`)
)

// exceptionIn returns the type and message of the exception in a stack trace, or "".
// That is the first one named, but the last in Python, which prints its causes first.
func exceptionIn(lines []string) (exception string) {
	isTraceback := func(line string) bool { return strings.Contains(line, "Traceback (most recent call last)") }
	if slices.ContainsFunc(lines, isTraceback) {
		open := false
		for _, line := range lines {
			if inside, ok := strings.CutPrefix(strings.TrimLeft(line, " "), "| "); ok { // the margin of an exception group
				line = inside
			}
			if isTraceback(line) {
				open = true
			} else if open && afterTraceback.MatchString(line[:min(len(line), longestHeader)]) {
				exception, open = strings.TrimSpace(line), false
			}
		}
		return exception
	}
	const mostLines = 20
	for _, line := range lines[:min(len(lines), mostLines)] {
		if m := thrown.FindStringSubmatch(strings.TrimSpace(line[:min(len(line), longestHeader)])); m != nil {
			return strings.TrimSuffix(m[1], ":")
		}
	}
	return ""
}
