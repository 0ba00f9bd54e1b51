package match

import (
	"slices"
	"time"

	"github.com/corrid/corrid/idgen"
)

// datedSchemes are those whose shape is good evidence that an ID holds a time.
// Any integer fits a Snowflake layout, and any 24 hex digits an ObjectId.
var datedSchemes = []string{"ulid", "ksuid", "uuidv1", "uuidv6", "uuidv7"}

// MintedAt returns the time in id, if it holds a plausible one. Random bits that
// are spelled as a ULID rarely do.
func MintedAt(id string, now time.Time) (time.Time, bool) {
	const traceIDLen = 32 // random, though it may read as a UUID of any version
	readings := idgen.Inspect(id)
	if len(readings) == 0 || len(id) == traceIDLen || !slices.Contains(datedSchemes, readings[0].Scheme) {
		return time.Time{}, false
	}
	minted := readings[0].Time
	return minted, minted.After(now.AddDate(-20, 0, 0)) && minted.Before(now.Add(time.Hour))
}
