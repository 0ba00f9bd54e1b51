package databases_test

import (
	"database/sql"
	"testing"

	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/sqlcomment"
	"github.com/corrid/corrid/test/servers"
)

// awkwardID has all the punctuation that an ID may have, some of it spelled as
// the placeholders and comments of common drivers.
const (
	awkwardID      = "a/:name@p1--{b:c}+d=e|f~_.g"
	awkwardComment = "/*correlation_id='a%2F%3Aname%40p1--%7Bb%3Ac%7D%2Bd%3De%7Cf~_.g'*/"
)

// Starting a server is the slow part, so each is shared by its subtests.

func TestPostgreSQL(t *testing.T) {
	t.Parallel()
	server := servers.PostgreSQL(t)
	run(t, openPlain(t, "pgx", server.DSN),
		"ALTER SYSTEM SET log_min_duration_statement = '200ms'",
		"ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements")
	server.Restart()
	t.Run("logs", func(t *testing.T) { testPostgreSQLLog(t, server) })
	t.Run("drivers", func(t *testing.T) { testPostgreSQLDrivers(t, server.DSN) })
	t.Run("not SQL", func(t *testing.T) { testTextThatIsNotSQL(t, server.DSN) })
	t.Run("pgx cache", func(t *testing.T) { testPgxCache(t, server.DSN) })
	t.Run("pg_stat_statements", func(t *testing.T) { testStatementStatistics(t, server.DSN) })
	t.Run("pgx recipe", func(t *testing.T) { testPgxRecipe(t, server.DSN) })
	t.Run("GORM recipe", func(t *testing.T) { testGORMRecipe(t, server.DSN) })
}

func TestMariaDB(t *testing.T) {
	t.Parallel()
	server := servers.MariaDB(t)
	t.Run("logs", func(t *testing.T) { testMariaDBLogs(t, server) })
	t.Run("drivers", func(t *testing.T) { testMariaDBDrivers(t, server.DSN) })
	t.Run("caches", func(t *testing.T) { testMariaDBCaches(t, server.DSN) })
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var withID = correlationtest.Context

type opener func(t *testing.T, driver, dsn string) *sql.DB

// open and openPlain return a pool of one connection, so that a test can ask
// about its session.
var open, openPlain = openerOf(sqlcomment.Open), openerOf(sql.Open)

func openerOf(openDB func(driver, dsn string) (*sql.DB, error)) opener {
	return func(t *testing.T, driver, dsn string) *sql.DB {
		t.Helper()
		db, err := openDB(driver, dsn)
		check(t, err)
		db.SetMaxOpenConns(1)
		t.Cleanup(func() { db.Close() })
		return db
	}
}

// run executes statements with no ID.
func run(t *testing.T, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := db.ExecContext(t.Context(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

func scan[T any](t *testing.T, row *sql.Row) (value T) {
	t.Helper()
	check(t, row.Scan(&value))
	return value
}
