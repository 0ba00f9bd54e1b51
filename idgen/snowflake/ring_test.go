package snowflake_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/idgen/snowflake"
	"github.com/corrid/corrid/internal/idtest"
)

func openCached(t *testing.T, layout snowflake.Layout, opts ...snowflake.Option) *snowflake.Generator {
	t.Helper()
	g, err := snowflake.NewCached(t.Context(), layout, &source{unique: true}, opts...)
	return closing(t, g, err)
}

func TestCachedStampede(t *testing.T) {
	layout := snowflake.BaiduLong()
	layout.Epoch = time.Now().Truncate(time.Hour)
	g := openCached(t, layout)
	idtest.Stampede(t, g, 10_000, true)
	if got := g.Stats().Issued; got != idtest.Goroutines*10_000 {
		t.Errorf("Issued = %d", got)
	}
	if err := g.Close(); err != nil {
		t.Fatal(err)
	}
	wantFailing(t, g, idgen.ErrClosed)
}

func TestCachedBorrowsTimeAndIgnoresAStepBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c clock
		g := openCached(t, small(), c.option())
		start := time.Now()
		c.step(-5 * time.Second)
		for i := range int64(200_000) {
			got := decode(t, small(), next(t, g))
			if got.Time.Sub(start).Milliseconds() != i/4 || got.Sequence != i%4 || got.Worker != 1 {
				t.Fatalf("ID %d is %+v", i, got)
			}
		}
		// A lone caller refills at half, so it never finds the ring empty.
		if time.Since(start) != 0 || g.Stats().BufferWaits != 0 {
			t.Errorf("took %v, with %+v", time.Since(start), g.Stats())
		}
	})
}

func TestCachedCatchesUpAfterItsRing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := openCached(t, small())
		time.Sleep(time.Hour)
		old := 0
		for decode(t, small(), next(t, g)).Time.Before(time.Now()) {
			old++
		}
		if old != 65_536 {
			t.Errorf("%d IDs were minted ahead", old)
		}
	})
}

func TestCachedRunsOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := openCached(t, snowflake.Layout{Epoch: time.Now(), Tick: time.Second, TimeBits: 4, WorkerBits: 1, SequenceBits: 13})
		for range 1 << 17 {
			next(t, g)
		}
		wantFailing(t, g, idgen.ErrExhausted)
	})
}

func TestCachedRefusesAReusableNumber(t *testing.T) {
	leasing := new(source)
	for _, s := range []snowflake.Source{snowflake.Static(1), leasing} {
		if _, err := snowflake.NewCached(t.Context(), small(), s); err == nil {
			t.Errorf("%T was accepted", s)
		}
	}
	if len(leasing.released) != 1 {
		t.Error("the refused number was not released")
	}
}
