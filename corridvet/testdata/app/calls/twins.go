package calls

import (
	"context"
	"database/sql"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"

	"example.com/app/calls/db"
)

type store struct{ *sql.DB }

type querier interface {
	Exec(string, ...any) (sql.Result, error)
	ExecContext(context.Context, string, ...any) (sql.Result, error)
}

// counted has its own Exec, which the inherited ExecContext would skip.
type counted struct{ *sql.DB }

func (c counted) Exec(query string, args ...any) (sql.Result, error) {
	return c.DB.Exec(query, args...)
}

func build() (string, any) { return "", nil }

func SQL(ctx context.Context, db *sql.DB, s store, q querier, c counted, args []any) {
	db.Query("q", args...)     // want `Query is called without the ID: use QueryContext\(correlation.Detach\(ctx\), \.\.\.\)`
	s.QueryRow("q").Scan()     // want `QueryRow is called`
	db.Ping()                  // want `Ping is called`
	q.Exec("q")                // want `Exec is called`
	db.Exec(build())           // want `Exec is called`
	tx, _ := db.Begin()        // want `use BeginTx`
	stmt, _ := tx.Prepare("q") // want `Prepare is called`
	tx.Stmt(stmt).Exec()       // want `Exec is called`

	c.Exec("q")
	db.QueryContext(ctx, "q")
	exec.Command("true").Run()
	new(net.Dialer).Dial("tcp", "")
	httptest.NewRequest("GET", "/", nil)
}

func send(context.Context, *http.Request) {}

func Requests(ctx context.Context) {
	lost, _ := http.NewRequest("GET", "/", nil) // want `use NewRequestWithContext`
	http.DefaultClient.Do(lost)
	discarded, _ := http.NewRequest("GET", "/", nil) // want `NewRequest is called`
	discarded.WithContext(ctx)

	later, err := http.NewRequest("GET", "/", nil)
	if err != nil {
		return
	}
	later = later.WithContext(ctx)
	inline, _ := http.NewRequest("GET", "/", nil)
	http.DefaultClient.Do(inline.Clone(ctx))
	passed, _ := http.NewRequest("GET", "/", nil)
	send(ctx, passed)
	replaced, _ := http.NewRequestWithContext(context.TODO(), "GET", "/", nil)
	http.DefaultClient.Do(replaced.WithContext(ctx))
}

func OwnTwin(ctx context.Context, conn db.Conn) {
	conn.Get("k") // want `use GetContext`
}
