package record

import (
	"slices"
	"strings"
)

// containers are the keys under which collectors and loggers put a whole record
// as an object, in the form that [FoldKey] gives.
var containers = strings.Fields("source jsonpayload payload message msg log logprocessed line record result attributes fields body content data event")

// fromKeyed makes r of fields, and of the record that one of them may hold.
func (p *Parser) fromKeyed(r *Record, fields Fields, layers int) {
	payload := p.fromFields(r, fields)
	// A message such as "record" only says where the real one is, as CloudNativePG's does.
	if (r.Message == "" || r.Message == "record") && layers > 0 {
		if nested := p.cutNested(r); nested != nil {
			outer := *r
			p.fromKeyed(r, nested, layers-1)
			r.wrapIn(outer)
			return
		}
	}
	if r.Message == "" && payload < 0 {
		payload = slices.IndexFunc(r.Fields, Field.quotesRecord)
	}
	if r.Message == "" && payload >= 0 {
		value := r.Fields[payload].Value
		if isRecord := holdsRecord(value, false); isRecord || (p.tabular || r.Level == "") && strings.ContainsFunc(value, isNoDigit) {
			r.Message, r.Fields = value, slices.Delete(r.Fields, payload, payload+1)
		}
	}
	p.readMessage(r, layers)
}

// readMessage reads the record, or the columns, that r's message may be.
func (p *Parser) readMessage(r *Record, layers int) {
	if r.Level != "" && p.Pattern == nil && isProse(r.Message) {
		return
	}
	r.Message = trimLineEnd(r.Message)
	switch {
	case layers > 0 && holdsRecord(r.Message, r.Level == ""):
		outer := *r
		*r = p.parseInner(r.Message, layers)
		r.wrapIn(outer)
	case r.Level == "" && r.Service == "":
		r.Service = collectorService(r.Fields, false)
	}
	p.readColumns(r, r.Message)
}

// quotesRecord reports whether f has a whole JSON record as a string. That is a
// payload under any key.
func (f Field) quotesRecord() bool { return isJSON(f.Value) && shapeOf(jsonFields(f.Value)).isFull() }

func isNoDigit(r rune) bool { return r < '0' || r > '9' }

func trimLineEnd(text string) string {
	for text != "" && (text[len(text)-1] == '\n' || text[len(text)-1] == '\r') {
		text = text[:len(text)-1]
	}
	return text
}

// wrapIn is wrap for what a collector wrote, which says where the record is from.
func (r *Record) wrapIn(outer Record) {
	if r.wrap(&outer); r.Service == "" {
		r.Service = collectorService(outer.Fields, true)
	}
}

// cutNested takes out of r the fields of an object that is a record, and returns
// them without the object's key. It returns nil if there is no such object.
func (p *Parser) cutNested(r *Record) (nested Fields) {
	prefix := ""
	for _, f := range r.Fields {
		container, key, ok := strings.Cut(f.Key, ".")
		if !ok {
			continue
		}
		rule := p.Keys.rule(key)
		if (rule.meaning == KeyMessage || rule.meaning == KeyPayload && holdsRecord(f.Value, true) || rule.meaning == KeyTime && r.Time.IsZero()) &&
			slices.Contains(containers, FoldKey(container)) {
			prefix = container + "."
			break
		}
	}
	if prefix == "" {
		return nil
	}
	r.Fields = slices.DeleteFunc(r.Fields, func(f Field) bool {
		key, inside := strings.CutPrefix(f.Key, prefix)
		if inside {
			nested = append(nested, Field{key, f.Value})
		}
		return inside
	})
	return nested
}

// holdsRecord reports whether a message is a record itself. Less will do if the
// record around it is bare: with no level, it is hardly a logger's own.
func holdsRecord(message string, bare bool) bool {
	if !bare && !hasPunctuation(message) {
		return false
	}
	message = strings.TrimSpace(StripColours(message))
	if isJSON(message) {
		fields := jsonFields(message)
		return isRecord(fields) || bare && shapeOf(fields)[KeyMessage]
	}
	if shapeOf(logfmtFields(message)).isFull() {
		return true
	}
	parts, rest, hasHeader := cutHeader(message)
	if bare {
		return hasHeader || startsWithLevel(message) || findKeyed(message) > 0
	}
	if level, _ := findLevel(rest); hasHeader && (level != "" || parts.Get("level") != "") {
		return true
	}
	if !hasHeader {
		return false
	}
	// After other words, an object with no level is data that the message shows.
	at := findKeyed(message)
	return at > 0 && (at <= len(message)-len(rest) || !isJSON(message[at:]) || shapeOf(jsonFields(message[at:]))[KeyLevel])
}

// hasPunctuation is true of every record, and spares most messages the patterns.
func hasPunctuation(message string) bool {
	for i := range min(len(message), longestHeader) {
		if b := message[i]; b == ':' || b == '=' || b == '\t' {
			return true
		}
	}
	return false
}

// isRecord reports whether the fields of an object are a log record, as opposed
// to data that a record's message goes on to show.
func isRecord(fields Fields) bool {
	has := shapeOf(fields)
	return has[KeyTime] || has.isFull() || slices.ContainsFunc(fields, func(f Field) bool {
		return f.Key == journalKey || f.Key == otlpKey
	})
}

// isEvent reports whether the fields of an item in a list are a record. That
// takes more, since a list of data often has times in it.
func isEvent(fields Fields) bool {
	has := shapeOf(fields)
	timed := has[KeyTime]
	for _, f := range fields {
		if container, key, ok := strings.Cut(f.Key, "."); ok && slices.Contains(containers, FoldKey(container)) {
			has[Field{key, f.Value}.part()] = true
		}
		if part := f.part(); (part == KeyMessage || part == KeyPayload) && holdsRecord(f.Value, false) || f.quotesRecord() {
			return true
		}
		timed = timed || namedLikeATime(f.Key) && mayHoldTime(f.Value)
	}
	has[KeyTime], has[KeyMessage] = has[KeyTime] || timed, has[KeyMessage] || has[KeyPayload]
	return has.isFull()
}

// IsRecordObject reports whether a JSON object that stands alone is a record.
func IsRecordObject(object string) bool {
	fields := jsonFields(object)
	return isRecord(fields) || isEvent(fields)
}

// IsEventObject reports whether a JSON object in a list is a record.
func IsEventObject(object string) bool { return isEvent(jsonFields(object)) }
