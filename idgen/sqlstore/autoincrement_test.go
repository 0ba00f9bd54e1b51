//go:build go1.25

package sqlstore_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/corrid/corrid/idgen/sqlstore"
)

// A stub is a driver, its connection and the database behind it: the second of
// two. The real drivers in the tests with servers all heed their contexts.
type stub struct {
	driver.Conn
	hang  chan struct{} // if not nil, connecting waits for it, whatever the context
	dials atomic.Int64
	key   atomic.Int64
}

func (s *stub) Connect(context.Context) (driver.Conn, error) {
	s.dials.Add(1)
	if s.hang != nil {
		<-s.hang
		return nil, io.ErrUnexpectedEOF
	}
	return s, nil
}

func (*stub) Driver() driver.Driver { return nil }
func (*stub) Close() error          { return nil }

func (s *stub) QueryContext(_ context.Context, query string, _ []driver.NamedValue) (driver.Rows, error) {
	switch {
	case strings.HasPrefix(query, "INSERT"):
		return row{s.key.Add(1), nil, "on"}, nil
	case strings.Contains(query, "max(id)"):
		return row{s.key.Load()}, nil
	}
	return row{int64(2), int64(2)}, nil
}

type row []driver.Value

func (r row) Columns() []string              { return make([]string, len(r)) }
func (row) Close() error                     { return nil }
func (r row) Next(dest []driver.Value) error { copy(dest, r); return nil }

func TestDatabaseThatIgnoresCancellationIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hung := &stub{hang: make(chan struct{})}
		first, second := sql.OpenDB(hung), sql.OpenDB(new(stub))
		defer first.Close()
		defer second.Close()
		tickets, err := sqlstore.NewAutoIncrement("tickets", sqlstore.PostgreSQL(first), sqlstore.PostgreSQL(second))
		if err != nil {
			t.Fatal(err)
		}
		claimFor := func(seconds int) {
			for range seconds {
				if got, err := tickets.Claim(t.Context(), 1); err != nil || got.Lane != 1 {
					t.Errorf("Claim() = %+v, %v", got, err)
				}
				time.Sleep(time.Second)
			}
		}
		claimFor(100)
		if got := hung.dials.Load(); got != 1 {
			t.Errorf("%d attempts are stuck in the hung database", got)
		}
		close(hung.hang)
		claimFor(4)
		if hung.dials.Load() == 1 {
			t.Error("it was not asked again once it had answered")
		}
	})
}
