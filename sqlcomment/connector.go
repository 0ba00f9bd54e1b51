package sqlcomment

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"io"
)

// Open is [sql.Open] with the driver's connector wrapped by [NewConnector].
func Open(driverName, dataSourceName string) (*sql.DB, error) {
	// Opening a database is the only way to look up a registered driver.
	plain, err := sql.Open(driverName, dataSourceName)
	if err != nil {
		return nil, err
	}
	d := plain.Driver()
	if err := plain.Close(); err != nil {
		return nil, err
	}
	var next driver.Connector = dsnConnector{d, dataSourceName}
	if opener, ok := d.(driver.DriverContext); ok {
		if next, err = opener.OpenConnector(dataSourceName); err != nil {
			return nil, err
		}
	}
	return sql.OpenDB(NewConnector(next)), nil
}

// NewConnector returns a connector, for [sql.OpenDB], that calls [Add] on each
// query given to ExecContext, QueryContext or QueryRowContext. A statement made
// by Prepare or PrepareContext gets no comment, because other requests reuse it.
//
// Arguments, rows, transactions, errors and [sql.DB.Driver] are those of next.
// In [sql.Conn.Raw], call [Unwrap] to get the driver's connection.
//
// A connection that lacks [driver.ConnPrepareContext] or [driver.ConnBeginTx] is
// not wrapped. With such a driver, call [Add] yourself.
func NewConnector(next driver.Connector) driver.Connector {
	return connector{next}
}

// Unwrap returns the driver's own connection, given the argument that
// [sql.Conn.Raw] passes to its function. It returns a connection that this
// package did not wrap as it is.
func Unwrap(driverConn any) any {
	if wrapped, ok := driverConn.(interface{ unwrap() driver.Conn }); ok {
		return Unwrap(wrapped.unwrap())
	}
	return driverConn
}

type connector struct{ driver.Connector }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	next, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if next, ok := next.(contextConn); ok {
		return wrapConn(next), nil
	}
	return next, nil
}

func (c connector) Close() error {
	if closer, ok := c.Connector.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// dsnConnector is the connector of a driver that has none.
type dsnConnector struct {
	driver driver.Driver
	dsn    string
}

func (c dsnConnector) Connect(context.Context) (driver.Conn, error) { return c.driver.Open(c.dsn) }
func (c dsnConnector) Driver() driver.Driver                        { return c.driver }
