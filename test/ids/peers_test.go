package ids

import (
	"encoding/hex"
	"strconv"
	"testing"

	bwmarrin "github.com/bwmarrin/snowflake"
	"github.com/segmentio/ksuid"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/idgen/snowflake"
)

// With Inspect agreeing on both sides' IDs, and the vectors pinning Inspect,
// the encoder can hide no mistake.
func TestKSUIDAgreesWithSegment(t *testing.T) {
	for range 2_000 {
		for _, text := range []string{must(idgen.KSUID().NewID(t.Context())), ksuid.New().String()} {
			theirs, ours := must(ksuid.Parse(text)), idgen.Inspect(text)[0]
			if theirs.String() != text || !theirs.Time().Equal(ours.Time) || ours.Spellings[0].Value.String() != hex.EncodeToString(theirs.Bytes()) {
				t.Fatalf("%s is %x to segmentio/ksuid, but reads as %v", text, theirs.Bytes(), ours)
			}
		}
	}
}

func TestSnowflakeAgreesWithBwmarrin(t *testing.T) {
	theirs := must(bwmarrin.NewNode(347)).Generate()
	g := must(snowflake.New(t.Context(), snowflake.Twitter(), snowflake.Static(347)))
	defer g.Close()
	ours := must(strconv.ParseInt(must(g.NewID(t.Context())), 10, 64))
	// Both are the first of their millisecond, so only the time differs.
	if gap := ours - theirs.Int64(); gap <= 0 || gap%(1<<22) != 0 || gap>>22 > 60_000 {
		t.Errorf("minted %d just after bwmarrin/snowflake's %d", ours, theirs)
	}
}
