package servers

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the driver "mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	"golang.org/x/sys/unix"
)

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
			postgres, "-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", "",
			"-c", "dynamic_shared_memory_type=mmap", // files in /dev/shm would outlive SIGKILL
			"-c", "wal_level=logical",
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

// PgBouncer starts a PgBouncer in front of a [PostgreSQL], pooling by transaction.
// Its DSN keeps pgx from preparing statements, which such a pool cannot follow.
func PgBouncer(tb testing.TB, postgres *Server) *Server {
	tb.Helper()
	program := Program(tb, "pgbouncer")
	s := newServer(tb, "pgbouncer")
	s.DSN = strings.Replace(postgres.DSN, postgres.Addr, s.Addr, 1) + "&default_query_exec_mode=exec"
	s.dropRoot()
	config := s.write("pgbouncer.ini", fmt.Sprintf(`[databases]
postgres = host=127.0.0.1 port=%d user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
`, postgres.port, s.port))
	return s.start(daemon{
		argv:  []string{program, config},
		ready: func(ctx context.Context) error { return execSQL(ctx, "pgx", s.DSN, "SELECT 1") },
	})
}

// MariaDB starts a MariaDB. Its DSN names an empty database, for the
// database/sql driver "mysql", which this package registers.
func MariaDB(tb testing.TB) *Server {
	tb.Helper()
	const smallLog = "--innodb-log-file-size=8M"
	return mysqlLike(tb, "mariadb",
		[]string{Program(tb, "mariadb-install-db"), smallLog, "--auth-root-authentication-method=normal", "--skip-test-db"},
		[]string{Program(tb, "mariadbd"), smallLog, "--skip-name-resolve"})
}

// MySQL starts a MySQL, with a DSN like that of [MariaDB].
func MySQL(tb testing.TB) *Server {
	tb.Helper()
	light := []string{
		Program(tb, "mysqld"), "--innodb-redo-log-capacity=8M", "--innodb-buffer-pool-size=32M", "--innodb-doublewrite=OFF",
		"--performance-schema=OFF", "--auto-generate-certs=OFF", "--mysqlx=OFF",
		"--sha256-password-auto-generate-rsa-keys=OFF", "--caching-sha2-password-auto-generate-rsa-keys=OFF",
	}
	return mysqlLike(tb, "mysql", slices.Concat(light, []string{"--initialize-insecure"}), light)
}

// mysqlLike makes a data directory with one command, and serves it with another.
func mysqlLike(tb testing.TB, name string, install, serve []string) *Server {
	tb.Helper()
	s := newServer(tb, name)
	noDatabase := "root@tcp(" + s.Addr + ")/"
	s.DSN = noDatabase + "corrid"
	common := []string{"--no-defaults", "--datadir=" + s.path("data")}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	s.prepare(slices.Concat(install[:1], common, install[1:])...)
	listen := []string{"--bind-address=127.0.0.1", "--port=" + strconv.Itoa(s.port), "--socket=" + s.path("s")}
	return s.start(daemon{
		argv: slices.Concat(serve[:1], common, serve[1:], listen),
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
