package match

import (
	"time"

	"github.com/google/uuid"
	"github.com/oklog/ulid/v2"
)

// MintedAt returns the time in a ULID, or in a UUID of version 1 or 7, if it
// is plausible. Random bits that are spelled as a ULID rarely are.
func MintedAt(id string, now time.Time) (time.Time, bool) {
	var minted time.Time
	if parsed, err := ulid.ParseStrict(id); err == nil {
		minted = parsed.Timestamp()
	} else if parsed, err := uuid.Parse(id); err == nil && len(id) == len(parsed.String()) && parsed.Variant() == uuid.RFC4122 {
		if version := parsed.Version(); version == 1 || version == 7 {
			minted = time.Unix(parsed.Time().UnixTime())
		}
	}
	return minted, minted.After(now.AddDate(-20, 0, 0)) && minted.Before(now.Add(time.Hour))
}
