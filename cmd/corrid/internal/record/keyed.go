package record

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// fromFields makes r of fields, which it keeps, moving those it knows to their
// places. It returns the index in r.Fields of what may be a payload, or else -1.
func (p *Parser) fromFields(r *Record, fields Fields) (payload int) {
	var best [partCount]struct {
		at   int // from 1
		rank int
	}
	var timeFormat *keyedFormat
	*r = Record{}
	known := p.rules.of(fields, p.Keys.rule)
	for i := range known {
		rule := &known[i]
		if rule.meaning == NoMeaning {
			continue
		}
		if rule.format != nil && rule.format.when != nil && !rule.format.when(fields) {
			loose := looseRuleFor(fields[i].Key)
			rule = &loose
		}
		if b := &best[rule.meaning]; rule.meaning != NoMeaning && (b.at == 0 || rule.rank < b.rank) && p.accept(r, rule, fields[i].Value) {
			if b.at, b.rank = i+1, rule.rank; rule.meaning == KeyTime {
				timeFormat = rule.format
			}
		}
	}
	if at := best[KeyTime].at; at > 0 {
		r.AtStart = stampsStart(fields[at-1].Key, fields)
	}
	if at := best[KeyLevel].at; at > 0 {
		r.Level = levelIn(fields[at-1].Value, fields)
	}
	if at := best[KeyMessage].at; at > 0 {
		r.Message = fillTemplate(fields[at-1], fields)
	}
	var payloadField Field
	r.Fields = fields[:0]
	for i := range fields {
		switch at, f := i+1, &fields[i]; {
		case at == best[KeyTime].at, at == best[KeyLevel].at, at == best[KeyMessage].at:
		case at == best[KeyService].at:
			r.Service = f.Value
		case isEmpty(f.Value) && known[i].meaning > KeyTime && known[i].format != nil && known[i].format.when == nil:
		default:
			if at == best[KeyPayload].at {
				payloadField = *f
			}
			r.Fields = append(r.Fields, *f)
		}
	}
	if r.Precision == 0 || r.Precision >= time.Second {
		p.refineTime(r, timeFormat)
	}
	if r.Level == "" {
		r.Level = impliedLevel(r.Fields, timeFormat)
	}
	if payloadField.Key == "" {
		return -1
	}
	return slices.Index(r.Fields, payloadField) // only now, since a time may have been taken out
}

// stampsStart reports whether the time under key is when a request began. Google
// Cloud files its own logs of requests under that time.
func stampsStart(key string, fields Fields) bool {
	return strings.Contains(key, "tart") || KeyIs(key, "requesttime") || key == "timestamp" && strings.HasSuffix(fields.Get("logName"), "requests")
}

var placeholder = regexp.MustCompile(`\{\{|\}\}|\{[@$]?([\w.]+)(?:[,:][^{}]*)?\}`)

// fillTemplate returns a message with the values that it names put in, if it is a
// template: Serilog's, or PSR-3's with its values under "context".
func fillTemplate(message Field, fields Fields) string {
	if strings.IndexByte(message.Value, '{') < 0 || len(message.Value) > textReach {
		return message.Value
	}
	isTemplate := message.Key == "@mt" || message.Key == "MessageTemplate"
	if !isTemplate && !slices.ContainsFunc(fields, func(f Field) bool { return strings.HasPrefix(f.Key, "context.") }) {
		return message.Value
	}
	return placeholder.ReplaceAllStringFunc(message.Value, func(hole string) string {
		name := placeholder.FindStringSubmatch(hole)[1]
		value := fields.Get("context." + name)
		if isTemplate && name == "" {
			return hole[:1]
		} else if isTemplate {
			value = cmp.Or(fields.Get(name), fields.Get("Properties."+name))
		}
		if value == "" || len(value) > longestHeader { // a long one stays a field, however often it is named
			return hole
		}
		return value
	})
}

func isEmpty(value string) bool { return value == "" || value == "null" }

// accept reports whether value can be the part that rule says. If that is the
// time, it also gives it to r.
func (p *Parser) accept(r *Record, rule *keyRule, value string) bool {
	switch {
	case isEmpty(value):
		return false
	case rule.vague:
		return rule.allows(value)
	case rule.meaning == KeyService && isDigit(value[0]): // as in service=30ms
		_, err := time.ParseDuration(value)
		return err != nil
	case rule.meaning != KeyTime:
		return true
	}
	s := p.minutes.read(value)
	if s.time.IsZero() {
		s = p.read(value)
	}
	if s.time.IsZero() {
		r.Assumed |= s.assumed
		return false
	}
	r.setStamp(s)
	return true
}

// refineTime looks among r's fields for a finer time than it has, or for any.
// The format is that of r's time key.
func (p *Parser) refineTime(r *Record, format *keyedFormat) {
	if r.Time.IsZero() {
		p.guessTime(r)
		return
	}
	if format != nil && format.nanos != "" {
		r.Fields.take(format.nanos, func(value string) bool {
			nanos, err := strconv.ParseInt(value, 10, 32)
			if err == nil {
				r.Time, r.Precision = r.Time.Add(time.Duration(nanos)), time.Nanosecond
			}
			return err == nil
		})
	}
	coarse := r.stamp()
	for _, f := range r.Fields {
		if mayBeFineTime(f.Value) {
			if s := p.read(f.Value); s.refines(coarse) && (r.stamp() == coarse || s.time.Before(r.Time)) {
				s.atStart = stampsStart(f.Key, nil)
				r.setStamp(s)
			}
		}
	}
}

// mayBeFineTime passes over IDs, and all else that does not start as a date or
// a Unix time with a fraction does.
func mayBeFineTime(value string) bool {
	const shortest = len("1772366400.1")
	return len(value) >= shortest && isDigit(value[0]) && isDigit(value[3]) &&
		(value[4] == '-' || value[4] == '/' || len(value) <= len("1772366400.123456789") && value[0] == '1')
}

// guessTime gives r the earliest time in a field that is named like one. A
// number counts only if there is no date, since it could be a length of time.
func (p *Parser) guessTime(r *Record) {
	var date, clock string
	at, numeric := -1, false
	for i, f := range r.Fields {
		if len(f.Value) > longestTime || !strings.ContainsAny(f.Value, "0123456789") || !namedLikeATime(f.Key) {
			continue
		}
		s := p.read(f.Value)
		_, isNumber := parseEpoch(f.Value)
		switch {
		case !s.time.IsZero() && (!isNumber || 2001 < s.time.Year() && s.time.Year() < 2100):
			if at < 0 || numeric && !isNumber || numeric == isNumber && s.time.Before(r.Time) {
				at, numeric, s.atStart = i, isNumber, stampsStart(f.Key, nil)
				r.setStamp(s)
			}
		case s.assumed != 0:
			if at < 0 {
				r.Assumed |= s.assumed
			}
		case strings.Contains(f.Value, ":"):
			clock = f.Value
		case strings.ContainsAny(f.Value, "-/. ") && date == "":
			date = f.Value
		}
	}
	if date != "" && clock != "" { // in two columns
		if s := p.read(date + " " + clock); !s.time.IsZero() || at < 0 && s.assumed != 0 {
			if r.setStamp(s); !s.time.IsZero() {
				r.Fields = slices.DeleteFunc(r.Fields, func(f Field) bool { return f.Value == date || f.Value == clock })
			}
			return
		}
	}
	if at >= 0 {
		r.Fields = slices.Delete(r.Fields, at, at+1)
	}
}

// take removes the first field, under one of keys, whose value is accepted.
func (fields *Fields) take(keys string, accept func(value string) bool) {
	for key := range strings.FieldsSeq(keys) {
		for i, f := range *fields {
			if f.Key == key && accept(f.Value) {
				*fields = slices.Delete(*fields, i, i+1)
				return
			}
		}
	}
}
