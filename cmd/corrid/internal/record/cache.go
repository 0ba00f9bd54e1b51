package record

import (
	"strings"
	"time"
)

// This file holds what makes a record cheap to read when it is like the one before.

// readFlat is scanObject and fromFields in one pass, for a line as slog writes it: with
// no spaces, lists or objects, and one time, level and message. It reports false for any other.
func (p *Parser) readFlat(r *Record, line string) bool {
	*r = Record{Fields: r.Fields[:0]}
	var have uint // a bit for each part
	c, i := &p.rules, 0
	for n, separator := 0, byte('{'); i+1 < len(line) && line[i] == separator && line[i+1] == '"'; n, separator = n+1, ',' {
		rest := line[i+2:]
		if n == len(c.keys) || !strings.HasPrefix(rest, c.keys[n]) || !strings.HasPrefix(rest[len(c.keys[n]):], `":`) {
			c.set(n, rest[:skipOrdinary(rest, 0)], p.Keys.rule)
		}
		key, rule := c.keys[n], &c.rules[n]
		if rest = rest[len(key):]; len(rest) < len(`":0}`) || rest[:2] != `":` || rest[2] <= ' ' || rest[2] == '{' || rest[2] == '[' || isEnvelopeKey(key) {
			return false
		}
		var value string
		if value, i = scanValue(line, len(line)-len(rest)+2); i == 0 || strings.HasPrefix(value, "[") {
			return false
		}
		if rule.meaning == NoMeaning || rule.vague || rule.meaning == KeyPayload {
			r.Fields = append(r.Fields, Field{key, value})
			continue
		}
		if have&(1<<rule.meaning) != 0 || len(value) < 2 || isEmpty(value) || rule.format != nil && rule.format.when != nil {
			return false
		}
		switch have |= 1 << rule.meaning; rule.meaning {
		case KeyTime:
			r.setStamp(p.minutes.read(value))
			r.AtStart = key != "time" && stampsStart(key, nil) || key == "timestamp" && strings.Contains(line, "logName")
		case KeyLevel:
			r.Level = parseLevel(value)
		case KeyService:
			r.Service = value
		default:
			r.Message = value
		}
	}
	return line[i:] == "}" && 0 < r.Precision && r.Precision < time.Second && !r.AtStart && r.Level != "" &&
		r.Message != "" && r.Message != "record" && strings.IndexByte(r.Message, '{') < 0 && (r.Service == "" || !isDigit(r.Service[0]))
}

// A ruleCache remembers the rules for recent keys.
type ruleCache struct {
	byHash [256]struct {
		key  string
		rule keyRule
	}
	// keys and rules are those of the last record's fields.
	keys  []string
	rules []keyRule
}

// of returns the rule for each of fields. They are valid until the next call.
func (c *ruleCache) of(fields Fields, ruleFor func(string) keyRule) []keyRule {
	for i := range fields {
		if i == len(c.keys) || fields[i].Key != c.keys[i] {
			c.set(i, fields[i].Key, ruleFor)
		}
	}
	return c.rules[:len(fields)]
}

// set makes key the one that is expected at i, which is at most one past the last.
func (c *ruleCache) set(i int, key string, ruleFor func(string) keyRule) {
	if i == len(c.keys) {
		c.keys, c.rules = append(c.keys, ""), append(c.rules, keyRule{})
	}
	c.keys[i], c.rules[i] = key, *c.find(key, ruleFor)
}

// find returns the rule for key. It is valid until the next call.
func (c *ruleCache) find(key string, ruleFor func(string) keyRule) *keyRule {
	var hash byte
	if key != "" {
		hash = byte(len(key))*37 + key[0]*5 + key[len(key)/2]*11 + key[len(key)-1]
	}
	// With one slot, two keys with one hash would put each other out in every record.
	slot, other := &c.byHash[hash], &c.byHash[hash^1]
	switch key {
	case slot.key:
	case other.key:
		slot = other
	default:
		*other = *slot
		slot.key, slot.rule = strings.Clone(key), ruleFor(key)
	}
	return &slot.rule
}

// A minuteCache reads an RFC 3339 time that differs from the last only in its seconds.
type minuteCache struct {
	minute, zone string
	start        int64 // in seconds since 1970
}

// read is [rfc3339].
func (c *minuteCache) read(text string) stamp {
	const minute = len("2026-03-01T12:00:")
	if len(text) < minute+len("00Z") || text[minute] < '0' || text[minute] > '5' || !isDigit(text[minute+1]) {
		return stamp{}
	}
	seconds, end := int64(text[minute]-'0')*10+int64(text[minute+1]-'0'), minute+len("00")
	fraction, precision := time.Duration(0), time.Second
	if text[end] == '.' && end+1 < len(text) && isDigit(text[end+1]) {
		for end++; end < min(len(text), minute+len("00.123456789")) && isDigit(text[end]); end++ {
			fraction = fraction*10 + time.Duration(text[end]-'0')
		}
		precision = precisionOf(end - minute - len("00."))
	}
	if text[:minute] == c.minute && text[end:] == c.zone {
		return stamp{time: time.Unix(c.start+seconds, int64(fraction*precision)).UTC(), precision: precision}
	}
	s := rfc3339(text)
	if !s.time.IsZero() && strings.IndexByte("Z+-", text[end]) >= 0 {
		c.minute, c.zone, c.start = text[:minute], text[end:], s.time.Unix()-seconds
	}
	return s
}
