package sqlcomment_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/corrid/corrid/sqlcomment"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, f *fake) *sql.DB {
	db := sql.OpenDB(sqlcomment.NewConnector(f))
	t.Cleanup(func() { db.Close() })
	return db
}

// exercise uses all of database/sql, and notes each result among f's calls.
func exercise(ctx context.Context, db *sql.DB, f *fake) {
	got := func(values ...any) { _ = f.note("=>", values...) }
	affected := func(result sql.Result, err error) {
		if err != nil {
			got(err)
			return
		}
		got(result.RowsAffected())
	}
	typeName := func(rows *sql.Rows, err error) {
		if err != nil {
			got(err)
			return
		}
		got(must(rows.ColumnTypes())[0].DatabaseTypeName(), rows.Close())
	}
	const query = "SELECT ?"
	stmt := must(db.PrepareContext(ctx, query))
	for _, args := range [][]any{{1}, {sql.Named("n", 1)}, {forConn{}}, {forStmt{}}, {forColumn{}}, {option{}, 1}, {1, 2}} {
		for _, err := range []error{nil, driver.ErrSkip, fmt.Errorf("wrapped: %w", driver.ErrSkip), driver.ErrBadConn, errRefused} {
			f.failNext("Exec", err)
			affected(db.ExecContext(ctx, query, args...))
			f.failNext("Query", err)
			typeName(db.QueryContext(ctx, query, args...))
		}
		affected(stmt.ExecContext(ctx, args...))
		typeName(stmt.QueryContext(ctx, args...))
	}
	got(stmt.Close())
	for _, name := range []string{"Ping", "ResetSession", "IsValid", "Prepare", "Stmt.Exec", "Begin", "Commit"} {
		for _, err := range []error{driver.ErrBadConn, errRefused} {
			f.failNext(name, err)
			got(db.PingContext(ctx))
			if stmt, err := db.PrepareContext(ctx, query); err == nil {
				affected(stmt.ExecContext(ctx, 1))
				got(stmt.Close())
			}
			for _, opts := range []*sql.TxOptions{nil, {ReadOnly: true}, {Isolation: sql.LevelSerializable}} {
				tx, err := db.BeginTx(ctx, opts)
				if got(err); err == nil {
					affected(tx.ExecContext(ctx, query, 1))
					got(tx.Commit())
				}
			}
		}
	}
	conn := must(db.Conn(ctx))
	got(conn.Raw(func(c any) error {
		_, resets := c.(driver.SessionResetter)
		_, validates := c.(driver.Validator)
		return fmt.Errorf("%T %v %v", sqlcomment.Unwrap(c), resets, validates)
	}))
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	affected(conn.ExecContext(cancelled, query, 1))
	rows, err := conn.QueryContext(cancelled, query, 1)
	if err == nil {
		rows.Close() // database/sql is closing them too, so they cannot be read
	}
	got(err)
	got(conn.Close(), db.Driver() == driver.Driver(f), db.Close())
}

func TestTheWrapperChangesOnlyTheText(t *testing.T) {
	const comment = " /*correlation_id='a'*/"
	for name, newFake := range fakes {
		t.Run(name, func(t *testing.T) {
			plain, wrapped := newFake(), newFake()
			exercise(withID(t, "a"), sql.OpenDB(plain), plain)
			exercise(withID(t, "a"), open(t, wrapped), wrapped)
			if !strings.Contains(strings.Join(wrapped.calls, ""), comment) {
				t.Error("no query has the comment")
			}
			if len(wrapped.calls) != len(plain.calls) {
				t.Errorf("%d calls, want %d", len(wrapped.calls), len(plain.calls))
			}
			for i := range min(len(wrapped.calls), len(plain.calls)) {
				if got := strings.Replace(wrapped.calls[i], comment, "", 1); got != plain.calls[i] {
					t.Fatalf("after %q\n got %s\nwant %s", plain.calls[max(0, i-3):i], got, plain.calls[i])
				}
			}
		})
	}
}

func TestADriverWithoutContextsRunsUnwrapped(t *testing.T) {
	f := &fake{newStmt: plainStmt, newConn: func(f *fake) driver.Conn { return struct{ driver.Conn }{basicConn{f}} }}
	must(open(t, f).ExecContext(withID(t, "a"), "SELECT 1"))
	if got, want := f.noted("Stmt.Exec"), []string{"SELECT 1 []"}; !slices.Equal(got, want) {
		t.Errorf("ran %q, want %q", got, want)
	}
}

func TestOnlyAStatementThatRunsOnceHasTheID(t *testing.T) {
	for name, newFake := range fakes {
		t.Run(name, func(t *testing.T) {
			f, ctx := newFake(), withID(t, "a")
			db := open(t, f)
			f.failNext("Exec", driver.ErrSkip)
			must(db.ExecContext(ctx, "SELECT 1"))
			kept := must(db.PrepareContext(ctx, "SELECT 1"))
			must(kept.ExecContext(ctx))
			must(kept.ExecContext(withID(t, "b")))
			want := []string{"SELECT 1 /*correlation_id='a'*/ []", "SELECT 1 []", "SELECT 1 []"}
			if got := f.noted("Stmt.Exec"); !slices.Equal(got, want) {
				t.Errorf("ran %q, want %q", got, want)
			}
		})
	}
}

// Goroutines that share a connection can come between a skipped call and its
// prepare. This makes such calls in the worst order.
func TestInterleavedCallsKeepTheirOwnIDs(t *testing.T) {
	f, a, b := fakes["prepares everything"](), withID(t, "a"), withID(t, "b")
	conn := must(sqlcomment.NewConnector(f).Connect(t.Context()))
	for _, ctx := range []context.Context{a, b} {
		if _, err := conn.(driver.ExecerContext).ExecContext(ctx, "SELECT 1", nil); !errors.Is(err, driver.ErrSkip) {
			t.Fatal(err)
		}
	}
	prepare := func(ctx context.Context) driver.Stmt {
		return must(conn.(driver.ConnPrepareContext).PrepareContext(ctx, "SELECT 1"))
	}
	run := func(ctx context.Context, s driver.Stmt) { must(s.(driver.StmtExecContext).ExecContext(ctx, nil)) }

	run(b, prepare(withID(t, "c")))
	run(b, prepare(b))
	kept := prepare(a) // looks like a's skipped call, but is kept
	run(a, kept)
	run(b, kept)
	run(t.Context(), kept)
	want := []string{"SELECT 1 []", "SELECT 1 /*correlation_id='b'*/ []", "SELECT 1 /*correlation_id='a'*/ []", "SELECT 1 []", "SELECT 1 []"}
	if got := f.noted("Stmt.Exec"); !slices.Equal(got, want) {
		t.Errorf("ran %q, want %q", got, want)
	}
	if err := kept.Close(); err != nil || len(f.noted("Stmt.Close")) != 2 {
		t.Errorf("closed %q (%v), want both forms of the statement", f.noted("Stmt.Close"), err)
	}
}

func TestWrappingTwiceGivesOneComment(t *testing.T) {
	f := fullFake()
	db := sql.OpenDB(sqlcomment.NewConnector(sqlcomment.NewConnector(f)))
	defer db.Close()
	conn := must(db.Conn(t.Context()))
	defer conn.Close()
	f.failNext("Exec", driver.ErrSkip)
	must(conn.ExecContext(withID(t, "a"), "SELECT 1"))
	if got, want := f.noted("Stmt.Exec"), []string{"SELECT 1 /*correlation_id='a'*/ []"}; !slices.Equal(got, want) {
		t.Errorf("ran %q, want %q", got, want)
	}
	_ = conn.Raw(func(c any) error {
		if _, ok := sqlcomment.Unwrap(c).(fullConn); !ok {
			t.Errorf("Unwrap returned a %T", sqlcomment.Unwrap(c))
		}
		return nil
	})
}

// connectorDriver is a driver that checks a DSN when the database is opened.
type connectorDriver struct{ *fake }

func (d connectorDriver) OpenConnector(dsn string) (driver.Connector, error) {
	if dsn == "bad" {
		return nil, errRefused
	}
	return d, nil
}

func (d connectorDriver) Driver() driver.Driver { return d }

func TestOpen(t *testing.T) {
	old, modern := fullFake(), fullFake()
	oldName, modernName := fmt.Sprintf("%p", old), fmt.Sprintf("%p", modern) // a name can be registered only once
	sql.Register(oldName, old)
	sql.Register(modernName, connectorDriver{modern})
	for name, f := range map[string]*fake{oldName: old, modernName: modern} {
		db := must(sqlcomment.Open(name, "dsn"))
		must(db.ExecContext(withID(t, "a"), "SELECT 1"))
		db.Close()
		if got, want := f.noted("Exec"), []string{"SELECT 1 /*correlation_id='a'*/ []"}; !slices.Equal(got, want) {
			t.Errorf("ran %q, want %q", got, want)
		}
	}
	if !slices.Contains(old.calls, "Open dsn") || !slices.Contains(modern.calls, "Connect") {
		t.Errorf("connected with %q and %q", old.calls, modern.calls)
	}
	if _, err := sqlcomment.Open(modernName, "bad"); !errors.Is(err, errRefused) {
		t.Errorf("a bad DSN gives %v", err)
	}
	if _, err := sqlcomment.Open("absent", ""); err == nil || !strings.Contains(err.Error(), `unknown driver "absent"`) {
		t.Errorf("an unknown driver gives %v", err)
	}
}
