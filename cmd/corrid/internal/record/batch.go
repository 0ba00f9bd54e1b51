package record

import (
	"strings"

	"github.com/tidwall/gjson"
)

// maxExportDepth is how far down in an export its list of events may be.
const maxExportDepth = 6

// isBatch reports whether text starts as an array of objects does.
func isBatch(text string) bool {
	return text != "" && text[0] == '[' && isJSON(text[skipSpace(text, 1):])
}

// A batchReader yields the records in JSON that holds many.
type batchReader struct {
	*Parser
	yield   func(*Record) bool
	count   int
	stopped bool
}

// readBatch yields the records of an array, an export, or objects with nothing
// between them, and one for any text after those. It reports whether text is such.
func (p *Parser) readBatch(text string, yield func(*Record) bool) bool {
	b := batchReader{Parser: p, yield: yield}
	for !b.stopped && (isJSON(text) || isBatch(text)) {
		value, before := firstValue(text), b.count
		rest := strings.TrimLeft(text[len(value):], ", \t\r\n")
		if isBatch(value) {
			b.items(gjson.Parse(value), Record{}, maxExportDepth)
		} else if !b.export(value, Record{}, maxExportDepth) && (b.count > 0 || isJSON(rest) || isBatch(rest)) {
			b.item(value, Record{})
		}
		if b.count == before {
			break
		}
		text = rest
	}
	if b.count > 0 && text != "" {
		b.item(text, Record{})
	}
	return b.count > 0
}

func (b *batchReader) emit(r *Record) {
	b.count++
	b.stopped = b.stopped || !b.yield(r)
}

// item yields the record in text, with what its export gives for all.
func (b *batchReader) item(text string, shared Record) {
	r := b.parseInner(text, maxLayers)
	r.Raw = text
	r.wrapIn(shared)
	b.emit(&r)
}

func (b *batchReader) items(list gjson.Result, shared Record, depth int) {
	for _, item := range list.ForEach {
		if fields := rowFields(item); fields != nil {
			var r Record
			b.fromKeyed(&r, fields, maxLayers)
			r.Raw = item.Raw
			r.wrapIn(shared)
			b.emit(&r)
		} else if !b.export(item.Raw, shared, depth-1) {
			b.item(item.Raw, shared)
		}
		if b.stopped {
			return
		}
	}
}

// rowFields reads an event that is written as a list: a time and a line, as
// Loki has it, or a name and a value for each field, as CloudWatch Insights has.
func rowFields(item gjson.Result) (fields Fields) {
	if !item.IsArray() {
		return nil
	}
	first, second := item.Get("0"), item.Get("1")
	if at, _ := (Calendar{}).Parse(first.String()); !at.IsZero() && second.Type == gjson.String {
		return Fields{{"time", first.String()}, {"message", second.Str}}
	}
	for _, cell := range item.ForEach {
		name, value := cell.Get("field"), cell.Get("value")
		if name.Type != gjson.String || !value.Exists() {
			return nil
		}
		fields = append(fields, Field{name.Str, value.String()})
	}
	return fields
}

// export yields the events that object has a list of, and reports whether it has.
func (b *batchReader) export(object string, shared Record, depth int) bool {
	if depth <= 0 || !isJSON(object) || !strings.Contains(object, "[") {
		return false
	}
	before := b.count
	if strings.Contains(object, `"`+otlpKey+`"`) {
		if b.readOTLP(object); b.count > before {
			return true
		}
	}
	lists, rest := splitExport(object, depth)
	if len(lists) > 0 {
		own := b.sharedBy(rest)
		own.wrap(&shared)
		for _, list := range lists {
			b.items(gjson.Parse(list), own, depth)
		}
	}
	return b.count > before
}

// splitExport returns the lists of events in object, and its other fields. A
// record with a level, or a time and a message, is no export, whatever it lists.
func splitExport(object string, depth int) (lists []string, rest Fields) {
	fields := jsonFields(object)
	if !mayBeExport(fields) {
		return nil, nil
	}
	has := shapeOf(fields)
	for _, f := range fields {
		if strings.HasPrefix(f.Value, "[") && listsEvents(f.Value, depth, has[KeyTime] || has[KeyMessage]) {
			lists = append(lists, f.Value)
		} else {
			rest = append(rest, f)
		}
	}
	return lists, rest
}

func mayBeExport(fields Fields) bool {
	var has shape
	for _, f := range fields {
		if !strings.Contains(f.Key, ".") || exactRules[f.Key].meaning != NoMeaning {
			has[f.part()] = true
		}
	}
	return !has[KeyLevel] && !has.isFull()
}

// listsEvents goes by the first item. In an object that may be a record, that
// must have more than a time.
func listsEvents(list string, depth int, mayBeRecord bool) bool {
	first := gjson.Get(list, "0")
	if first.IsArray() {
		return rowFields(first) != nil && !mayBeRecord
	}
	if !isJSON(first.Raw) {
		return false
	}
	if fields := jsonFields(first.Raw); isEvent(fields) || !mayBeRecord && isRecord(fields) {
		return true
	}
	if depth <= 1 || mayBeRecord {
		return false
	}
	lists, _ := splitExport(first.Raw, depth-1)
	return len(lists) > 0
}

// sharedBy returns what an export's own fields say of all its events. Its time is
// when it was made, and the rest is mostly about the query.
func (p *Parser) sharedBy(fields Fields) Record {
	shared := Record{Service: collectorService(fields, true)}
	for _, f := range fields {
		if rule := p.Keys.rule(f.Key); rule.meaning == KeyService && (rule.format == nil || rule.format.when == nil) {
			shared.Service = f.Value
		} else if key, ok := labelKey(f.Key); ok && ruleFor(key).meaning == KeyLevel {
			shared.Level = knownLevel(f.Value)
		}
	}
	return shared
}

// InExport returns the line that opens an event of a pretty-printed export, given
// the export's members as an object. It reports false if they are a record's.
func InExport(open Line, members string) (Line, bool) {
	fields := jsonFields(members)
	if service := new(Parser).sharedBy(fields).Service; service != "" && open.envelope == nil {
		open.envelope = &Record{Service: service}
	}
	return open, mayBeExport(fields)
}
