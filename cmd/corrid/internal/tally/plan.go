package tally

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/story"
)

// How far from the filter's time a source looks, when it chooses the requests.
const (
	// longestSilence is for a request's next record, and for the one that a filter seeks.
	longestSilence = 24 * time.Hour
	// usualLength is for the earlier records of a request that overlaps the time.
	// A source finds older ones too, if it can look them up by ID.
	usualLength = time.Hour
)

// plan returns what a source may sum up for c, and what it may leave out.
func (c *collector) plan(reading Reading, filter *Filter) source.Plan {
	plan := source.Plan{
		Keys:          func(fields []string) source.Keys { return c.keys(fields, reading) },
		FailingStatus: story.FailingStatus,
		Texts:         filter.Texts,
		OnlyNotable:   filter.Failed || len(filter.Fields)+len(filter.Texts) > 0,
		IsID:          func(value string) bool { return match.InField(value) != "" },
		Add:           c.addSum,
		Seen:          c.seen,
	}
	plan.Notable = func(text string) bool {
		level, _ := record.ParseLevel(text)
		r := &record.Record{Level: level}
		return level == "" || r.Failed() || c.conditions.met(r, "") != 0
	}
	for _, field := range filter.Fields {
		plan.Values = append(plan.Values, field.Value)
	}
	before := usualLength
	if plan.OnlyNotable || reading.Format.Zone != nil { // the source may take a local time for UTC
		before = longestSilence
	}
	if !filter.Since.IsZero() {
		plan.Since = filter.Since.Add(-before)
	}
	if !filter.Until.IsZero() {
		plan.Until = filter.Until.Add(longestSilence)
	}
	return plan
}

// keys sorts a source's fields by what a record would make of them.
func (c *collector) keys(fields []string, reading Reading) source.Keys {
	var keys source.Keys
	byRole := make(map[story.Role][]string)
	for _, field := range fields {
		c.conditions.met(&record.Record{Fields: record.Fields{{Key: field}}}, "") // now the key has been seen
		role := reading.Naming.RoleOf(field)
		if role == story.TraceID && !strings.HasSuffix(record.FoldKey(field), "traceid") {
			role = story.NoRole // a traceparent is more than its ID, so it cannot be looked up
		}
		byRole[role] = append(byRole[role], field)
	}
	if reading.Naming.Pattern != nil {
		return keys // only the text tells a record's request
	}
	keys.IDs = slices.Concat(byRole[story.GivenID], byRole[story.CorrelationID], byRole[story.RequestID], byRole[story.TraceID])
	keys.Statuses, keys.Kinds, keys.Durations, keys.Causes = byRole[story.Status], byRole[story.Kind], byRole[story.Duration], byRole[story.CauseID]
	keys.Operations, keys.Methods, keys.Paths = byRole[story.Operation], byRole[story.Method], byRole[story.Path]
	keys.Levels = keysOfPart(fields, reading.Format, func(r *record.Record) string { return r.Level })
	// The source's idea of a record's time may not be the user's. With no service, nothing is summed up.
	if reading.Format.Keys.Time == "" && cmp.Or(reading.Format.Zone, time.UTC) == time.UTC {
		keys.Services = keysOfPart(fields, reading.Format, func(r *record.Record) string { return r.Service })
	}
	return keys
}

// keysOfPart returns the fields that give a part of a record, the preferred one
// first. It asks the parser, by numbering the fields and seeing which number it takes.
func keysOfPart(fields []string, format record.Options, part func(*record.Record) string) (keys []string) {
	const mark = "FIELD"
	numbered := make(map[string]string)
	for i, field := range fields {
		numbered[field] = mark + strconv.Itoa(i)
	}
	for {
		object, _ := json.Marshal(numbered) // strings cannot fail
		parser := record.Parser{Keys: format.Keys}
		r := parser.Document(string(object), "")
		i, err := strconv.Atoi(strings.TrimPrefix(part(&r), mark))
		if err != nil {
			return keys
		}
		keys = append(keys, fields[i])
		delete(numbered, fields[i])
	}
}

func (c *collector) addSum(sum source.Sum) {
	role := c.reader.Role(sum.Key)
	c.count(sum.Records, role)
	e := c.lock(match.InField(sum.ID), role)
	defer e.Unlock()
	for _, service := range sum.Services {
		e.touch(c.number(service))
	}
	w := e.row()
	w.records += sum.Records
	// A record that was read whole has its time to the full, which the sum's may be short of.
	if w.from != never && sum.From.Add(time.Millisecond).After(w.from.time()) {
		sum.From = w.from.time()
	}
	w.cover(story.Interval{From: sum.From, To: sum.To})
}

func (c *collector) seen() (spellings []string) {
	c.narrowed = true
	for _, id := range c.table.ids() {
		spellings = append(spellings, match.New(match.Options{}, id).Spellings()...)
	}
	return spellings
}
