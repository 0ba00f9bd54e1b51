package servers

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the driver "mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	"golang.org/x/sys/unix"
)

// Redis starts a Redis that saves nothing, so a restart empties it.
func Redis(tb testing.TB) *Server {
	tb.Helper()
	return redis(tb)
}

// DurableRedis starts a Redis that syncs each write to disk before it answers.
func DurableRedis(tb testing.TB) *Server {
	tb.Helper()
	return redis(tb, "--appendonly", "yes", "--appendfsync", "always")
}

func redis(tb testing.TB, args ...string) *Server {
	tb.Helper()
	program := Program(tb, "redis-server")
	s := newServer(tb, "redis")
	s.URL = "redis://" + s.Addr
	return s.start(daemon{
		argv:  append([]string{program, "--bind", "127.0.0.1", "--port", strconv.Itoa(s.port), "--dir", s.Dir, "--save", ""}, args...),
		ready: answers(s.Addr, "PING\r\n", "+PONG"),
	})
}

// PostgreSQL starts a PostgreSQL. Its DSN names an empty database, for the
// database/sql driver "pgx", which this package registers.
func PostgreSQL(tb testing.TB) *Server {
	tb.Helper()
	initdb, postgres := Program(tb, "initdb"), Program(tb, "postgres")
	s := newServer(tb, "postgresql")
	s.DSN = "postgres://postgres@" + s.Addr + "/postgres?sslmode=disable"
	s.dropRoot()
	s.prepare(initdb, "-D", "data", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync")
	return s.start(daemon{
		argv: []string{
			postgres, "-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", "", "-F",
			"-c", "dynamic_shared_memory_type=mmap", // files in /dev/shm would outlive SIGKILL
		},
		ready: func(ctx context.Context) error {
			if err := execSQL(ctx, "pgx", s.DSN, "SELECT 1"); err != nil {
				return err
			}
			return releaseSharedMemory(s.path("data/postmaster.pid"))
		},
	})
}

// releaseSharedMemory has PostgreSQL's System V segment vanish with its last
// process; after SIGKILL it would otherwise stay until the machine restarts.
// The seventh line of the PID file holds its key and ID.
func releaseSharedMemory(pidFile string) error {
	text, err := os.ReadFile(pidFile)
	if err != nil {
		return err
	}
	lines := strings.Split(string(text), "\n")
	var key, id int
	if _, err := fmt.Sscan(lines[min(6, len(lines)-1)], &key, &id); err != nil {
		return fmt.Errorf("%s: %w", pidFile, err)
	}
	_, err = unix.SysvShmCtl(id, unix.IPC_RMID, nil)
	return err
}

// MariaDB starts a MariaDB. Its DSN names an empty database, for the
// database/sql driver "mysql", which this package registers.
func MariaDB(tb testing.TB) *Server {
	tb.Helper()
	install, mariadbd := Program(tb, "mariadb-install-db"), Program(tb, "mariadbd")
	s := newServer(tb, "mariadb")
	noDatabase := "root@tcp(" + s.Addr + ")/"
	s.DSN = noDatabase + "corrid"
	common := []string{"--no-defaults", "--datadir=" + s.path("data"), "--skip-name-resolve", "--innodb-log-file-size=8M"}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	argv := func(program string, args ...string) []string {
		return append(append([]string{program}, common...), args...)
	}
	s.prepare(argv(install, "--auth-root-authentication-method=normal", "--skip-test-db")...)
	return s.start(daemon{
		argv: argv(mariadbd, "--bind-address=127.0.0.1", "--port="+strconv.Itoa(s.port), "--socket="+s.path("s")),
		ready: func(ctx context.Context) error {
			return execSQL(ctx, "mysql", noDatabase, "CREATE DATABASE IF NOT EXISTS corrid")
		},
	})
}

func execSQL(ctx context.Context, driver, dsn, statement string) error {
	db, err := sql.Open(driver, dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, statement)
	return err
}

// ZooKeeper starts a ZooKeeper that grants sessions of 400 ms to a minute.
func ZooKeeper(tb testing.TB) *Server {
	tb.Helper()
	const jar, logger = "/usr/share/java/zookeeper.jar", "/usr/share/java/slf4j-simple.jar"
	if _, err := os.Stat(jar); err != nil {
		missing(tb, jar, "Debian's zookeeper")
	}
	java := Program(tb, "java")
	s := newServer(tb, "zookeeper")
	config := s.write("zoo.cfg", fmt.Sprintf(`tickTime=200
maxSessionTimeout=60000
maxClientCnxns=0
dataDir=%s
clientPortAddress=127.0.0.1
clientPort=%d
admin.enableServer=false
`, s.path("data"), s.port))
	return s.start(daemon{
		argv: append(append([]string{java, "-Xmx128m", "-Dzookeeper.preAllocSize=1024"}, jvmOptions...),
			"-cp", jar+":"+logger, "org.apache.zookeeper.server.ZooKeeperServerMain", config),
		ready: answers(s.Addr, "srvr", "Zookeeper version"),
	})
}
