package ids

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/idgen/snowflake"
)

func persistentOutage(t *testing.T, c workerCase) {
	must(c.open(t, 8, newSeat(t, "other")))
	r, own := newRelay(t, c.at), newSeat(t, "a")
	c = c.through(r)
	g := c.openBrief(t, 8, own)
	r.down.Store(true)
	time.Sleep(2 * time.Second) // past the last report
	last := nextParts(t, 8, g)
	check(g.Close())

	saved := must(os.ReadFile(own.File))
	copied := newSeat(t, "a")
	check(os.WriteFile(copied.File, saved, 0o600))
	startQuickly := func(s seat, opts ...snowflake.Option) error {
		_, err := snowflake.New(within(t, time.Second), layout(8), c.dial(t, c.at, c.root, s), opts...)
		return err
	}
	for name, s := range map[string]seat{"no file": newSeat(t, "a"), "a copied file": copied, "another's file": {Instance: "b", File: own.File}} {
		if err := startQuickly(s); err == nil || !strings.Contains(err.Error(), "holds no number") {
			t.Errorf("with %s, New = %v", name, err)
		}
	}
	if err := startQuickly(own, shifted(-time.Minute)); !errors.Is(err, snowflake.ErrClock) {
		t.Errorf("with an earlier clock, New = %v", err)
	}

	g = must(c.open(t, 8, own, shortTerm))
	if got := nextParts(t, 8, g); got.Worker != 1 || !got.Time.After(last.Time) {
		t.Errorf("restarted with %+v after %+v", got, last)
	}
	holder := regexp.MustCompile(`"holder":"\w+"`).Find(saved)
	r.down.Store(false)
	eventually(t, func() error {
		if strings.Contains(string(must(os.ReadFile(own.File))), string(holder)) {
			return errors.New("it has not reported to ZooKeeper")
		}
		return nil
	})
	if got := g.Stats().WorkerConflicts; got != 0 {
		t.Errorf("%d conflicts", got)
	}
}

// persistentHung has a lease term no longer than the wait for a silent server.
// A process that is starved of the processor or the disk may rightly miss a renewal,
// so then it tries again.
func persistentHung(t *testing.T, c workerCase) {
	const term = 3 * time.Second
	beside := must(os.Create(newSeat(t, "").File))
	defer beside.Close()
	for range 5 {
		r := newRelay(t, c.at)
		g := must(c.through(r).open(t, 8, newSeat(t, r.Server.Addr), snowflake.WithLeaseTerm(term)))
		r.mute.Store(true)
		var err error
		starved := false
		for began := time.Now(); err == nil && time.Since(began) < 2*term; {
			before := time.Now()
			time.Sleep(10 * time.Millisecond)
			_, err = g.Next(t.Context())
			must(beside.WriteString("x"))
			check(beside.Sync())
			starved = starved || time.Since(before) > term/10
		}
		r.down.Store(true)
		r.mute.Store(false)
		if err == nil {
			return
		}
		if !starved {
			t.Fatal(err)
		}
	}
	t.Error("the lease ran out each time, though on a starved machine")
}

// persistentOverslept is paused in the middle of a renewal, past its lease and the
// renewal's deadline, and loses its number meanwhile. It must not take the lack
// of an answer for an outage.
func persistentOverslept(t *testing.T, c workerCase) {
	const term = time.Minute
	var ahead, pause time.Duration
	clock := func() time.Time {
		now := time.Now().Add(ahead)
		ahead, pause = ahead+pause, 0
		return now
	}
	lease := must(c.dial(t, c.at, c.root, newSeat(t, "a")).Claim(t.Context(), snowflake.Request{Workers: 1, Now: clock}))
	defer func() { _ = lease.Release(t.Context(), time.Now()) }()
	check(lease.Extend(t.Context(), time.Now(), time.Now().Add(term)))
	must(dialZooKeeper(t, c.at).Set(c.root+"/workers/a@0000000000", []byte(futureRecord), -1))

	// It wakes after the lease's end, but within the time that it is asking for.
	ahead = term / 3
	now := clock()
	pause = term * 3 / 4
	if err := lease.Extend(within(t, 0), now, now.Add(term)); err == nil {
		t.Error("it may mint on")
	}
	eventually(t, func() error {
		now := clock()
		if err := lease.Extend(t.Context(), now, now.Add(term)); !errors.Is(err, snowflake.ErrWorkerConflict) {
			return fmt.Errorf("Extend() = %v", err) //nolint:errorlint // err may be nil
		}
		return nil
	})
}

// persistentClock has a file that would allow a start which ZooKeeper's later
// report forbids.
func persistentClock(t *testing.T, c workerCase) {
	own := newSeat(t, "a")
	check(must(c.open(t, 8, own, shifted(-time.Hour))).Close())
	stale := must(os.ReadFile(own.File))
	check(must(c.open(t, 8, own)).Close())
	check(os.WriteFile(own.File, stale, 0o600))
	if _, err := c.open(t, 8, own, shifted(-time.Minute)); !errors.Is(err, snowflake.ErrClock) {
		t.Errorf("behind ZooKeeper's report, New = %v", err)
	}
	if got := nextParts(t, 8, must(c.open(t, 8, own))).Worker; got != 0 {
		t.Errorf("the instance now has number %d", got)
	}
}

func persistentTwin(t *testing.T, c workerCase) {
	own, copied := newSeat(t, "a"), newSeat(t, "a")
	g := must(c.open(t, 8, own))
	check(os.WriteFile(copied.File, must(os.ReadFile(own.File)), 0o600))
	for _, twin := range []seat{own, copied} {
		if _, err := c.open(t, 8, twin); !errors.Is(err, snowflake.ErrWorkerConflict) {
			t.Errorf("a second process with %+v: New = %v", twin, err)
		}
	}
	if err := g.Health(); err != nil {
		t.Errorf("the first process: %v", err)
	}
}

func persistentDeleted(t *testing.T, c workerCase) {
	own := newSeat(t, "a")
	g := must(c.open(t, 8, own))
	check(dialZooKeeper(t, c.at).Delete(c.root+"/workers/a@0000000000", -1))
	eventually(t, func() error {
		if nextParts(t, 8, g).Worker == 0 {
			return errors.New("it still mints as worker 0")
		}
		return nil
	})
}

func persistentStoredFormat(t *testing.T, c workerCase) {
	own := newSeat(t, "10.0.0.5:8080")
	createNodes(t, dialZooKeeper(t, c.at),
		c.root+"/workers", "persistent",
		c.root+"/workers/10.0.0.5%3A8080@0000000042", `{"version":1,"holder":"X","reported_ms":1700000000000,"until_ms":1700000009000}`)
	origin := fmt.Sprintf(`"origin":{"root":%q,"instance":"10.0.0.5:8080","host":%q,"path":%q}`, c.root, must(os.Hostname()), own.File)
	file := `{"version":1,"holder":"X","reported_ms":1700000000000,"until_ms":1700000009000,"worker":42,` + origin + `}`

	r := newRelay(t, c.at)
	for _, down := range []bool{true, false} {
		r.down.Store(down)
		check(os.WriteFile(own.File, []byte(file), 0o600))
		g := must(c.through(r).open(t, 8, own))
		if got := nextParts(t, 8, g).Worker; got != 42 {
			t.Errorf("with ZooKeeper down=%v, it has number %d", down, got)
		}
		check(g.Close())
	}
	c.wantNode(t, "/workers/10.0.0.5%3A8080@0000000042", recordPattern)
	want := strings.TrimSuffix(recordPattern, `\}`) + regexp.QuoteMeta(`,"worker":42,`+origin+"}\n")
	if got := must(os.ReadFile(own.File)); !regexp.MustCompile("^" + want + "$").Match(got) {
		t.Errorf("the file holds %s", got)
	}
}
