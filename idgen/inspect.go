package idgen

import (
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/internal/idtext"
)

// A Reading is what an ID means under one scheme.
type Reading struct {
	// Scheme is ulid, ksuid, uuidv1 to uuidv8, objectid, cuid, nanoid, base62,
	// snowflake-twitter, snowflake-discord, snowflake-instagram,
	// snowflake-baidu (the long layout), sonyflake or mist.
	Scheme string
	// Time is when the ID says it was minted, in UTC. It is zero if the scheme
	// holds no time.
	Time time.Time
	// Fields are the parts of the ID under their scheme's names for them.
	Fields []slog.Attr
	// Spellings are other ways to write the same ID, each a named string.
	Spellings []slog.Attr
}

// Inspect returns every reading of id, the likeliest first, or none if it fits
// no scheme. No ID names its scheme: any integer fits several Snowflake
// layouts, and most 11-letter words are base62 IDs. A time in the last 30 days
// counts for a reading. A time in the future, before 1980 or on a Snowflake
// layout's first day counts against it. Of a [Readable] ID it reads the
// generated part, and adds the field "labels".
func Inspect(id string) []Reading {
	if idtext.Check(id) != nil {
		return nil
	}
	start := strings.LastIndex(id, labelSeparator) + 1
	var readings []Reading
	for _, read := range []func(string) []Reading{
		readULID, readUUID, readKSUID, readObjectID, readCUID, readSnowflakes, readMist, readNanoID, readBase62,
	} {
		readings = append(readings, read(id[start:])...)
	}
	for i := range readings {
		r := &readings[i]
		r.Spellings = slices.DeleteFunc(r.Spellings, func(s slog.Attr) bool { return s.Value.String() == id[start:] })
		if start > 0 {
			r.Fields = append(r.Fields, slog.String("labels", id[:start-1]))
		}
	}
	now := time.Now()
	slices.SortStableFunc(readings, func(a, b Reading) int { return a.doubt(now) - b.doubt(now) })
	return readings
}

// How far a reading's time counts against it.
const (
	recent = iota
	possible
	unlikely
)

func (r Reading) doubt(now time.Time) int {
	const day = 24 * time.Hour
	const firstYear = 1980 // No scheme is older, but a UUID's time starts in 1582.
	if r.Time.After(now.Add(day)) || !r.Time.IsZero() && r.Time.Year() < firstYear {
		return unlikely
	}
	if r.Time.After(now.Add(-30 * day)) {
		return recent
	}
	// Every small integer reads as a Snowflake from its layout's first moments.
	for _, s := range snowflakes {
		if s.scheme == r.Scheme && r.Time.Before(s.layout.Epoch.Add(day)) {
			return unlikely
		}
	}
	return possible
}

// spelledWith reports whether id is n characters of alphabet.
func spelledWith(id string, n int, alphabet string) bool {
	return len(id) == n && strings.Trim(id, alphabet) == ""
}
