package servers

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func TestServerKeepsItsPortAndData(t *testing.T) {
	s := DurableRedis(t)
	if err := answers(s.Addr, "SET k v\r\n", "+OK")(t.Context()); err != nil {
		t.Fatal(err)
	}
	get := answers(s.Addr, "GET k\r\n", "$1\r\nv")
	s.Pause()
	if err := get(briefly(t)); !errors.Is(err, net.ErrClosed) && !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("paused: got %v, want no answer", err)
	}
	s.Resume()
	if err := get(t.Context()); err != nil {
		t.Errorf("resumed: %v", err)
	}
	s.Kill()
	if err := get(t.Context()); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("killed: got %v, want a refused connection", err)
	}
	s.Restart()
	if err := get(t.Context()); err != nil {
		t.Errorf("restarted: %v", err)
	}
}

// inChild runs body as the calling test of a second test binary, and returns
// that binary's output.
func inChild(t *testing.T, body func(), env ...string) string {
	t.Helper()
	if os.Getenv("SERVERS_CHILD") != "" {
		body()
		t.FailNow()
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(append(os.Environ(), "SERVERS_CHILD=1"), env...)
	out, _ := cmd.CombinedOutput() // callers judge by the output
	return string(out)
}

func TestNothingOutlivesAKilledTestBinary(t *testing.T) {
	Program(t, "redis-server")
	Program(t, "ps")
	out := inChild(t, func() {
		s := Redis(t)
		s.Pause()
		fmt.Printf("left %d %q\n", s.running[0].pid, s.Dir)
		signal([]int{os.Getpid()}, syscall.SIGKILL)
		select {}
	})
	var pid int
	var dir string
	_, left, _ := strings.Cut(out, "left ")
	if _, err := fmt.Sscanf(left, "%d %q", &pid, &dir); err != nil {
		t.Fatalf("%v in %q", err, out)
	}
	err := poll(func(context.Context) error {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is still there", dir)
		}
		return allGone([]int{pid})
	}, nil)
	if err != nil {
		t.Error(err)
	}
}

func TestFailedStartShowsTheLog(t *testing.T) {
	Program(t, "nginx")
	Program(t, "ps")
	out := inChild(t, func() { Nginx(t, "no_such_thing;") })
	if want := `unknown directive "no_such_thing"`; !strings.Contains(out, want) {
		t.Errorf("no %q in:\n%s", want, out)
	}
}

func TestMissingProgramSkipsExceptInCI(t *testing.T) {
	for ci, verdict := range map[string]string{"": "--- SKIP", "true": "--- FAIL"} {
		out := inChild(t, func() { Program(t, "kcat") }, "CI="+ci, "PATH=", "CORRID_TOOLS=")
		if !strings.Contains(out, verdict) || !strings.Contains(out, "kcat is not installed: install Debian's kcat") {
			t.Errorf("CI=%s: want %s and the package's name in:\n%s", ci, verdict, out)
		}
	}
}

func kafkaClient(t *testing.T, c *Cluster) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(c.Brokers...), kgo.DefaultProduceTopic("orders"), kgo.ConsumeTopics("orders"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func TestKafkaKeepsItsPortAndData(t *testing.T) {
	t.Setenv("KAFKA_BROKERS", "")
	c := Kafka(t, "orders")
	client := kafkaClient(t, c)
	if err := client.ProduceSync(t.Context(), kgo.StringRecord("kept")).FirstErr(); err != nil {
		t.Fatal(err)
	}
	c.Pause()
	if kafkaClient(t, c).Ping(briefly(t)) == nil {
		t.Error("a paused broker answered")
	}
	c.Kill()
	if client.Ping(briefly(t)) == nil {
		t.Error("a killed broker answered")
	}
	c.Restart()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	fetches := kafkaClient(t, c).PollFetches(ctx)
	if records := fetches.Records(); len(records) != 1 || string(records[0].Value) != "kept" {
		t.Errorf("after a restart: %v, %v", records, fetches.Err())
	}
}

func TestKafkaBrokersNamesAClusterToBorrow(t *testing.T) {
	t.Setenv("KAFKA_BROKERS", "")
	t.Setenv("KAFKA_BROKERS", Kafka(t).Addr)
	for range 2 { // the second round finds the first one's topic deleted
		t.Run("round", func(t *testing.T) {
			record := kgo.StringRecord("first")
			err := kafkaClient(t, Kafka(t, "orders")).ProduceSync(t.Context(), record).FirstErr()
			if err != nil || record.Offset != 0 {
				t.Errorf("offset %d, error %v; want an empty topic", record.Offset, err)
			}
		})
	}
}
