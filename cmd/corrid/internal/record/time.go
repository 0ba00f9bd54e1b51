package record

import (
	"regexp"
	"strings"
	"unicode"
)

const (
	weekdayPattern = `(?:(?i:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)[.,]? +)?`
	monthPattern   = `(?P<month>(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)`
	clockPattern   = `(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,:](?P<fraction>\d+))?)?(?:[ \x{202f}]?(?P<half>[AaPp])[Mm]\b)?`
	zonePattern    = `(?: ?(?:UTC|GMT)?(?P<offset>[+-]\d\d:?\d\d)\b|(?P<offset>[+-]\d\d)\b|` +
		` ?(?P<zone>[Zz]|UTC|GMT|[WCE]ES?T|[EMP][SD]T|JST|KST|MSK|AE[SD]T|NZ[SD]T)\b)?`
	// longestTime is more than any time takes.
	longestTime = 64
)

// timeSpellings are tried in order. Groups a and b are a day and a month, in
// an order that the spelling does not settle.
var timeSpellings = compileAnchored(
	// 2026-03-01T12:00:00.120Z, 2026/03/01 12:00:00, and Gin's 2026/03/01 - 12:00:00
	weekdayPattern+`(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:[Tt_]|,? +| - )`+clockPattern+zonePattern,
	// 20260301T120000Z
	`(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)T(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?`+zonePattern,
	// 01/Mar/2026:12:00:00 +0000, 01-Mar-2026 12:00:00.120, and Sun, 01 Mar 2026 12:00:00 GMT
	weekdayPattern+`(?P<day>\d\d?)[-/ ]`+monthPattern+`[-/ ](?P<year>\d{4}|\d\d),?[: T]`+clockPattern+zonePattern,
	// Mar 1, 2026 12:00:00 PM
	weekdayPattern+monthPattern+` +(?P<day>\d\d?),? (?P<year>\d{4}),?[ T](?:@ |at )?`+clockPattern+zonePattern,
	// Mar  1 12:00:00, and Sun Mar 01 12:00:00.120 2026
	weekdayPattern+monthPattern+` +(?P<day>\d\d?) `+clockPattern+zonePattern+`(?: (?P<year>20\d\d)\b)?`,
	// 01.03.2026 12:00:00
	weekdayPattern+`(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4}|\d\d),?[ T]`+clockPattern+zonePattern,
	// 01/03/2026 12:00:00
	weekdayPattern+`(?P<a>\d\d?)[-/](?P<b>\d\d?)[-/](?P<year>\d{4}|\d\d),?[ T]`+clockPattern+zonePattern,
	// MariaDB's 260301  9:00:00
	`(?P<year>\d\d)(?P<month>\d\d)(?P<day>\d\d) +`+clockPattern,
	// klog's 0301 12:00:00.120000, with or without a year
	`(?P<year>\d{4})?(?P<month>\d\d)(?P<day>\d\d) `+clockPattern,
)

// zoneHours holds the zone names that mean one thing. CST, IST and BST do not.
var zoneHours = map[string]int{
	"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
	"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
	"EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}

func compileAnchored(patterns ...string) []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(patterns))
	for i, pattern := range patterns {
		compiled[i] = regexp.MustCompile(`^(?:` + pattern + `)`)
	}
	return compiled
}

// namedGroups returns the named groups of re that took part in a match.
func namedGroups(re *regexp.Regexp, text string, match []int) Fields {
	groups := make(Fields, 0, re.NumSubexp())
	for i, name := range re.SubexpNames() {
		if name != "" && match[2*i] >= 0 {
			groups = append(groups, Field{name, text[match[2*i]:match[2*i+1]]})
		}
	}
	return groups
}

// mayHoldTime spares most other text the patterns. Every time has a clock in it,
// starts with eight digits, or is left out of a syslog header.
func mayHoldTime(text string) bool {
	for i := 1; i+1 < len(text); i++ {
		if text[i] == ':' && isDigit(text[i-1]) && isDigit(text[i+1]) {
			return true
		}
	}
	const digits = 8
	text = strings.TrimLeft(text, `["`)
	return len(text) >= digits && strings.Trim(text[:digits], "0123456789.") == "" || strings.HasPrefix(text, "<")
}

// cutTime returns the parts and the length of the time that text starts with,
// or a length of 0.
func cutTime(text string) (parts Fields, length int) {
	text = text[:min(len(text), longestTime)]
	if !mayHoldTime(text) {
		return nil, 0
	}
	if parts, length := cutCommonTime(text); length > 0 {
		return parts, length
	}
	return cutAnyTime(text)
}

// cutCommonTime is cutAnyTime for 2026-03-01 12:00:00.120 and the like, with no
// zone or with Z, at a tenth of the cost. It returns 0 for all else.
func cutCommonTime(text string) (parts Fields, length int) {
	const layout = "dddd-dd-dd dd:dd:dd"
	if len(text) < len(layout) {
		return nil, 0
	}
	for i := range len(layout) {
		want, b := layout[i], text[i]
		if fits := want == b && b != 'd' || want == 'd' && isDigit(b) || want == '-' && b == '/' || want == ' ' && b == 'T'; !fits {
			return nil, 0
		}
	}
	parts = append(make(Fields, 0, 8), Field{"year", text[:4]}, Field{"month", text[5:7]}, Field{"day", text[8:10]},
		Field{"hour", text[11:13]}, Field{"minute", text[14:16]}, Field{"second", text[17:19]})
	length = len(layout)
	if digits := countDigits(text[min(length+1, len(text)):]); digits > 0 && strings.IndexByte(".,:", text[length]) >= 0 {
		parts = append(parts, Field{"fraction", text[length+1 : length+1+digits]})
		length += 1 + digits
	}
	rest := strings.TrimPrefix(text[length:], " ")
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, func(r rune) bool { return r < unicode.MaxASCII && unicode.IsLetter(r) }))]
	switch _, isZone := zoneHours[strings.ToUpper(word)]; {
	case text[length:] == "Z" || strings.HasPrefix(text[length:], "Z "):
		return append(parts, Field{"zone", "Z"}), length + 1
	case isZone || len(word) == len("PM") || strings.HasPrefix(rest, "\u202f") || len(rest) > 1 && (rest[0] == '+' || rest[0] == '-') && isDigit(rest[1]):
		return nil, 0
	default:
		return parts, length
	}
}

func countDigits(text string) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func cutAnyTime(text string) (parts Fields, length int) {
	for _, re := range timeSpellings {
		if match := re.FindStringSubmatchIndex(text); match != nil {
			return namedGroups(re, text, match), match[1]
		}
	}
	return nil, 0
}
