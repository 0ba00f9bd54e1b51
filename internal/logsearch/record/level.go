package record

import (
	"regexp"
	"strconv"
	"strings"
)

// The levels that other spellings become.
const (
	Trace  = "TRACE"
	Debug  = "DEBUG"
	Info   = "INFO"
	Notice = "NOTICE"
	Warn   = "WARN"
	Error  = "ERROR"
	Fatal  = "FATAL"
)

var levelByWord = func() map[string]string {
	byWord := make(map[string]string)
	for level, words := range map[string]string{
		Trace:  "TRACE TRC TRCE VERBOSE VRB FINEST FINER",
		Debug:  "DEBUG DBG DBUG FINE",
		Info:   "INFO INF INFORMATION INFORMATIONAL",
		Notice: "NOTICE",
		Warn:   "WARN WRN WARNING",
		Error:  "ERROR ERR ERRO EROR FAIL SEVERE",
		Fatal:  "FATAL FTL CRIT CRITICAL ALERT EMERG EMERGENCY PANIC DPANIC",
	} {
		for word := range strings.FieldsSeq(words) {
			byWord[word] = level
		}
	}
	return byWord
}()

var (
	levelByLetter = map[string]string{"D": Debug, "I": Info, "W": Warn, "E": Error, "F": Fatal}
	levelBySyslog = [8]string{Fatal, Fatal, Fatal, Error, Warn, Notice, Info, Debug}
	// levelBySeverity is in steps of 4 for OpenTelemetry, and of 10 for pino.
	levelBySeverity = [6]string{Trace, Debug, Info, Warn, Error, Fatal}
)

// Failed reports whether the record is an error or worse, as slog's "ERROR+4" is.
func (r *Record) Failed() bool { return strings.HasPrefix(r.Level, Error) || r.Level == Fatal }

func isLevel(word string) bool { return levelByWord[strings.ToUpper(word)] != "" }

// parseLevel returns the usual name of a level, or else text in upper case.
func parseLevel(text string) string {
	text = strings.ToUpper(strings.TrimSpace(text))
	if level, ok := levelByWord[text]; ok {
		return level
	}
	if level, ok := levelByLetter[text]; ok {
		return level
	}
	switch n, err := strconv.Atoi(text); {
	case err != nil:
	case 0 <= n && n < len(levelBySyslog): // GELF
		return levelBySyslog[n]
	case 10 <= n && n < 70: // pino and bunyan
		return levelBySeverity[n/10-1]
	}
	return text
}

// syslogLevel reads a syslog priority, with or without its facility.
func syslogLevel(priority string) string {
	n, err := strconv.ParseUint(priority, 10, 8)
	if err != nil {
		return ""
	}
	return levelBySyslog[n%8]
}

// levelWord matches a word that is set apart as a level would be: in capitals,
// in brackets, between tabs or bars, or as .NET's console starts a record.
var levelWord = regexp.MustCompile(`\[ ?([A-Za-z]{3,11}) *\]:?|(?:^|[ .:|])([A-Z]{3,11})(?:[\s:|\[]|$)|` +
	`^([a-z]{3,7}) *[\t|]|^(trce|dbug|info|warn|fail|crit): `)

// levelReach is how far into a message its level may be, after a process ID, a
// thread and a logger's name.
const levelReach = 64

// findLevel returns the level near the start of text and, if nothing comes
// before it, the length of what to cut off with it.
func findLevel(text string) (level string, cut int) {
	head := text[:min(len(text), levelReach)]
	for _, m := range levelWord.FindAllStringSubmatchIndex(head, -1) {
		for group := 2; group < len(m); group += 2 {
			if m[group] < 0 || !isLevel(head[m[group]:m[group+1]]) {
				continue
			}
			if m[0] == 0 {
				cut = len(strings.TrimSuffix(head[:m[1]], "["))
			}
			return parseLevel(head[m[group]:m[group+1]]), cut
		}
	}
	return "", 0
}
