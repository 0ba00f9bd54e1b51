package databases_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/corrid/corrid/logctx"
	"github.com/corrid/corrid/sqlcomment"
	"github.com/corrid/corrid/test/databases/store"
)

const secret = "hunter2"

func newLogger() (*slog.Logger, *bytes.Buffer) {
	var logged bytes.Buffer
	return slog.New(logctx.NewHandler(slog.NewJSONHandler(&logged, nil))), &logged
}

// checkLogged looks for a record with the ID, level and text, and empties logged.
func checkLogged(t *testing.T, logged *bytes.Buffer, level, text string) {
	t.Helper()
	defer logged.Reset()
	found := false
	for line := range strings.Lines(logged.String()) {
		var r struct {
			record
			ID string `json:"correlation_id"`
		}
		check(t, json.Unmarshal([]byte(line), &r)) // fails if another key named time follows slog's
		found = found || r.ID == awkwardID && r.Level == level && strings.Contains(line, text)
	}
	if !found || strings.Contains(logged.String(), secret) {
		t.Errorf("want a record at %s with the ID and %q, and no argument; got:\n%s", level, text, logged)
	}
}

func testPgxRecipe(t *testing.T, dsn string) {
	ctx := withID(t, awkwardID)
	logger, logged := newLogger()
	config, err := pgxpool.ParseConfig(dsn + "&default_query_exec_mode=describe_exec")
	check(t, err)
	store.LogQueries(config.ConnConfig, logger)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	check(t, err)
	defer pool.Close()

	if _, err := pool.Exec(ctx, "SELECT * FROM missing WHERE password = $1", secret); err == nil {
		t.Fatal("the query did not fail")
	}
	checkLogged(t, logged, "ERROR", "does not exist")

	var ran string
	check(t, pool.QueryRow(ctx, sqlcomment.Add(ctx, "SELECT current_query()")).Scan(&ran))
	if !strings.HasSuffix(ran, awkwardComment) {
		t.Errorf("the server ran %q", ran)
	}
}

func testGORMRecipe(t *testing.T, dsn string) {
	logger, logged := newLogger()
	db, err := store.OpenGORM(dsn+"&default_query_exec_mode=describe_exec", logger)
	check(t, err)
	pool, err := db.DB()
	check(t, err)
	defer pool.Close()
	db = db.WithContext(withID(t, awkwardID))

	type Account struct {
		ID       int
		Password string
	}
	if db.Where("password = ?", secret).First(&Account{}).Error == nil {
		t.Fatal("the query did not fail")
	}
	checkLogged(t, logged, "ERROR", "does not exist")

	var ran string
	check(t, db.Raw("SELECT current_query() FROM pg_sleep(0.25) WHERE ? <> ''", secret).Scan(&ran).Error)
	checkLogged(t, logged, "WARN", "pg_sleep")
	if !strings.HasSuffix(ran, awkwardComment) {
		t.Errorf("the server ran %q", ran)
	}

	check(t, db.AutoMigrate(&Account{}))
	check(t, db.Create(&Account{Password: secret}).Error)
	check(t, db.First(&Account{}, "password = ?", secret).Error)
}
