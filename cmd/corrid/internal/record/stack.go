package record

import (
	"slices"
	"strings"
)

// rubyFrame is a line of a backtrace, such as app/models/cart.rb:14:in 'total'.
const rubyFrame = tagsPattern + `(?:[\w-]+ \([\w.]+\) )?\S+:\d+:in [\x60']`

var (
	// frameBody matches what can only be inside a stack trace, wherever in a line
	// it starts. A syslog daemon writes a tab as #011.
	frameBody = header(`Traceback \(most recent|During handling of the|The above exception was| +File ".*", line \d|` +
		`(?:\s+|#011)(?:at \S+.*[\d)]$|\.\.\. \d+ (?:more|common))|Caused by: [\w$]+\.|` + rubyFrame)
	frameMarks = []string{"Traceback (", " exception", `File "`, "at ", "... ", "Caused by: ", ":in "}
	// julFirst and julSecond match the two lines of a record from java.util.logging.
	julFirst  = header(`\w{3} \d\d?, \d{4},? \d\d?:\d\d:\d\d.[AP]M [\w$.]+(?: [\w$<>]+)?$`)
	julSecond = header(`(SEVERE|WARNING|INFO|CONFIG|FINE|FINER|FINEST): ?`)
)

func isFrame(body string) bool {
	return body != "" && slices.ContainsFunc(frameMarks, func(mark string) bool { return strings.Contains(body, mark) }) && frameBody.MatchString(body)
}

// mayRepeatHeader rules out most lines for [cutRepeatedHeader], before the line
// before them is fetched.
func mayRepeatHeader(line string) bool {
	if strings.HasSuffix(line, " ") || strings.HasSuffix(line, ":") || strings.Contains(line, "    ") {
		return true
	}
	for i := 1; i+1 < len(line); i++ {
		if line[i] == ':' && line[i+1] == ' ' && isLetter(line[i-1]) {
			return true
		}
	}
	return strings.Contains(line, "Error") || strings.Contains(line, "Exception") ||
		slices.ContainsFunc(frameMarks, func(mark string) bool { return strings.Contains(line, mark) })
}

// cutRepeatedHeader returns the part of a stack trace in line, if the rest of line
// only repeats the header of the one before, as OpenStack's and syslog's do.
func cutRepeatedHeader(line, previous string) (body string, ok bool) {
	line, previous = line[:min(len(line), longestHeader)], previous[:min(len(previous), longestHeader)]
	clock := clockEnd(line)
	shared, sameTime := 0, true
	for ; shared < min(len(line), len(previous)); shared++ {
		if a, b := line[shared], previous[shared]; a != b {
			if sameTime = false; shared >= clock || !isDigit(a) || !isDigit(b) {
				break
			}
		}
	}
	sameTime = sameTime || clock > 0 && shared >= clock && line[:clock] == previous[:clock]
	if shared == len(previous) && shared < len(line) && line[shared] == ' ' { // the line before was blank, and trimmed
		previous, shared = previous+" ", shared+1
	}
	if clock == 0 || shared <= clock {
		return "", false
	}
	if shared == len(line) && strings.HasPrefix(previous[shared:], " ") {
		line, shared = line+" ", shared+1
	}
	for at := clock + 1; at <= shared; at++ {
		if line[at-1] != ' ' {
			continue
		}
		body, before := line[at:], previous[at:]
		indented := strings.HasPrefix(before, "    ") && at >= 2 && line[at-2] != ' '
		inPython := strings.HasPrefix(before, `  File "`) || indented && at+len("    ") > shared
		switch {
		case isFrame(body),
			strings.HasPrefix(body, "    ") && (strings.HasPrefix(before, `  File "`) || indented && consistsOf(body, " ~^")),
			inPython && afterTraceback.MatchString(body) && (strings.Contains(body, ": ") || thrown.MatchString(body)),
			strings.TrimSpace(body) == "",
			(strings.TrimSpace(before) == "" || sameTime && at == shared && line[at-2] == ':') && thrown.MatchString(body) && !thrown.MatchString(before):
			return body, true
		}
	}
	return "", false
}

// clockEnd returns where the first time of day in a header ends, or 0.
func clockEnd(line string) int {
	for i := 1; i+1 < min(len(line), longestTime); i++ {
		if line[i] == ':' && isDigit(line[i-1]) && isDigit(line[i+1]) {
			return len(line) - len(strings.TrimLeft(line[i:], digits+":.,"))
		}
	}
	return 0
}

// bodies returns the lines after a record's first, less any header that they repeat.
func bodies(lines []Line) (detail []string) {
	for i, line := range lines[1:] {
		if line.Text != "" && line.Text[0] > ' ' {
			if body, ok := cutRepeatedHeader(line.Text, lines[i].Text); ok {
				line.Text = body
			}
		}
		detail = append(detail, line.Text)
	}
	return detail
}

// readDetail takes what the lines after text, which is r's first, say of r itself.
func (r *Record) readDetail(text string) {
	if len(r.Detail) > 0 && r.Level == "" && julFirst.MatchString(text) {
		if m := julSecond.FindStringSubmatch(r.Detail[0]); m != nil {
			r.Fields = append(r.Fields, Field{"logger", r.Message})
			r.Level, r.Message, r.Detail = knownLevel(m[1]), r.Detail[0][len(m[0]):], r.Detail[1:]
		}
	}
	if !startsCrash(text) {
		return
	}
	r.Level, r.Message = Fatal, text
	// The first goroutine is the one that crashed. Go 1.26 writes its labels inside
	// the brackets, and later versions after them.
	if i := slices.IndexFunc(r.Detail, func(line string) bool { return strings.HasPrefix(line, "goroutine ") }); i >= 0 {
		_, labels, _ := strings.Cut(r.Detail[i], "{")
		r.Fields = append(r.Fields, outerPairs(labels)...)
	}
}
