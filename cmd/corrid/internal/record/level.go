package record

import (
	"cmp"
	"slices"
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

var (
	levelByWord = byWord(map[string]string{
		Trace:  "TRACE TRC TRCE TRAC VERBOSE VRB VERB FINEST FINER",
		Debug:  "DEBUG DBG DBUG DEBU DEBG FINE",
		Info:   "INFO INF INFORMATION INFORMATIONAL",
		Notice: "NOTICE NTC NOTI NTCE",
		Warn:   "WARN WRN WARNING WRNG",
		Error:  "ERROR ERR ERRO EROR ERRR FAIL SEVERE",
		Fatal:  "FATAL FTL FATA FATL CRIT CRT CRITICAL ALERT ALRT EMERG EMRG EMER EMERGENCY PANIC PANI PNC DPANIC",
	})
	// levelByAlias has what is a level only where one is expected: under a key, or
	// in brackets. In capitals at the start of a line it could be anything.
	levelByAlias = byWord(map[string]string{
		Trace:  "T V SILLY",
		Debug:  "D D1 D2 D3 D4 D5 DEBUG1 DEBUG2 DEBUG3 DEBUG4 DEBUG5 CONFIG DEB",
		Info:   "I LOG",
		Notice: "N NOTE",
		Warn:   "W WAR",
		Error:  "E",
		Fatal:  "F C CRI FAT",
	})
)

func byWord(words map[string]string) map[string]string {
	levels := make(map[string]string)
	for level, spellings := range words {
		for word := range strings.FieldsSeq(spellings) {
			levels[word], levels[strings.ToLower(word)] = level, level
		}
	}
	return levels
}

var (
	levelBySyslog = [8]string{Fatal, Fatal, Fatal, Error, Warn, Notice, Info, Debug}
	// levelBySeverity is in steps of 4 for OpenTelemetry, and of 10 for pino.
	levelBySeverity = [6]string{Trace, Debug, Info, Warn, Error, Fatal}
)

// Failed reports whether the record is an error or worse, as slog's "ERROR+4" is.
func (r *Record) Failed() bool { return strings.HasPrefix(r.Level, Error) || r.Level == Fatal }

func isLevel(word string) bool { return levelByWord[strings.ToUpper(word)] != "" }

// knownLevel returns the usual name of a level that is written as a word or a
// letter, or else "".
func knownLevel(text string) string {
	if text == Info || text == "info" { // as most are
		return Info
	}
	if level, ok := levelByWord[text]; ok {
		return level
	}
	if len(text) > len("INFORMATIONAL ") || text == "" || isDigit(text[0]) {
		return ""
	}
	text = strings.ToUpper(strings.TrimSpace(text))
	return cmp.Or(levelByWord[text], levelByAlias[text])
}

// parseLevel returns the usual name of a level, or else text in upper case.
func parseLevel(text string) string {
	if level := knownLevel(text); level != "" {
		return level
	}
	text = strings.ToUpper(strings.TrimSpace(text))
	if len(text) == 2 && '1' <= text[0] && text[0] <= '6' && isDigit(text[1]) { // pino and bunyan
		return levelBySeverity[text[0]-'1']
	}
	return text
}

// levelIn is parseLevel for a record's field. Loggers count from 0 in either
// direction, so one digit is a level only in a schema that says which.
func levelIn(text string, fields Fields) string {
	switch {
	case len(text) != 1 || text[0] < '0' || text[0] > '7':
		return parseLevel(text)
	case fields.has("shortmessage", "facility", "syslogfacility", "syslogtag", "gl2messageid"): // GELF and syslog
		return syslogLevel(text)
	case text[0] <= '4' && fields.has("reqid") && fields.has("remoteaddr"): // Nextcloud
		return levelBySeverity[text[0]-'0'+1]
	}
	return text
}

// severityLevel reads OpenTelemetry's severity number.
func severityLevel(number string) string {
	if n, err := strconv.Atoi(number); err == nil && 1 <= n && n <= 24 {
		return levelBySeverity[(n-1)/4]
	}
	return ""
}

// impliedLevel returns the level of a record that names none, from a number on a
// known scale or from the format of its time key.
func impliedLevel(fields Fields, format *keyedFormat) string {
	for _, f := range fields {
		switch {
		case KeyIs(f.Key, "severitynumber"):
			return severityLevel(f.Value)
		case f.Key == "levelno" && len(f.Value) == 2 && '1' <= f.Value[0] && f.Value[0] <= '5': // Python
			return levelBySeverity[f.Value[0]-'0']
		case KeyIs(f.Key, "severitylevel") && len(f.Value) == 1 && '0' <= f.Value[0] && f.Value[0] <= '4': // Azure
			return [...]string{Trace, Info, Warn, Error, Fatal}[f.Value[0]-'0']
		case f.Key == "PRIORITY":
			return syslogLevel(f.Value)
		}
	}
	if format != nil {
		return format.defaultLevel
	}
	return ""
}

// lowerLevel finds a level that would be prose if it did not come right after a
// time: "error: declined", "<warn> slow", "[E] declined". It returns what is left.
func lowerLevel(message string) (level, rest string) {
	word, rest, _ := strings.Cut(message, " ")
	bare := strings.Trim(word, "[]<>():|")
	switch {
	case bare == word && levelByWord[word] != "" && word != "fail" && word != "fine" && word != "alert" && word != "trace":
		return levelByWord[word], message // it may be the first word of a sentence too
	case bare != word && (isLevel(bare) || len(word) > len(bare)+1 && bare != strings.ToLower(bare)) && knownLevel(bare) != "":
		return knownLevel(bare), strings.TrimLeft(rest, separators)
	}
	if before, _, found := strings.Cut(message[:min(len(message), levelReach)], " [Note] "); found && countDigits(before) == len(before) { // MySQL
		return Notice, message
	}
	return "", message
}

// syslogLevel reads a syslog priority, with or without its facility.
func syslogLevel(priority string) string {
	n, err := strconv.ParseUint(priority, 10, 8)
	if err != nil {
		return ""
	}
	return levelBySyslog[n%8]
}

// levelReach is how far into a message its level may be, after a process ID, a
// thread and a logger's name.
const levelReach = 64

// findLevel returns the level near the start of text and, if nothing comes
// before it, the length of what to cut off with it.
func findLevel(text string) (level string, cut int) {
	for start, end := 0, 0; start < min(len(text), levelReach); start = end + 1 {
		for end = start; end < min(len(text), 2*levelReach) && isLetter(text[end]); {
			end++
		}
		before, word, after := text[:start], text[start:end], text[end:]
		if word == "" || !setApart(before, word, after) || !isLevel(word) {
			continue
		}
		if before == "" || strings.TrimRight(before, " ") == "[" {
			cut = len(text) - len(strings.TrimPrefix(strings.TrimLeft(after, " "), "]"))
		}
		return parseLevel(word), cut
	}
	return "", 0
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

// dotnetLevels are how .NET's console logger starts a record.
var dotnetLevels = []string{"trce", "dbug", "info", "warn", "fail", "crit"}

// setApart reports whether a word is written as a level is and prose is not: in
// brackets, in capitals, or as the first column.
func setApart(before, word, after string) bool {
	next := strings.TrimLeft(after, " ")
	switch {
	case strings.HasSuffix(strings.TrimRight(before, " "), "["):
		return strings.HasPrefix(next, "]")
	case strings.HasSuffix(before, " <") && strings.HasPrefix(after, "> "), // ClickHouse
		strings.HasPrefix(before, "[") && strings.HasSuffix(before, ":") && !strings.Contains(before, " ") && strings.HasPrefix(after, "]"): // Apache's [proxy:error]
		return true
	case word[len(word)-1] <= 'Z':
		return (before == "" || strings.ContainsAny(before[len(before)-1:], " \t.:|")) &&
			(after == "" || strings.ContainsAny(after[:1], " \t:|["))
	default:
		return before == "" && (strings.HasPrefix(next, "\t") || strings.HasPrefix(next, "|") ||
			strings.HasPrefix(after, ": ") && slices.Contains(dotnetLevels, word))
	}
}

// levels are in the order of their severity.
var levels = []string{Trace, Debug, Info, Notice, Warn, Error, Fatal}

// ParseLevel returns the usual name of a level, and whether it has one.
func ParseLevel(text string) (level string, known bool) {
	level = parseLevel(text)
	return level, slices.Contains(levels, level)
}

// LevelRank returns the place of a level in the order of severity, or -1 if it is unknown.
func LevelRank(text string) int { return slices.Index(levels, parseLevel(text)) }

// AtLeast reports whether r is as severe as level, which [ParseLevel] knows. A
// record with no level, or an unknown one, counts as INFO.
func (r *Record) AtLeast(level string) bool {
	own := slices.IndexFunc(levels, func(name string) bool { return strings.HasPrefix(r.Level, name) })
	if own < 0 {
		own = slices.Index(levels, Info)
	}
	return own >= slices.Index(levels, level)
}
