package record

import (
	"strings"
	"time"
)

// This file holds what makes a record cheap to read when it is like the one before.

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
	for len(c.keys) < len(fields) {
		c.keys, c.rules = append(c.keys, ""), append(c.rules, keyRule{})
	}
	for i := range fields {
		if key := fields[i].Key; key != c.keys[i] {
			c.keys[i], c.rules[i] = key, *c.find(key, ruleFor)
		}
	}
	return c.rules[:len(fields)]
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
		for end++; end < len(text) && isDigit(text[end]) && precision > 1; end++ {
			fraction, precision = fraction*10+time.Duration(text[end]-'0'), precision/10
		}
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
