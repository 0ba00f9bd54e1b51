package ids

import (
	"errors"
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/corrid/corrid/idgen/snowflake"
	"github.com/corrid/corrid/test/servers"
)

// This file holds what ZooKeeper and etcd must both do.

type workerCases = map[string]func(*testing.T, workerCase)

var ephemeralCases = workerCases{
	"paused_holder":   pausedHolder,
	"lost_answer":     lostAnswer,
	"cut_off":         ephemeralCutOff,
	"reuse":           ephemeralReuse,
	"expired_session": ephemeralExpiredSession,
	"stored_format":   ephemeralStoredFormat,
}

// runCases runs cases at once on one server, so they break only their own relays.
func runCases(t *testing.T, store string, s *servers.Server, cases workerCases) {
	for name, test := range cases {
		t.Run(store+"/"+name, func(t *testing.T) {
			t.Parallel()
			test(t, newCase(t, store, "/"+store+"_"+name, s))
		})
	}
}

func newCase(t *testing.T, store, root string, s *servers.Server) workerCase {
	workerStores[store].create(t, s, root)
	return workerCase{workerStores[store], store, root, s}
}

// put stores each path under the root with the data that follows it.
func (c workerCase) put(t *testing.T, pathsAndData ...string) {
	for i := 0; i < len(pathsAndData); i += 2 {
		pathsAndData[i] = c.root + pathsAndData[i]
	}
	if c.store == "etcd" {
		putKeys(t, c.at, pathsAndData...)
		return
	}
	createNodes(t, dialZooKeeper(t, c.at), append([]string{c.root + "/workers", c.store}, pathsAndData...)...)
}

// getter returns a function that reads a path under the root, and fails with
// zk.ErrNoNode if it is not there.
func (c workerCase) getter(t *testing.T) func(path string) ([]byte, error) {
	if c.store != "etcd" {
		conn := dialZooKeeper(t, c.at)
		return func(path string) ([]byte, error) { data, _, err := conn.Get(c.root + path); return data, err }
	}
	client := dialEtcd(t, c.at)
	return func(path string) ([]byte, error) {
		reply, err := client.Get(t.Context(), c.root+path)
		if err != nil {
			return nil, err
		}
		if len(reply.Kvs) == 0 {
			return nil, zk.ErrNoNode
		}
		return reply.Kvs[0].Value, nil
	}
}

func (c workerCase) wantNode(t *testing.T, path, pattern string) {
	t.Helper()
	var data []byte
	get := c.getter(t)
	eventually(t, func() (err error) { data, err = get(path); return err })
	if !regexp.MustCompile("^" + pattern + "$").Match(data) {
		t.Errorf("%s holds %s, want %s", path, data, pattern)
	}
}

func (c workerCase) through(r *relay) workerCase {
	c.at = r.Server
	return c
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
	time.Sleep(briefSession) // so that the first wakes up to an expired session
	first.signal(syscall.SIGCONT)
	first.fails(snowflake.ErrLeaseExpired)
	time.Sleep(2 * time.Second) // in which it reconnects, and must not mint
	f.mint(second)
	second.stop()
	f.mint(first)
}

func lostAnswer(t *testing.T, c workerCase) {
	r := newRelay(t, c.at)
	g := c.through(r).openBrief(t, 8, newSeat(t, "a"))
	number := nextParts(t, 8, g).Worker
	r.loseAnswerTo.Store(new("until_ms"))
	eventually(t, func() error {
		if r.loseAnswerTo.Load() != nil {
			return errors.New("no answer was lost")
		}
		return nil
	})
	time.Sleep(1500 * time.Millisecond) // which outlasts what the lost report recorded
	if got := nextParts(t, 8, g); got.Worker != number || g.Stats().WorkerConflicts != 0 {
		t.Errorf("minted %+v, with %+v", got, g.Stats())
	}
}

func ephemeralCutOff(t *testing.T, c workerCase) {
	r := newRelay(t, c.at)
	g := c.openFirst(t, r)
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

// openFirst starts a brief generator through r, with number 0 of two. A start that
// was too slow may have left its claim on that number, which then has to expire.
func (c workerCase) openFirst(t *testing.T, r *relay) *snowflake.Generator {
	g := c.through(r).openBrief(t, 1, seat{})
	for nextParts(t, 1, g).Worker != 0 {
		_ = g.Close() // If the release is late, the next start takes number 0 all the same.
		c.awaitExpiry(t)
		g = c.through(r).openBrief(t, 1, seat{})
	}
	return g
}

func (c workerCase) awaitExpiry(t *testing.T) {
	get := c.getter(t)
	eventually(t, func() error {
		if _, err := get("/workers/0/held"); !errors.Is(err, zk.ErrNoNode) {
			return errors.New("number 0 is still held")
		}
		return nil
	})
}

func ephemeralExpiredSession(t *testing.T, c workerCase) {
	r := newRelay(t, c.at)
	g := c.openFirst(t, r)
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

const (
	pastRecord   = `{"version":1,"holder":"X","reported_ms":1700000000000,"until_ms":1700000009000}`
	futureRecord = `{"version":1,"holder":"Y","reported_ms":4000000000000,"until_ms":4000000009000}`
)

func ephemeralStoredFormat(t *testing.T, c workerCase) {
	c.put(t, "/workers/0", futureRecord, "/workers/1", pastRecord, "/workers/3", `{"version":2}`)
	for want := int64(1); want <= 2; want++ {
		if got := nextParts(t, 8, must(c.open(t, 8, seat{}))).Worker; got != want {
			t.Errorf("got number %d, want %d", got, want)
		}
		c.wantNode(t, fmt.Sprint("/workers/", want), recordPattern)
		c.wantNode(t, fmt.Sprint("/workers/", want, "/held"), "")
	}
	_, err := c.open(t, 8, seat{})
	wantError(t, err, "/workers/3", "newer corrid")
}

// crowd has many processes claim a number at the same moment.
func crowd(t *testing.T, size int, requests *atomic.Int64, dial func() snowflake.Source) {
	const requestsEach = 60
	var (
		sources  = make([]snowflake.Source, size)
		leases   = make([]snowflake.Lease, size)
		claiming sync.WaitGroup
	)
	for i := range sources {
		sources[i] = dial()
	}
	requests.Store(0)
	began := time.Now()
	for i, source := range sources {
		claiming.Go(func() {
			var err error
			for range 3 { // A busy machine can outlast the store's patience.
				if leases[i], err = source.Claim(t.Context(), snowflake.Request{Workers: 1024, Now: time.Now}); err == nil {
					now := time.Now()
					if err = leases[i].Extend(t.Context(), now, now.Add(time.Hour)); err == nil {
						return
					}
				}
			}
			t.Error(err)
		})
	}
	claiming.Wait()
	t.Logf("%d starts made %d requests in %v", size, requests.Load(), time.Since(began))
	numbers := map[int64]bool{}
	for _, lease := range leases {
		numbers[lease.Worker] = true
	}
	if len(numbers) != size || requests.Load() > int64(size*requestsEach) {
		t.Errorf("%d starts took %d numbers with %d requests", size, len(numbers), requests.Load())
	}
}
