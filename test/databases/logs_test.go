package databases_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/test/servers"
)

// loggedIDs are those of three requests. The first is a prefix of the second.
var loggedIDs = []string{"order-1", "order-17", awkwardID}

func testPostgreSQLLog(t *testing.T, server *servers.Server) {
	// With no arguments to describe first, each query is logged once.
	db := open(t, "pgx", server.DSN+"&default_query_exec_mode=exec")
	start := failAndStall(t, db, "SELECT *\nFROM missing\nWHERE id = $1", "SELECT pg_sleep($1); -- a slow one")
	checkSearch(t, start, `relation "missing" does not exist`, "duration: ", filepath.Join(server.Dir, "server.log"))
}

func testMariaDBLogs(t *testing.T, server *servers.Server) {
	run(t, openPlain(t, "mysql", server.DSN),
		"INSTALL SONAME 'sql_errlog'",
		"SET GLOBAL slow_query_log_file = 'slow.log', slow_query_log = ON, long_query_time = 0.2")
	// With these settings the server cuts the text into statements, and logs each apart.
	db := open(t, "mysql", server.DSN+"?multiStatements=true&interpolateParams=true")
	start := failAndStall(t, db, "SELECT *\nFROM missing\nWHERE id = ?; /* no such table */", "SELECT SLEEP(?); -- a slow one")
	data := filepath.Join(server.Dir, "data")
	checkSearch(t, start, "Table 'corrid.missing' doesn't exist", "Query_time: ", filepath.Join(data, "sql_errors.log"), filepath.Join(data, "slow.log"))
}

// failAndStall runs a failing and a slow query in each request.
func failAndStall(t *testing.T, db *sql.DB, failing, sleep string) (start time.Time) {
	start = time.Now()
	for _, id := range loggedIDs {
		if _, err := db.ExecContext(withID(t, id), failing, 1); err == nil {
			t.Fatalf("%q did not fail", failing)
		}
		_, err := db.ExecContext(withID(t, id), sleep, 0.25)
		check(t, err)
	}
	run(t, db, "SELECT 1") // a server may log a query after answering it, but before reading the next
	return start
}

type record struct {
	Time       time.Time
	Level, Raw string
}

func checkSearch(t *testing.T, start time.Time, failure, slowness string, logs ...string) {
	corrid := servers.Build(t, "cmd/corrid")
	for _, id := range loggedIDs {
		var failed, slow int
		for _, r := range grep(t, corrid, id, logs) {
			if strings.Count(r.Raw, "correlation_id") != 1 {
				t.Errorf("%s: a record is not of one query: %+v", id, r)
			}
			if r.Time.Before(start.Add(-time.Second)) || r.Time.After(time.Now()) {
				t.Errorf("%s: a record is not from this run: %+v", id, r)
			}
			switch {
			case strings.Contains(r.Raw, failure) && strings.EqualFold(r.Level, "error"):
				failed++
			case strings.Contains(r.Raw, slowness) && strings.Contains(strings.ToLower(r.Raw), "sleep("):
				slow++
			case !strings.Contains(r.Raw, slowness): // on a busy machine any query is slow
				t.Errorf("%s: a record is of neither query: %+v", id, r)
			}
		}
		if failed != 1 || slow == 0 {
			t.Errorf("%s: found %d failed and %d slow queries, want one of each", id, failed, slow)
		}
	}
}

func grep(t *testing.T, corrid, id string, logs []string) (records []record) {
	t.Helper()
	cmd := exec.Command(corrid, append([]string{"grep", "--json", id}, logs...)...)
	cmd.Env = []string{} // no TZ, like the servers
	out, err := cmd.Output()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		err = fmt.Errorf("corrid grep %s: %w\n%s", id, err, exit.Stderr)
	}
	check(t, err)
	for line := range strings.Lines(string(out)) {
		var r record
		check(t, json.Unmarshal([]byte(line), &r))
		records = append(records, r)
	}
	return records
}
