package ids

import (
	"errors"
	"fmt"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/idgen/etcdstore"
	"github.com/corrid/corrid/idgen/snowflake"
	"github.com/corrid/corrid/idgen/zkstore"
	"github.com/corrid/corrid/test/servers"
)

// layout has ticks of 10 ms, so that two processes that shared a worker number
// would be sure to repeat an ID.
func layout(workerBits int) snowflake.Layout {
	l := snowflake.Twitter()
	l.Tick, l.WorkerBits = 10*time.Millisecond, workerBits
	return l
}

var shortTerm = snowflake.WithLeaseTerm(time.Second)

// A seat is what a process of Leaf's scheme keeps across restarts.
type seat struct {
	Instance, File string
	Brief          bool // its ZooKeeper session is
}

func (s seat) session() time.Duration {
	if s.Brief {
		return briefSession
	}
	return longSession
}

func newSeat(t *testing.T, instance string) seat {
	return seat{Instance: instance, File: filepath.Join(t.TempDir(), "worker.json")}
}

// A workerStore is a subject of the conformance suite for snowflake.Source.
type workerStore struct {
	released string // its name in the tests of the first release, if it was there
	server   starter
	schemes  []string
	create   func(t *testing.T, s *servers.Server, root string)
	dial     func(c cleaner, s *servers.Server, root string, seat seat) snowflake.Source
}

var workerStores = map[string]workerStore{
	"postgresql": workerTable(servers.PostgreSQL, "postgresql"),
	"mariadb":    workerTable(servers.MariaDB, "mariadb"),
	"mysql":      workerTable(servers.MySQL, "mariadb"),
	"ephemeral": {"ephemeral", servers.ZooKeeper, []string{"snowflake"}, createRoot,
		func(c cleaner, s *servers.Server, root string, seat seat) snowflake.Source {
			return zkstore.Ephemeral(dialSession(c, s, seat.session()), root)
		}},
	"persistent": {"persistent", servers.ZooKeeper, []string{"snowflake"}, createRoot,
		func(c cleaner, s *servers.Server, root string, seat seat) snowflake.Source {
			return zkstore.Persistent(dialSession(c, s, seat.session()), root, seat.Instance, seat.File)
		}},
	"etcd": {"", servers.Etcd, []string{"snowflake"},
		func(t *testing.T, s *servers.Server, root string) { putKeys(t, s, root, "") },
		func(c cleaner, s *servers.Server, root string, _ seat) snowflake.Source {
			return etcdstore.Ephemeral(dialEtcd(c, s), root)
		}},
}

func createRoot(t *testing.T, s *servers.Server, root string) {
	createNodes(t, dialZooKeeper(t, s), root, "")
}

func workerTable(start starter, released string) workerStore {
	return workerStore{released, start, []string{"snowflake", "cached"},
		func(t *testing.T, s *servers.Server, _ string) {
			must(dialPool(t, s).Exec("DROP TABLE IF EXISTS corrid_worker"))
			check(dialDB(t, s).CreateTables(t.Context()))
		},
		func(c cleaner, s *servers.Server, _ string, _ seat) snowflake.Source { return dialDB(c, s).Workers() },
	}
}

// A workerCase is one test's own set of numbers on its store's running server.
type workerCase struct {
	workerStore
	store, root string
	at          *servers.Server
}

func (c workerCase) open(t *testing.T, bits int, seat seat, opts ...snowflake.Option) (*snowflake.Generator, error) {
	var client cleanups
	g, err := snowflake.New(within(t, 30*time.Second), layout(bits), c.dial(&client, c.at, c.root, seat), opts...)
	if err != nil {
		client.run() // or its session would keep any number that it has claimed
		return nil, err
	}
	t.Cleanup(func() { g.Close(); client.run() })
	return g, nil
}

// openBrief starts a generator whose lease and session end soon after it is cut
// off. They are too short for a start to succeed every time on a busy machine.
func (c workerCase) openBrief(t *testing.T, bits int, seat seat) (g *snowflake.Generator) {
	t.Helper()
	seat.Brief = true
	eventually(t, func() (err error) { g, err = c.open(t, bits, seat, shortTerm); return err })
	return g
}

func (c workerCase) job(bits int, seat seat) job {
	seat.Brief = true
	return job{Store: c.store, Scheme: "snowflake", Servers: []*servers.Server{c.at}, Name: c.root, Bits: bits, Seat: seat}
}

// nextParts returns the parts of g's next ID, once it can mint.
func nextParts(t *testing.T, bits int, g *snowflake.Generator) snowflake.Parts {
	t.Helper()
	var id uint64
	eventually(t, func() (err error) { id, err = g.Next(t.Context()); return err })
	return must(layout(bits).Decode(id))
}

func workerConformance(t *testing.T, store string, at *servers.Server) {
	subject := workerStores[store]
	if _, err := (workerCase{subject, store, "/uncreated", at}).open(t, 8, newSeat(t, "a")); err == nil {
		t.Error("it gave a number before it was set up")
	}
	for name, test := range (workerCases{
		"race":         workersRace,
		"run_out":      workersRunOut,
		"hung_server":  workersHungServer,
		"many_crashes": workersCrashes,
	}) {
		t.Run(name, func(t *testing.T) { test(t, newCase(t, store, "/"+store+"_"+name, at)) })
	}
	if subject.released != "" {
		t.Run("beside_release", func(t *testing.T) {
			c, seats := workerCase{subject, store, "/" + store + "_beside_release", at}, []seat{newSeat(t, "a"), newSeat(t, "b")}
			besideRelease(t, subject.released, func(i int) job { return c.job(8, seats[i]) })
		})
	}
	eventually(t, noGoroutines)
}

func workersRace(t *testing.T, c workerCase) {
	const racers = 12
	started := make(chan *snowflake.Generator, racers)
	for i := range racers {
		// Some of the names start with others, or are not legal in a path.
		seat := newSeat(t, fmt.Sprint("host/é:", i))
		go func() { started <- must(c.open(t, 8, seat)) }()
	}
	seen := map[int64]bool{}
	for range racers {
		seen[nextParts(t, 8, <-started).Worker] = true
	}
	if len(seen) != racers {
		t.Errorf("%d generators have the numbers %v", racers, seen)
	}
}

func workersRunOut(t *testing.T, c workerCase) {
	for started := range 5 {
		if _, err := c.open(t, 2, newSeat(t, fmt.Sprint(started))); err != nil {
			if started < 3 || !errors.Is(err, idgen.ErrExhausted) {
				t.Errorf("after %d starts: %v", started, err)
			}
			return
		}
	}
	t.Error("five generators share four numbers")
}

func workersHungServer(t *testing.T, c workerCase) {
	g, second := c.openBrief(t, 8, newSeat(t, "a")), newSeat(t, "b")
	second.Brief = true // A request to ZooKeeper lasts as long as its connection.
	source := c.dial(t, c.at, c.root, second)
	c.at.Pause()
	defer c.at.Resume()

	start := time.Now()
	if _, err := snowflake.New(within(t, 100*time.Millisecond), layout(8), source); err == nil || time.Since(start) > 2*time.Second {
		t.Errorf("New returned %v after %v", err, time.Since(start))
	}
	if id := servedID(t, g); id == "" {
		t.Error("the request got no ID")
	}
	_ = g.Close() // The number cannot be released.
	eventually(t, noGoroutines)
}

func workersCrashes(t *testing.T, c workerCase) {
	f := newFleet(t)
	var (
		jobs     []job
		children []*child
	)
	for i := range 3 {
		jobs = append(jobs, c.job(8, newSeat(t, fmt.Sprint(i))))
		jobs[i].Scheme = c.schemes[i%len(c.schemes)]
		children = append(children, f.start(jobs[i]))
	}
	f.mint(children...)
	children[0].signal(syscall.SIGUSR1)
	children[0].fails(snowflake.ErrClock)

	c.at.Kill()
	children[1].kill()
	children[1] = f.start(jobs[1])
	c.at.Restart()
	f.mint(children...)

	children[2].stop()
	children[0].kill()
	children[2], children[0] = f.start(jobs[2]), f.start(jobs[0])
	f.mint(children...)
}
