package ids

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/corrid/corrid/idgen/snowflake"
	"github.com/corrid/corrid/test/servers"
)

// TestZooKeeper's cases share a server, so they break only their own relays.
func TestZooKeeper(t *testing.T) {
	t.Parallel()
	s := servers.ZooKeeper(t)
	for store, tests := range map[string]map[string]func(*testing.T, workerCase){
		"ephemeral": {
			"paused_holder":   pausedHolder,
			"lost_answer":     lostAnswer,
			"cut_off":         ephemeralCutOff,
			"reuse":           ephemeralReuse,
			"expired_session": ephemeralExpiredSession,
			"stored_format":   ephemeralStoredFormat,
			"stray_node":      ephemeralStrayNode,
			"guards":          rootGuards,
		},
		"persistent": {
			"paused_holder": pausedHolder,
			"lost_answer":   lostAnswer,
			"outage":        persistentOutage,
			"clock":         persistentClock,
			"twin":          persistentTwin,
			"deleted":       persistentDeleted,
			"stored_format": persistentStoredFormat,
		},
	} {
		for name, test := range tests {
			t.Run(store+"/"+name, func(t *testing.T) {
				t.Parallel()
				root := "/" + store + "_" + name
				createRoot(t, s, root)
				test(t, workerCase{workerStores[store], store, root, s})
			})
		}
	}
}

func (c workerCase) through(r *relay) workerCase {
	c.at = r.Server
	return c
}

func (c workerCase) wantNode(t *testing.T, path, pattern string) {
	t.Helper()
	data, _, err := dialZooKeeper(t, c.at).Get(c.root + path)
	if err != nil || !regexp.MustCompile("^"+pattern+"$").Match(data) {
		t.Errorf("%s holds %s, %v; want %s", path, data, err, pattern)
	}
}

func shifted(d time.Duration) snowflake.Option {
	return snowflake.WithClock(func() time.Time { return time.Now().Add(d) })
}

func unhealthy(t *testing.T, g *snowflake.Generator, want error) {
	t.Helper()
	eventually(t, func() error {
		if err := g.Health(); !errors.Is(err, want) {
			return fmt.Errorf("Health() = %v, want %v", err, want) //nolint:errorlint // err may be nil
		}
		return nil
	})
}

// pausedHolder freezes the holder of the only number until another has it.
func pausedHolder(t *testing.T, c workerCase) {
	f := newFleet(t)
	first := f.start(c.job(0, newSeat(t, "a")))
	f.mint(first)
	first.signal(syscall.SIGSTOP)
	second := f.start(c.job(0, newSeat(t, "a")))
	f.mint(second)
	time.Sleep(sessionTimeout) // so that the first wakes up to an expired session
	first.signal(syscall.SIGCONT)
	first.fails(snowflake.ErrLeaseExpired)
	time.Sleep(2 * time.Second) // in which it reconnects, and must not mint
	f.mint(second)
	second.stop()
	f.mint(first)
}

func lostAnswer(t *testing.T, c workerCase) {
	r := newRelay(t, c.at)
	g := must(c.through(r).open(t, 8, newSeat(t, "a")))
	r.loseAnswerTo.Store(new("until_ms"))
	time.Sleep(2 * time.Second) // which outlasts what the lost report recorded
	if got := nextParts(t, 8, g); got.Worker != 0 || g.Stats().WorkerConflicts != 0 || r.loseAnswerTo.Load() != nil {
		t.Errorf("minted %+v, with %+v", got, g.Stats())
	}
}

func ephemeralCutOff(t *testing.T, c workerCase) {
	r := newRelay(t, c.at)
	g := must(c.through(r).open(t, 1, seat{}))
	r.down.Store(true)
	unhealthy(t, g, snowflake.ErrLeaseExpired)
	wantULID(t, servedID(t, g))

	c.awaitExpiry(t)
	if got := nextParts(t, 1, must(c.open(t, 1, seat{}))).Worker; got != 0 {
		t.Errorf("the next process has number %d", got)
	}
	r.down.Store(false)
	if got := nextParts(t, 1, g).Worker; got != 1 || g.Stats().WorkerConflicts != 1 {
		t.Errorf("the first came back with number %d and %+v", got, g.Stats())
	}
}

func (c workerCase) awaitExpiry(t *testing.T) {
	conn := dialZooKeeper(t, c.at)
	eventually(t, func() error {
		if _, _, err := conn.Get(c.root + "/workers/0/held"); !errors.Is(err, zk.ErrNoNode) {
			return errors.New("number 0 is still held")
		}
		return nil
	})
}

func ephemeralExpiredSession(t *testing.T, c workerCase) {
	r := newRelay(t, c.at)
	g := must(c.through(r).open(t, 1, seat{}))
	r.down.Store(true)
	c.awaitExpiry(t)
	unhealthy(t, g, snowflake.ErrLeaseExpired)
	r.down.Store(false)
	if got := nextParts(t, 1, g).Worker; got != 0 || g.Stats().WorkerConflicts != 0 {
		t.Errorf("it came back with number %d and %+v", got, g.Stats())
	}
	c.wantNode(t, "/workers/0/held", "")
}

// ephemeralReuse passes the only number on to processes whose clocks are behind.
func ephemeralReuse(t *testing.T, c workerCase) {
	first := must(c.open(t, 0, seat{}))
	last := nextParts(t, 0, first).Time
	check(first.Close())
	if _, err := c.open(t, 0, seat{}, shifted(-time.Hour)); !errors.Is(err, snowflake.ErrClock) {
		t.Errorf("an hour behind, New = %v", err)
	}
	if got := nextParts(t, 0, must(c.open(t, 0, seat{}, shifted(-time.Second)))).Time; !got.After(last) {
		t.Errorf("minted at %v, after an ID of %v", got, last)
	}
}

const recordPattern = `\{"version":1,"holder":"\w{26}","reported_ms":\d{13},"until_ms":\d{13}\}`

func ephemeralStoredFormat(t *testing.T, c workerCase) {
	const past, future = `{"version":1,"holder":"X","reported_ms":1700000000000,"until_ms":1700000009000}`,
		`{"version":1,"holder":"Y","reported_ms":4000000000000,"until_ms":4000000009000}`
	createNodes(t, dialZooKeeper(t, c.at),
		c.root+"/workers", "ephemeral",
		c.root+"/workers/0", future,
		c.root+"/workers/1", past,
		c.root+"/workers/2", past, c.root+"/workers/2/held", "", // long abandoned
		c.root+"/workers/3", `{"version":2}`)
	for want := int64(1); want <= 2; want++ {
		if got := nextParts(t, 8, must(c.open(t, 8, seat{}))).Worker; got != want {
			t.Errorf("got number %d, want %d", got, want)
		}
	}
	c.wantNode(t, "/workers/1", recordPattern)
	if _, err := c.open(t, 8, seat{}); err == nil || !strings.Contains(err.Error(), "newer corrid") {
		t.Errorf("with a record of version 2, New = %v", err)
	}
}

func ephemeralStrayNode(t *testing.T, c workerCase) {
	createNodes(t, dialZooKeeper(t, c.at),
		c.root+"/workers", "ephemeral",
		c.root+"/workers/0", `{"version":1,"until_ms":0}`, c.root+"/workers/0/note", "")
	_, err := snowflake.New(within(t, 10*time.Second), layout(8), c.dial(t, c.at, c.root, seat{}))
	if err == nil || !strings.Contains(err.Error(), "/workers/0 has a child other than") {
		t.Errorf("New = %v", err)
	}
}

func rootGuards(t *testing.T, c workerCase) {
	conn := dialZooKeeper(t, c.at)
	acl := zk.WorldACL(zk.PermAll &^ zk.PermAdmin)
	must(conn.SetACL(c.root, acl, -1))
	must(c.open(t, 8, seat{}))
	if got, _, err := conn.GetACL(c.root + "/workers/0"); err != nil || got[0] != acl[0] {
		t.Errorf("a new node has the ACL %v, %v", got, err)
	}
	c.workerStore = workerStores["persistent"]
	if _, err := c.open(t, 8, newSeat(t, "a")); err == nil || !strings.Contains(err.Error(), `in use for "ephemeral"`) {
		t.Errorf("with both kinds under one root, New = %v", err)
	}
}

func persistentOutage(t *testing.T, c workerCase) {
	must(c.open(t, 8, newSeat(t, "other")))
	r, own := newRelay(t, c.at), newSeat(t, "a")
	c = c.through(r)
	g := must(c.open(t, 8, own))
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
	for name, s := range map[string]seat{"no file": newSeat(t, "a"), "a copied file": copied, "another's file": {"b", own.File}} {
		if err := startQuickly(s); err == nil || !strings.Contains(err.Error(), "holds no number") {
			t.Errorf("with %s, New = %v", name, err)
		}
	}
	if err := startQuickly(own, shifted(-time.Minute)); !errors.Is(err, snowflake.ErrClock) {
		t.Errorf("with an earlier clock, New = %v", err)
	}

	g = must(c.open(t, 8, own))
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
	source := c.dial(t, c.at, c.root, own)
	g := must(snowflake.New(t.Context(), layout(8), source)) // A long term is safe on a busy machine.
	defer g.Close()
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
