package ids

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/corrid/corrid/idgen/sequence"
	"github.com/corrid/corrid/idgen/snowflake"
	"github.com/corrid/corrid/test/servers"
)

// These cases of TestSQL cover settings and tools that production databases have.

// strictSessions returns s as it is reached with each strict isolation level.
func strictSessions(t *testing.T, s *servers.Server) map[string]*servers.Server {
	if isPostgreSQL(s) {
		return map[string]*servers.Server{
			"repeatable read": {DSN: s.DSN + "&default_transaction_isolation=repeatable%20read"},
			"serializable":    {DSN: s.DSN + "&default_transaction_isolation=serializable"},
		}
	}
	setting := "transaction_isolation"
	if strings.Contains(queryText(t, dialPool(t, s), "SELECT VERSION()"), "MariaDB") {
		setting = "tx_isolation"
	}
	return map[string]*servers.Server{
		"repeatable read": s,
		"serializable":    {DSN: s.DSN + "?autocommit=0&" + setting + "=" + url.QueryEscape("'SERIALIZABLE'")},
	}
}

// contend has several callers use each store at once. None may fail or repeat a number.
func contend(t *testing.T, stores ...sequence.Store) {
	t.Helper()
	for _, store := range stores {
		var (
			callers sync.WaitGroup
			seen    sync.Map
		)
		for range 8 {
			callers.Go(func() {
				for range 25 {
					got, err := store.Claim(within(t, time.Minute), 1)
					if _, repeated := seen.LoadOrStore(got.First, true); err != nil || repeated {
						t.Errorf("Claim() = %+v, %v", got, err)
						return
					}
				}
			})
		}
		callers.Wait()
	}
}

func sqlContention(t *testing.T, s *servers.Server) {
	check(dialDB(t, s).CreateTables(t.Context()))
	check(dialAutoIncrement(t, "tickets", s).CreateTables(t.Context()))
	for level, session := range strictSessions(t, s) {
		t.Run(level, func(t *testing.T) {
			db := dialDB(t, session)
			var racing sync.WaitGroup
			for range 8 {
				racing.Go(func() {
					if err := db.CreateSegment(t.Context(), level, 1, 10); err != nil {
						t.Error(err)
					}
				})
			}
			racing.Wait()
			contend(t, db.Segment(level), dialAutoIncrement(t, "tickets", session))
		})
	}
}

// sqlDeadlock has a trigger fail a claim as a deadlock does, for as long as a row
// of another table says so.
func sqlDeadlock(t *testing.T, s *servers.Server) {
	orders, pool := createOrders(t, s), dialPool(t, s)
	statements := []string{`CREATE TRIGGER deadlock BEFORE UPDATE ON leaf_alloc FOR EACH ROW
		IF EXISTS (SELECT 1 FROM corrid_worker) THEN SIGNAL SQLSTATE '40001' SET MYSQL_ERRNO = 1213, MESSAGE_TEXT = 'deadlock'; END IF`}
	if isPostgreSQL(s) {
		statements = []string{
			`CREATE OR REPLACE FUNCTION deadlock() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
				IF EXISTS (SELECT 1 FROM corrid_worker) THEN RAISE deadlock_detected; END IF; RETURN NEW; END $$`,
			`CREATE TRIGGER deadlock BEFORE UPDATE ON leaf_alloc FOR EACH ROW EXECUTE FUNCTION deadlock()`,
		}
	}
	for _, statement := range append(statements, "INSERT INTO corrid_worker (host, pid) VALUES ('', 0)") {
		must(pool.Exec(statement))
	}
	// The deadline can fall in a statement, too.
	eventually(t, func() error {
		_, err := orders.Claim(within(t, 300*time.Millisecond), 1)
		if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "deadlock") {
			return fmt.Errorf("Claim failed with %v", err) //nolint:errorlint // err may be nil
		}
		return nil
	})
	ended := make(chan sql.Result, 1)
	time.AfterFunc(100*time.Millisecond, func() { ended <- must(pool.Exec("DELETE FROM corrid_worker")) })
	defer func() { <-ended }()
	if isPostgreSQL(s) {
		wantClaim(t, orders, 1, sequence.Range{First: 1, Count: 100})
		return
	}
	_, err := orders.Claim(t.Context(), 1)
	wantError(t, err, "has an UPDATE trigger")
	must(pool.Exec("DROP TRIGGER deadlock"))
	wantClaim(t, orders, 1, sequence.Range{First: 101, Count: 100})
}

// sqlUnsafeSettings turns on each setting under which a crash can undo a commit.
func sqlUnsafeSettings(t *testing.T, s *servers.Server) {
	ctx, pool, db := t.Context(), dialPool(t, s), dialDB(t, s)
	orders := createOrders(t, s)
	check(dialAutoIncrement(t, "tickets", s).CreateTables(ctx))
	set := func(setting string) {
		if isPostgreSQL(s) {
			must(pool.Exec("ALTER SYSTEM SET " + setting))
			s.Restart()
		} else {
			must(pool.Exec("SET GLOBAL " + setting))
		}
	}
	safeFor := map[string]string{"innodb_flush_log_at_trx_commit=2": "innodb_flush_log_at_trx_commit=1"}
	switch {
	case isPostgreSQL(s):
		safeFor = map[string]string{"fsync=off": "fsync=on"}
	case queryText(t, pool, "SELECT @@log_bin") == "1":
		safeFor["sync_binlog=0"], safeFor["sync_binlog=100"] = "sync_binlog=1", "sync_binlog=1"
	case queryText(t, pool, "SELECT @@sync_binlog") != "0":
		t.Error("no server shows that sync_binlog is ignored without a binary log")
	}
	for unsafe, safe := range safeFor {
		set(unsafe)
		eventually(t, func() error { _, err := db.WithTrustedCommits().Segment("orders").Claim(ctx, 1); return err })
		_, segmentErr := db.Segment("orders").Claim(ctx, 1)
		_, workerErr := db.Workers().Claim(ctx, snowflake.Request{Workers: 1024, Now: time.Now})
		_, ticketErr := dialAutoIncrement(t, "tickets", s).Claim(ctx, 1)
		for _, err := range []error{workerErr, ticketErr, segmentErr} {
			wantError(t, err, "the server has "+unsafe)
			wantError(t, err, "set "+safe)
		}
		set(safe)
		eventually(t, func() error { _, err := orders.Claim(ctx, 1); return err })
	}
}

func sqlSimilarTags(t *testing.T, s *servers.Server) {
	ctx, db := t.Context(), dialDB(t, s)
	orders := createOrders(t, s)
	for _, tag := range []string{"Orders", "órders"} {
		check(db.CreateSegment(ctx, tag, 1_000_000, 10))
		wantClaim(t, db.Segment(tag), 1, sequence.Range{First: 1_000_000, Count: 10})
	}
	if isPostgreSQL(s) {
		return
	}
	refused := func(tag string) {
		t.Helper()
		wantError(t, db.CreateSegment(ctx, tag, 1_000_000, 10), `takes this tag for "orders"`)
		_, err := db.Segment(tag).Claim(ctx, 1)
		wantError(t, err, `takes this tag for "orders"`)
	}
	refused("orders ")

	// The first release and Leaf make the table with the default collation.
	pool := dialPool(t, s)
	must(pool.Exec("DROP TABLE leaf_alloc"))
	must(pool.Exec("CREATE TABLE leaf_alloc (biz_tag VARCHAR(128) PRIMARY KEY, max_id BIGINT, step INT) DEFAULT CHARSET=utf8mb4"))
	createOrders(t, s)
	refused("Orders")
	refused("órders")
	wantClaim(t, orders, 1, sequence.Range{First: 1, Count: 100})
	must(pool.Exec("ALTER TABLE leaf_alloc MODIFY biz_tag VARCHAR(128) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL"))
	check(db.CreateSegment(ctx, "Orders", 1_000_000, 10))
}

// postgresSwitchover moves to a database that was filled by logical replication.
func postgresSwitchover(t *testing.T, s *servers.Server) {
	ctx := t.Context()
	var pair [2]*servers.Server
	for i, name := range []string{"blue", "green"} {
		must(dialPool(t, s).Exec("CREATE DATABASE " + name))
		pair[i] = &servers.Server{DSN: strings.Replace(s.DSN, "/postgres?", "/"+name+"?", 1)}
		check(dialDB(t, pair[i]).CreateTables(ctx))
		check(dialAutoIncrement(t, "order", pair[i]).CreateTables(ctx))
	}
	blue, green := pair[0], pair[1]
	tickets := dialAutoIncrement(t, "order", blue)
	for range 300 {
		must(tickets.Claim(ctx, 1))
	}
	request := snowflake.Request{Workers: 1024, Now: time.Now}
	for range 3 {
		must(dialDB(t, blue).Workers().Claim(ctx, request))
	}
	orders := createOrders(t, blue)
	must(orders.Claim(ctx, 1))
	old, pool := dialPool(t, blue), dialPool(t, green)
	must(old.Exec("DELETE FROM corrid_worker WHERE id = 1"))
	must(old.Exec("CREATE PUBLICATION everything FOR ALL TABLES"))
	must(old.Exec("SELECT pg_create_logical_replication_slot('everything', 'pgoutput')"))
	must(pool.Exec("CREATE SUBSCRIPTION everything CONNECTION '" + blue.DSN + "' PUBLICATION everything WITH (create_slot = false)"))
	eventually(t, func() error {
		if left := queryText(t, pool, "SELECT count(*) FROM pg_subscription_rel WHERE srsubstate NOT IN ('s', 'r')"); left != "0" {
			return errors.New(left + " tables are not copied yet")
		}
		return nil
	})
	must(pool.Exec("ALTER SUBSCRIPTION everything DISABLE"))

	// refusedUntilMended runs the statement that the last refusal gives.
	var statement string
	refusedUntilMended := func(times int, claim func() (int64, error), want int64) {
		t.Helper()
		var (
			got int64
			err error
		)
		for range times {
			if got, err = claim(); !errors.Is(err, sequence.ErrBackwards) {
				t.Fatalf("it gave %d, %v", got, err)
			}
		}
		_, statement, _ = strings.Cut(err.Error(), "run: ")
		must(pool.Exec(statement))
		if got, err := claim(); got != want {
			t.Errorf("after %s, it gave %d, %v; want %d", statement, got, err, want)
		}
	}
	// The rows below 251 have been pruned, and the others are in the way.
	tickets = dialAutoIncrement(t, "order", green)
	refusedUntilMended(260, func() (int64, error) { got, err := tickets.Claim(ctx, 1); return got.First, err }, 301)

	// Run again while a claim is under way, it must not move the sequence back.
	claim := must(pool.BeginTx(ctx, nil))
	must(claim.Exec(`INSERT INTO "order" DEFAULT VALUES`))
	time.AfterFunc(200*time.Millisecond, func() { _ = claim.Commit() })
	must(pool.Exec(statement))
	wantClaim(t, tickets, 1, sequence.Range{First: 303, Count: 1})

	workers := dialDB(t, green).Workers()
	refusedUntilMended(2, func() (int64, error) { got, err := workers.Claim(ctx, request); return got.Worker, err }, 4)
	wantClaim(t, dialDB(t, green).Segment("orders"), 1, sequence.Range{First: 101, Count: 100})
}

func postgresThroughPgBouncer(t *testing.T, s *servers.Server) {
	ctx, bouncer := t.Context(), servers.PgBouncer(t, s)
	must(dialPool(t, bouncer).Exec("DROP TABLE IF EXISTS leaf_alloc, corrid_worker, tickets"))
	simple := &servers.Server{DSN: strings.Replace(bouncer.DSN, "mode=exec", "mode=simple_protocol", 1)}
	for i, session := range []*servers.Server{bouncer, simple} {
		tickets := dialAutoIncrement(t, "tickets", session)
		check(tickets.CreateTables(ctx))
		contend(t, createOrders(t, session), tickets)
		g := must(snowflake.New(ctx, layout(8), dialDB(t, session).Workers()))
		if got := nextParts(t, 8, g).Worker; got != int64(i+1) {
			t.Errorf("start %d has worker number %d", i+1, got)
		}
		check(g.Close())
	}

	f := newFleet(t)
	j := job{Store: "postgresql segment", Scheme: "counter", Servers: []*servers.Server{bouncer}, Name: "orders"}
	children := []*child{f.start(j), f.start(j)}
	f.mint(children...)
	bouncer.Restart()
	f.mint(children...)
}
