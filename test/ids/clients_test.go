package ids

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"log"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/redis/go-redis/v9"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/corrid/corrid/idgen/sqlstore"
	"github.com/corrid/corrid/test/servers"
)

// A cleaner is a test, or a child process that has nothing to clean up.
type cleaner interface{ Cleanup(func()) }

// cleanups is a cleaner for clients that may have to close before their test ends.
type cleanups []func()

func (c *cleanups) Cleanup(f func()) { *c = append(*c, f) }

func (c *cleanups) run() {
	for _, f := range *c {
		f()
	}
}

// The clients have their default settings, as most users' have. With those,
// neither go-redis nor go-zookeeper heeds a context.

func dialRedis(c cleaner, s *servers.Server) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: s.Addr})
	c.Cleanup(func() { client.Close() })
	return client
}

func dialPool(c cleaner, s *servers.Server) *sql.DB {
	driver := "mysql"
	if isPostgreSQL(s) {
		driver = "pgx"
	}
	pool := must(sql.Open(driver, s.DSN))
	pool.SetMaxOpenConns(8)
	pool.SetMaxIdleConns(8)
	c.Cleanup(func() { pool.Close() })
	return pool
}

func isPostgreSQL(s *servers.Server) bool { return strings.HasPrefix(s.DSN, "postgres:") }

func dialDB(c cleaner, s *servers.Server) *sqlstore.DB {
	if isPostgreSQL(s) {
		return sqlstore.PostgreSQL(dialPool(c, s))
	}
	return sqlstore.MySQL(dialPool(c, s))
}

// A brief session is for a test that waits for one to end. On a busy machine it
// can also end by itself.
const briefSession, longSession = 2 * time.Second, time.Minute

var quietly = zk.WithLogger(log.New(io.Discard, "", 0))

func dialZooKeeper(c cleaner, s *servers.Server) *zk.Conn { return dialSession(c, s, longSession) }

func dialSession(c cleaner, s *servers.Server, timeout time.Duration) *zk.Conn {
	conn, _, err := zk.Connect([]string{s.Addr}, timeout, quietly)
	check(err)
	c.Cleanup(conn.Close)
	return conn
}

func dialEtcd(c cleaner, s *servers.Server) *clientv3.Client {
	client := must(clientv3.New(clientv3.Config{Endpoints: s.Addrs(), Logger: zap.NewNop()}))
	c.Cleanup(func() { client.Close() })
	return client
}

// createNodes creates each path that is followed by its data.
func createNodes(t *testing.T, conn *zk.Conn, pathsAndData ...string) {
	t.Helper()
	eventually(t, func() error { _, _, err := conn.Exists("/"); return err })
	for i := 0; i < len(pathsAndData); i += 2 {
		must(conn.Create(pathsAndData[i], []byte(pathsAndData[i+1]), 0, zk.WorldACL(zk.PermAll)))
	}
}

// check and must are for steps that only set a test up.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// eventually tries f until it succeeds.
func eventually(t *testing.T, f func() error) {
	t.Helper()
	deadline := time.Now().Add(40 * time.Second)
	for err := f(); err != nil; err = f() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting: %v", err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// wantError checks that err holds each of the given texts.
func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Fatalf("got the error %v, want one with %q", err, text)
		}
	}
}

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

// noGoroutines fails while any goroutine is in the library's code. It is of use
// only in a test that does not run in parallel.
func noGoroutines() error {
	stacks := make([]byte, 1<<22)
	for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
		if strings.Contains(stack, "corrid/idgen") || strings.Contains(stack, "corrid/internal/wait") {
			return fmt.Errorf("a goroutine is left:\n%s", stack)
		}
	}
	return nil
}
