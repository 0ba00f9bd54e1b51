package e2e_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/internal/testenv"
	"github.com/corrid/corrid/test/servers"
)

func TestShop(t *testing.T) {
	testenv.NotQuick(t)
	shop := servers.Build(t, "examples/shop")
	t.Run("demo", func(t *testing.T) { shopCheckDemo(t, shop) })
	t.Run("killed", func(t *testing.T) { shopCheckKilled(t, shop) })
	t.Run("serve", func(t *testing.T) { shopCheckServe(t, shop) })
	t.Run("Kafka", func(t *testing.T) { shopCheckDemo(t, shop, "-kafka", servers.Kafka(t).Addr) })
	t.Run("RabbitMQ", func(t *testing.T) {
		rabbit := servers.RabbitMQ(t)
		t.Run("demo", func(t *testing.T) { shopCheckDemo(t, shop, "-amqp", rabbit.URL) })
		t.Run("bad URL", func(t *testing.T) { shopCheckBadURLs(t, shop, rabbit.Addr) })

		// Ctrl-C ends the shop even while a notice waits for the broker.
		s := shopServe(t, shop, 2*time.Minute, "-amqp", rabbit.URL)
		rabbit.Kill()
		if _, err := s.place(t.Context(), "B-1", "", ""); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(time.Minute); s.logs.messages["notice delayed"] == 0 && time.Now().Before(deadline); s.logs.read(t) {
			time.Sleep(20 * time.Millisecond)
		}
		s.interrupt(t)
		if s.logs.read(t); s.logs.messages["notice not sent"] != 1 {
			t.Errorf("billing did not log the notice that it gave up: %v", s.logs.messages)
		}
		shopCheckRefusal(t, shop, "amqp://guest:hunter2@"+rabbit.Addr, "RabbitMQ at "+rabbit.Addr)
	})
}

var shopDemoOutput = regexp.MustCompile(`(?s)^Placed 36 orders at once. Two failed.\nOrder (\S+) [^\n]*: (\S+)\nOrder (\S+) [^\n]*: (\S+)\n` +
	`.*\n  (go run ./cmd/corrid grep [^\n]+)\n$`)

func shopCheckDemo(t *testing.T, argv ...string) {
	// The printed command has to quote this.
	tmp := filepath.Join(t.TempDir(), "it's $here")
	if err := os.Mkdir(tmp, 0o700); err != nil {
		t.Fatal(err)
	}
	out := exampleOutput(t, "", append([]string{"env", "TMPDIR=" + tmp}, argv...)...)
	found := shopDemoOutput.FindStringSubmatch(out)
	dirs, _ := filepath.Glob(filepath.Join(tmp, "*")) // the logs, the page, and what the customers saw
	if found == nil || len(dirs) != 3 {
		t.Fatalf("the shop left %q and printed:\n%s", dirs, out)
	}
	declined, panicked, command := found[1], found[3], found[5]

	shopCheckVerdicts(t, dirs[0], dirs[2])

	logs := shopNewLogs(dirs[0])
	logs.read(t)
	ids := map[string]string{}
	for number, order := range logs.orders {
		ids[number] = order.id
	}
	ids[declined], ids[panicked] = found[2], found[4]
	logs.verifyIDs(t, ids)
	if stopped := logs.unfinished(ids); len(ids) != 35 || !slices.Equal(stopped, []string{panicked}) {
		t.Errorf("of %d orders, %q did not reach every service; want only %s of the 35 that were not refused", len(ids), stopped, panicked)
	}
	if m := logs.messages; m["payment declined"] != 1 || m["request panicked"] != 1 || m["customer notified"] < 34 {
		t.Errorf("logged %v; want one declined payment, one panic and 34 notices", m)
	}
	if i := slices.Index(logs.precise[:], false); i >= 0 {
		t.Errorf("%s logs no time finer than a millisecond", shopServices[i])
	}

	tree := exampleOutput(t, "../..", "sh", "-c", command+" --tree")
	if !strings.Contains(out, tree) || !strings.Contains(tree, "─ notify") {
		t.Errorf("with --tree it printed\n%s\nwhich the shop did not, or which lacks a hop:\n%s", tree, out)
	}
	timeline := exampleOutput(t, "../..", "sh", "-c", command)
	rest := timeline
	for _, step := range []string{"order received", "checkout started", "in stock", "stock reserved", "charging card", "payment declined"} {
		var ok bool
		if _, rest, ok = strings.Cut(rest, step); !ok {
			t.Fatalf("%q is missing or out of order:\n%s", step, timeline)
		}
	}
	_, listed, _ := strings.Cut(out, "list --failed")
	if listed, _, _ = strings.Cut(listed, "list --by service"); !strings.Contains(listed, ids[declined]) || !strings.Contains(listed, ids[panicked]) {
		t.Errorf("the list lacks a failed order:\n%s", listed)
	}
	if page, err := os.ReadFile(dirs[1]); !strings.Contains(string(page), "payment declined") {
		t.Errorf("the page lacks the error: %v", err)
	}
	_, stories, _ := strings.Cut(out, "The order that panicked")
	for _, detail := range []string{"main.discount", "DEBUG applying coupon", "DEBUG the bank answered"} {
		if !strings.Contains(stories, detail) {
			t.Errorf("%q is missing:\n%s", detail, stories)
		}
	}
	for number, id := range ids {
		if number != declined && number != panicked && (strings.Contains(stories, id) || strings.Contains(stories, "order="+number)) {
			t.Errorf("the stories mention %s:\n%s", number, out)
		}
	}
}

func shopCheckServe(t *testing.T, shop string) {
	s := shopServe(t, shop, 2*time.Minute)
	printed := regexp.MustCompile(`^curl -i (\S+) -d '(.+)'$`).FindStringSubmatch(s.curl)
	if printed == nil || printed[1] != s.url+"/orders" {
		t.Fatalf("the shop at %s printed %s", s.url, s.curl)
	}
	minted, err := s.post(t.Context(), printed[2], "", http.StatusAccepted)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := s.place(t.Context(), "A-2", "expired", "ticket/42"); err != nil {
		t.Fatal(err)
	}
	for _, body := range []string{"", "kettle", "{}", `{"order":"A-3","item":"kettle","quantity":-1}`, `{"order":"` + strings.Repeat("A", 5000) + `"}`} {
		if _, err := s.post(t.Context(), body, "", http.StatusBadRequest); err != nil {
			t.Error(err)
		}
	}
	ids := map[string]string{"A-1": minted, "A-2": "ticket/42"}
	s.logs.await(t, ids, time.Minute)
	s.interrupt(t)
	s.logs.verify(t, ids)
	if s.logs.messages["payment declined"] != 1 {
		t.Errorf("want one declined payment: %v", s.logs.messages)
	}
}

func shopCheckBadURLs(t *testing.T, shop, addr string) {
	for _, url := range []string{
		"guest:hunter2@" + addr,
		"http://guest:hunter2@" + addr,
		"amqp://guest:hunter2%zz@" + addr,
		"amqp://guest:hunter2/x@" + addr,
		"amqp://guest:hunter2 x@" + addr,
		"amqp://" + addr + "/hunter2@" + addr, // parses, but not as its writer meant
	} {
		shopCheckRefusal(t, shop, url, "-amqp needs a URL like")
	}
	shopCheckRefusal(t, shop, "amqp://guest:hunter2@"+addr, "username or password not allowed")
}

func shopCheckRefusal(t *testing.T, shop, url, want string) {
	t.Helper()
	tmp := t.TempDir()
	stdout, stderr, err := exampleRun(t, "", "env", "TMPDIR="+tmp, shop, "-amqp", url)
	if err == nil || stdout != "" || !strings.Contains(stderr, want) || strings.Contains(stderr, "hunter2") {
		t.Errorf("-amqp %s: %v, %q, %q; want a failure that says %q and has no password", url, err, stdout, stderr, want)
	}
	if left, _ := os.ReadDir(tmp); len(left) > 0 {
		t.Errorf("-amqp %s left %v behind", url, left)
	}
}
