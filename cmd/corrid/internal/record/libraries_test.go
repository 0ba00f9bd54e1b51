package record

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/go-logfmt/logfmt"
	"github.com/tidwall/gjson"
)

// These hold the hand-written parsers to what a library or the patterns give.

const sampleObject = `{"time":"2026-03-01T12:00:00.120456Z","level":"INFO","msg":"stock reserved","service":"orders",` +
	`"correlation_id":"01KJMMA2G0E8X7ZQ4T9V3B5N6R","path":"/orders/1234","status":200,"elapsed_ms":12.345}`

func FuzzJSONFields(f *testing.F) {
	f.Add(sampleObject)
	f.Add(`{ "a\"\u00e9" : {"b":{"c":{"d":{"e":[1,{"f":"}"}]}}}, "g":{}} , "h":-1e3,"i":null,"j":"\\"}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, end := scanObject(nil, "", text, 0, maxNesting)
		if !isJSON(text) || !json.Valid([]byte(text)) {
			return
		}
		if want := appendJSON(nil, "", gjson.Parse(text), maxNesting); !slices.Equal(got, want) || end != len(strings.TrimRight(text, " \t\r\n")) {
			t.Errorf("got %q to %d, want %q", got, end, want)
		}
	})
}

func BenchmarkJSONFields(b *testing.B) {
	fields := make(Fields, 0, 8)
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			scanObject(fields, "", sampleObject, 0, maxNesting)
		}
	})
	b.Run("gjson", func(b *testing.B) {
		for b.Loop() {
			appendJSON(fields, "", gjson.Parse(sampleObject), maxNesting)
		}
	})
}

func FuzzCommonTime(f *testing.F) {
	for _, seed := range []string{"2026-03-01 12:00:00,120 INFO", "2026/03/01T12:00:00Z a", "2026-03-01 12:00:00 - a", "2026-03-01 01:00:00 pm", "2026-03-01 12:00:00Zé"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, length := cutCommonTime(text); length > 0 {
			if want, wantLength := cutAnyTime(text); !slices.Equal(got, want) || length != wantLength {
				t.Errorf("got %q to %d, want %q to %d", got, length, want, wantLength)
			}
		}
	})
}

func FuzzLogfmt(f *testing.F) {
	f.Add("paid", `a "b" \ c=d`)
	f.Add("", "é\n\t\x01\x7f'(,;")
	f.Fuzz(func(t *testing.T, a, b string) {
		line, err := logfmt.MarshalKeyvals("msg", a, "@b.c", b)
		if err != nil {
			t.Fatal(err)
		}
		var want Fields
		pairs := logfmt.NewDecoderSize(strings.NewReader(string(line)), len(line)+1)
		for pairs.ScanRecord(); pairs.ScanKeyval(); {
			want = append(want, Field{string(pairs.Key()), string(pairs.Value())})
		}
		if got := logfmtFields(string(line)); !slices.Equal(got, want) {
			t.Errorf("%s is %q, want %q", line, got, want)
		}
	})
}
