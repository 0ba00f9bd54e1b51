package e2e_test

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logfmt/logfmt"
)

// shopServices is in the order that an order passes through them.
var shopServices = [...]string{"gateway", "orders", "inventory", "billing", "notify"}

type shopRecord struct {
	Time, TS, Service, Msg, Message, Order, Error string

	ID    string `json:"correlation_id"`
	Hop   string `json:"hop_id"`
	Cause string `json:"causation_id"`
	Kind  string `json:"hop_kind"`
}

func shopParse(line []byte) (r shopRecord, err error) {
	if line[0] != '{' {
		fields := map[string]string{}
		pairs := logfmt.NewDecoder(bytes.NewReader(line))
		for pairs.ScanRecord(); pairs.ScanKeyval(); {
			fields[string(pairs.Key())] = string(pairs.Value())
		}
		if line, err = json.Marshal(fields); err != nil {
			return r, err
		}
	}
	err = json.Unmarshal(line, &r)
	r.Time, r.Msg = cmp.Or(r.Time, r.TS), cmp.Or(r.Msg, r.Message)
	return r, err
}

// A shopOrder is what the logs say of one order.
type shopOrder struct {
	id      string
	records [len(shopServices)]int
}

type shopHop struct {
	order   *shopOrder
	service int
	cause   string
}

// shopLogs checks a shop's logs as they grow. It knows a record's order from
// the order field, which each service takes from the body, not from a header.
type shopLogs struct {
	dir      string
	offsets  [len(shopServices)]int64
	precise  [len(shopServices)]bool // some time had digits below the millisecond
	orders   map[string]*shopOrder
	owners   map[string]string // order by ID
	hops     map[string]shopHop
	messages map[string]int // by message, and by how a consumer's error starts
	records  int
}

func shopNewLogs(dir string) *shopLogs {
	return &shopLogs{
		dir:    dir,
		orders: map[string]*shopOrder{}, owners: map[string]string{},
		hops: map[string]shopHop{}, messages: map[string]int{},
	}
}

// read checks the whole lines that were added since the last call.
func (l *shopLogs) read(t *testing.T) {
	t.Helper()
	for service := range shopServices {
		l.readService(t, service)
	}
}

func (l *shopLogs) readService(t *testing.T, service int) {
	t.Helper()
	file, err := os.Open(filepath.Join(l.dir, shopServices[service]+".log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.Seek(l.offsets[service], io.SeekStart); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(file)
	for {
		line, err := lines.ReadBytes('\n')
		if err == io.EOF {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		l.offsets[service] += int64(len(line))
		if fault := l.add(service, line); fault != "" {
			t.Fatalf("%s: %s:\n%s", file.Name(), fault, line)
		}
	}
}

func (l *shopLogs) add(service int, line []byte) (fault string) {
	r, err := shopParse(line)
	if err != nil {
		return err.Error()
	}
	at, err := time.Parse(time.RFC3339, r.Time)
	if err != nil || r.Service != shopServices[service] {
		return "no time, or the wrong service"
	}
	l.precise[service] = l.precise[service] || at.Nanosecond()%1e6 != 0
	l.records++
	l.messages[r.Msg]++
	if cause, _, _ := strings.Cut(r.Error, ":"); r.Kind == "consumer" && cause != "" {
		l.messages[cause]++
	}
	switch {
	case (r.Msg == "waiting for RabbitMQ" || r.Msg == "poll failed") && r.ID == "": // about no request
		return ""
	case r.ID == "" || r.Hop == "":
		return "no ID or no hop"
	case r.Order == "" && (r.Kind == "server" || r.Msg == "still running"): // a stream, a bad body, or a hop that has not ended
		return ""
	case r.Order == "":
		return "no order"
	}

	order := l.orders[r.Order]
	if order == nil {
		if other, taken := l.owners[r.ID]; taken {
			return "this is the ID of order " + other
		}
		order = &shopOrder{id: r.ID}
		l.orders[r.Order], l.owners[r.ID] = order, r.Order
	}
	if r.ID != order.id {
		return "the order's other records have the ID " + order.id
	}
	order.records[service]++
	hop := shopHop{order, service, r.Cause}
	if known, seen := l.hops[r.Hop]; seen && known != hop {
		return "the hop's other records have another order, service or cause"
	}
	l.hops[r.Hop] = hop
	return ""
}

// unfinished returns the orders that some service has not logged.
func (l *shopLogs) unfinished(ids map[string]string) (numbers []string) {
	for number := range ids {
		if order := l.orders[number]; order == nil || slices.Contains(order.records[:], 0) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// await waits until every service has logged each order in ids.
func (l *shopLogs) await(t *testing.T, ids map[string]string, limit time.Duration) {
	t.Helper()
	for deadline := time.Now().Add(limit); ; time.Sleep(100 * time.Millisecond) {
		l.read(t)
		left := l.unfinished(ids)
		if len(left) == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%d accepted orders did not reach every service, among them %s", len(left), strings.Join(left[:min(len(left), 5)], ", "))
		}
	}
}

// verify checks the logs of a shop that has ended, given the ID of each order.
func (l *shopLogs) verify(t *testing.T, ids map[string]string) {
	t.Helper()
	l.await(t, ids, 0)
	l.verifyIDs(t, ids)
}

// verifyIDs is verify for orders that may have stopped on the way.
func (l *shopLogs) verifyIDs(t *testing.T, ids map[string]string) {
	t.Helper()
	if len(l.orders) != len(ids) {
		t.Errorf("the logs have %d orders, want %d", len(l.orders), len(ids))
	}
	for number, id := range ids {
		if logged := l.orders[number].id; logged != id {
			t.Fatalf("order %s was answered with the ID %q, but logged with %q", number, id, logged)
		}
	}
	for name, hop := range l.hops {
		cause := l.hops[hop.cause]
		if hop.service == 0 && hop.cause == "" {
			continue
		}
		if cause.order != hop.order || cause.service != hop.service-1 {
			t.Fatalf("hop %s of %s has the cause %q, which is not its caller's hop", name, hop.order.id, hop.cause)
		}
	}
}
