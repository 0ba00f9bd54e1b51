// Package record reads log records.
package record

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-logfmt/logfmt"
	"github.com/tidwall/gjson"
)

// A Record is one logged event.
type Record struct {
	Source                  string
	Line                    int
	Time                    time.Time // zero if unknown
	Service, Level, Message string
	Fields                  []Field
}

// A Field is a key and its value.
type Field struct{ Key, Value string }

// Parse reads a line of JSON or logfmt. Any other line becomes the message.
func Parse(source string, line int, text string) Record {
	r := Record{Source: source, Line: line}
	for _, f := range fields(text) {
		switch f.Key {
		case "time", "ts":
			r.Time = parseTime(f.Value)
		case "level":
			r.Level = strings.ToUpper(f.Value)
		case "msg", "message":
			r.Message = f.Value
		case "service":
			r.Service = f.Value
		default:
			r.Fields = append(r.Fields, f)
		}
	}
	if r.Message == "" {
		r.Message, r.Fields = text, nil
	}
	r.Service = cmp.Or(r.Service, strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)))
	return r
}

func fields(text string) (all []Field) {
	if strings.HasPrefix(text, "{") {
		for key, value := range gjson.Parse(text).ForEach {
			all = append(all, Field{key.Str, value.String()})
		}
		return all
	}
	pairs := logfmt.NewDecoderSize(strings.NewReader(text), len(text)+1)
	for pairs.ScanRecord(); pairs.ScanKeyval(); {
		all = append(all, Field{string(pairs.Key()), string(pairs.Value())})
	}
	return all
}

func parseTime(text string) time.Time {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		return time.UnixMicro(int64(seconds * 1e6))
	}
	t, _ := time.Parse(time.RFC3339, text) // zero if it is not a time
	return t
}
