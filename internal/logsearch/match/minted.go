package match

import (
	"math/big"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"
	"github.com/oklog/ulid/v2"
)

// MintedAt returns the time in a ULID, a KSUID, or a UUID of version 1 or 7, if
// it is plausible. Random bits that are spelled as a ULID rarely are.
func MintedAt(id string, now time.Time) (time.Time, bool) {
	minted := timeIn(id)
	return minted, minted.After(now.AddDate(-20, 0, 0)) && minted.Before(now.Add(time.Hour))
}

func timeIn(id string) time.Time {
	const uuidLen, ksuidLen, ksuidEpoch = 36, 27, 1_400_000_000
	switch len(id) {
	case ulid.EncodedSize:
		if parsed, err := ulid.ParseStrict(id); err == nil {
			return parsed.Timestamp()
		}
	case uuidLen:
		parsed, err := uuid.Parse(id)
		if err == nil && parsed.Variant() == uuid.RFC4122 && (parsed.Version() == 1 || parsed.Version() == 7) {
			return time.Unix(parsed.Time().UnixTime())
		}
	case ksuidLen:
		// A KSUID's digits have upper case first, and package big's have it last.
		if n, ok := new(big.Int).SetString(strings.Map(swapCase, id), 62); ok && n.Sign() > 0 {
			return time.Unix(ksuidEpoch+n.Rsh(n, 128).Int64(), 0)
		}
	}
	return time.Time{}
}

func swapCase(r rune) rune {
	if unicode.IsUpper(r) {
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}
