package e2e_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http/httptrace"
	"os"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/corrid/corrid/internal/testenv"
	"github.com/corrid/corrid/test/servers"
)

const (
	soakClients = 200

	// Flat means that the idle shop ends with at most this much more than it
	// had after the warm-up, however many orders came between.
	soakSpareGoroutines = 3
	soakSpareHeap       = 1 << 20
)

// TestSoak sends SOAK_ORDERS orders through the shop. The first fifth warms it
// up. The rest go in rounds, in each of which RabbitMQ or Kafka is killed and
// started again. One client in five hangs up and retries.
func TestSoak(t *testing.T) {
	testenv.NotQuick(t)
	orders, err := strconv.Atoi(cmp.Or(os.Getenv("SOAK_ORDERS"), "2000"))
	if err != nil || orders < 5*soakClients {
		t.Fatalf("SOAK_ORDERS=%s: want a number, at least %d", os.Getenv("SOAK_ORDERS"), 5*soakClients)
	}
	t.Setenv("KAFKA_BROKERS", "") // only a broker of our own can be killed
	program, rabbit, kafka := servers.Build(t, "examples/shop"), servers.RabbitMQ(t), servers.Kafka(t)
	limit := 5*time.Minute + time.Duration(orders)*10*time.Millisecond
	started := time.Now()
	shop := shopServe(t, program, limit, "-amqp", rabbit.URL, "-kafka", kafka.Addr)
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	load := &soakLoad{shop: shop, stop: cancel, slots: make(chan struct{}, soakClients), ids: map[string]string{}}
	defer func() { cancel(); load.running.Wait() }()
	drain := func() {
		load.running.Wait()
		if err := cmp.Or(load.err, ctx.Err()); err != nil {
			t.Fatal(err)
		}
		shop.logs.await(t, load.ids, limit-time.Since(started))
	}

	warmUp := orders / 5
	load.send(ctx, 0, warmUp)
	drain()
	before := soakIdleUsage(t, shop)

	brokers := []interface {
		Kill()
		Restart()
	}{rabbit, kafka, rabbit}
	for round, broker := range brokers {
		from := warmUp + (orders-warmUp)*round/len(brokers)
		to := warmUp + (orders-warmUp)*(round+1)/len(brokers)
		half := (from + to) / 2
		load.send(ctx, from, half)
		broker.Kill() // with orders in flight
		load.running.Go(func() { load.send(ctx, half, to) })
		broker.Restart()
		drain()
	}
	after := soakIdleUsage(t, shop)
	shop.interrupt(t)
	shop.logs.verify(t, load.ids)

	logged := shop.logs.messages
	t.Logf("%d orders, %d at a time, in %v; %d records, none with a wrong or missing ID",
		len(load.ids), soakClients, time.Since(started).Round(time.Second), shop.logs.records)
	t.Logf("%d calls cancelled and retried, which cut off %d hops inside the shop", load.cancelled, logged["request canceled"])
	t.Logf("RabbitMQ's restarts delayed %d notices; %d notices arrived, repeats included", logged["notice delayed"], logged["customer notified"])
	t.Logf("across Kafka's restart, the slowest order took %v", load.slowest.Round(time.Millisecond))
	t.Logf("idle after %d orders and after %d: %d and %d goroutines, %d and %d KiB of heap",
		warmUp, orders, before.goroutines, after.goroutines, before.heap>>10, after.heap>>10)

	if len(load.ids) != orders {
		t.Errorf("%d orders were accepted, want %d", len(load.ids), orders)
	}
	if load.cancelled == 0 || logged["request canceled"] == 0 || logged["notice delayed"] == 0 {
		t.Errorf("the shop met no cancelled call, or no outage: %v", logged)
	}
	if after.goroutines > before.goroutines+soakSpareGoroutines {
		t.Errorf("goroutines grew:\n%s", after.stacks)
	}
	if after.heap > before.heap+soakSpareHeap {
		t.Errorf("the heap grew by %d KiB", (after.heap-before.heap)>>10)
	}
}

type soakLoad struct {
	shop    *shopServer
	stop    context.CancelFunc
	slots   chan struct{}
	running sync.WaitGroup

	mu        sync.Mutex
	ids       map[string]string // by accepted order
	cancelled int
	slowest   time.Duration
	err       error // the first
}

// send returns once the orders from..to-1 have all been started.
func (l *soakLoad) send(ctx context.Context, from, to int) {
	for n := from; n < to && ctx.Err() == nil; n++ {
		l.slots <- struct{}{}
		l.running.Go(func() {
			defer func() { <-l.slots }()
			number, started := fmt.Sprint("S-", n), time.Now()
			id, err := l.place(ctx, n, number)
			l.mu.Lock()
			defer l.mu.Unlock()
			if err != nil {
				l.err = cmp.Or(l.err, err)
				l.stop()
				return
			}
			l.ids[number], l.slowest = id, max(l.slowest, time.Since(started))
		})
	}
}

func (l *soakLoad) place(ctx context.Context, n int, number string) (string, error) {
	card := "good"
	if n%37 == 0 {
		card = "expired"
	}
	if n%5 != 0 {
		return l.shop.place(ctx, number, card, "") // the gateway mints the ID
	}

	// A client that retries brings its own ID, so that its attempts share one.
	// Its patience ranges from 0.1 to 800 ms, to cut calls off at every depth.
	id := "client/" + number
	patience := 100 * time.Microsecond << rand.New(rand.NewPCG(1, uint64(n))).IntN(14)
	attempt, hangUp := context.WithCancel(ctx)
	defer hangUp()
	attempt = httptrace.WithClientTrace(attempt, &httptrace.ClientTrace{
		WroteRequest: func(httptrace.WroteRequestInfo) { time.AfterFunc(patience, hangUp) },
	})
	if answered, err := l.shop.place(attempt, number, card, id); !errors.Is(err, context.Canceled) {
		return answered, err
	}
	l.mu.Lock()
	l.cancelled++
	l.mu.Unlock()
	return l.shop.place(ctx, number, card, id)
}

type soakUsage struct {
	goroutines, heap int
	stacks           string
}

var (
	soakGoroutines = regexp.MustCompile(`goroutine profile: total (\d+)`)
	soakHeap       = regexp.MustCompile(`# HeapAlloc = (\d+)`)
)

// soakIdleUsage measures the shop once its count of goroutines has stopped
// falling for longer than it keeps idle connections.
func soakIdleUsage(t *testing.T, shop *shopServer) (u soakUsage) {
	t.Helper()
	shop.client.CloseIdleConnections()
	for fell := time.Now(); time.Since(fell) < 3*time.Second; time.Sleep(250 * time.Millisecond) {
		if n, stacks := soakProfile(t, shop, "goroutine?debug=1", soakGoroutines); u.goroutines == 0 || n < u.goroutines {
			u.goroutines, u.stacks, fell = n, stacks, time.Now()
		}
	}
	for range 3 { // a sync.Pool lets go only after two collections
		u.heap, _ = soakProfile(t, shop, "heap?debug=1&gc=1", soakHeap)
	}
	return u
}

func soakProfile(t *testing.T, shop *shopServer, name string, figure *regexp.Regexp) (int, string) {
	t.Helper()
	response, err := shop.client.Get(shop.url + "/debug/pprof/" + name)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	found := figure.FindSubmatch(text)
	if err != nil || found == nil {
		t.Fatalf("profile %s has no %v: %v\n%s", name, figure, err, text)
	}
	n, err := strconv.Atoi(string(found[1]))
	if err != nil {
		t.Fatal(err)
	}
	return n, string(text)
}
