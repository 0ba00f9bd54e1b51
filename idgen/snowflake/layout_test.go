package snowflake_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/idgen/snowflake"
	"github.com/corrid/corrid/internal/idtest"
)

func TestPublishedLayouts(t *testing.T) {
	for _, c := range []struct {
		name             string
		layout           snowflake.Layout
		end              string
		id               uint64
		time             string
		worker, sequence int64
	}{
		{"Twitter", snowflake.Twitter(), "2080-07-10", 1050118621198921728, "2018-10-10T20:19:24.211Z", 10*32 + 27, 0},
		{"Discord", snowflake.Discord(), "2154-05-15", 175928847299117063, "2016-04-30T11:18:25.796Z", 32, 7},
		{"Instagram", snowflake.Instagram(), "2081-04-30", 11637205501278089, "2011-09-09T22:28:04.721Z", 1341, 905},
		{"Sonyflake", snowflake.Sonyflake(), "2188-11-16", 100<<24 | 3<<16 | 513, "2014-09-01T00:00:01Z", 513, 3},
		{"Baidu", snowflake.Baidu(), "2024-11-20", 1<<35 | 4<<13 | 9, "2016-05-19T16:00:01Z", 4, 9},
		{"BaiduLong", snowflake.BaiduLong(), "2033-09-24", 180363646902239241, "2017-01-19T04:15:46Z", 4, 9},
	} {
		if got := c.layout.End().Format(time.DateOnly); got != c.end {
			t.Errorf("%s ends on %s, want %s", c.name, got, c.end)
		}
		got := decode(t, c.layout, c.id)
		if got.Time.Format(time.RFC3339Nano) != c.time || got.Worker != c.worker || got.Sequence != c.sequence {
			t.Errorf("%s decodes %d as %+v", c.name, c.id, got)
		}
	}
	if parts, err := snowflake.Twitter().Decode(math.MaxUint64); err == nil {
		t.Errorf("an ID with its sign bit set decodes as %+v", parts)
	}
}

func TestEachLayoutMints(t *testing.T) {
	rebased := snowflake.Baidu()
	rebased.Epoch = time.Now().Add(-time.Hour).Truncate(time.Second)
	for _, layout := range []snowflake.Layout{snowflake.Twitter(), snowflake.Discord(), snowflake.Instagram(), snowflake.Sonyflake(), rebased} {
		worker := int64(1)<<layout.WorkerBits - 1
		g := open(t, layout, snowflake.Static(worker))
		before := time.Now()
		got := decode(t, layout, next(t, g))
		if got.Worker != worker || got.Sequence != 0 || got.Time.Before(before.Add(-layout.Tick)) || got.Time.After(time.Now()) {
			t.Errorf("%+v minted %+v at %v", layout, got, before)
		}
	}
}

func TestStampede(t *testing.T) {
	sequenceFirst := snowflake.Twitter()
	sequenceFirst.SequenceFirst = true
	for _, layout := range []snowflake.Layout{snowflake.Twitter(), snowflake.Instagram(), sequenceFirst} {
		g := open(t, layout, snowflake.Static(1))
		idtest.Stampede(t, g, 10_000, true)
		if got := g.Stats().Issued; got != idtest.Goroutines*10_000 {
			t.Errorf("Issued = %d", got)
		}
	}
	// Sonyflake allows only 25,600 IDs a second.
	idtest.Stampede(t, open(t, snowflake.Sonyflake(), snowflake.Static(1)), 200, true)
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*snowflake.Layout){
		"needs an epoch":         func(l *snowflake.Layout) { *l = snowflake.Layout{} },
		"on a whole millisecond": func(l *snowflake.Layout) { l.Epoch = l.Epoch.Add(1) },
		"before the layout's":    func(l *snowflake.Layout) { l.Epoch = l.Epoch.AddDate(500, 0, 0) },
		"not 0s":                 func(l *snowflake.Layout) { l.Tick = 0 },
		"not 1.5ms":              func(l *snowflake.Layout) { l.Tick = 1500 * time.Microsecond },
		"[43 10 12]":             func(l *snowflake.Layout) { l.TimeBits = 43 },
		"[0 10 12]":              func(l *snowflake.Layout) { l.TimeBits = 0 },
		"[41 -1 12]":             func(l *snowflake.Layout) { l.WorkerBits = -1 },
		"lasts longer":           func(l *snowflake.Layout) { l.Tick = 24 * time.Hour },
		"outside the layout's":   func(l *snowflake.Layout) { l.WorkerBits = 2 },
	} {
		layout := snowflake.Twitter()
		change(&layout)
		if _, err := snowflake.New(t.Context(), layout, snowflake.Static(4)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("New(%+v) = %v, want an error with %q", layout, err, want)
		}
	}
	for _, source := range []snowflake.Source{nil, snowflake.Static(-1), snowflake.StaticFile(1, "")} {
		if _, err := snowflake.New(t.Context(), snowflake.Twitter(), source); err == nil {
			t.Errorf("the source %v was accepted", source)
		}
	}
	for i, opt := range []snowflake.Option{snowflake.WithClock(nil), snowflake.WithLeaseTerm(0)} {
		if _, err := snowflake.New(t.Context(), snowflake.Twitter(), snowflake.Static(1), opt); err == nil {
			t.Errorf("option %d was accepted", i)
		}
	}
}

func TestExhaustedLayoutTakesNoWorkerNumber(t *testing.T) {
	s := &source{unique: true}
	_, err := snowflake.NewCached(t.Context(), snowflake.Baidu(), s)
	if !errors.Is(err, idgen.ErrExhausted) || !strings.Contains(err.Error(), "2024-11-20") || s.claims != 0 {
		t.Errorf("NewCached = %v, after %d claims", err, s.claims)
	}
}
