package sqlcomment

import (
	"context"
	"database/sql/driver"
	"slices"

	"github.com/corrid/corrid/correlation"
)

// conn adds the comment. It needs no lock, since database/sql calls one method
// of a connection or its statements at a time.
type conn struct {
	contextConn
	execer  driver.ExecerContext  // nil if the driver must prepare first
	queryer driver.QueryerContext // likewise

	// skipped holds the calls that ended in driver.ErrSkip. database/sql goes on
	// to prepare each, run it once and close it. There can be several, because
	// goroutines can share a transaction.
	skipped []call
}

// A contextConn is a connection of a driver that takes contexts, as they have since Go 1.8.
type contextConn interface {
	driver.Conn
	driver.ConnPrepareContext
	driver.ConnBeginTx
}

type call struct{ id, query string }

var _ interface {
	driver.ExecerContext
	driver.QueryerContext
	driver.ConnPrepareContext
	driver.ConnBeginTx
	driver.NamedValueChecker
	driver.Pinger
} = (*conn)(nil)

// wrapConn returns a connection that is a SessionResetter or a Validator only if
// next is. database/sql keeps a connection after a cancelled transaction only if
// it is both. The other optional interfaces have a neutral answer.
func wrapConn(next contextConn) driver.Conn {
	c := &conn{contextConn: next}
	c.execer, _ = next.(driver.ExecerContext)
	c.queryer, _ = next.(driver.QueryerContext)
	resetter, resets := next.(driver.SessionResetter)
	validator, validates := next.(driver.Validator)
	switch {
	case resets && validates:
		return &struct {
			*conn
			driver.SessionResetter
			driver.Validator
		}{c, resetter, validator}
	case resets:
		return &struct {
			*conn
			driver.SessionResetter
		}{c, resetter}
	case validates:
		return &struct {
			*conn
			driver.Validator
		}{c, validator}
	}
	return c
}

func (c *conn) unwrap() driver.Conn { return c.contextConn }

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (result driver.Result, err error) {
	id := correlation.FromContext(ctx)
	err = driver.ErrSkip
	if c.execer != nil {
		result, err = c.execer.ExecContext(ctx, add(id, query), args)
	}
	c.noteSkip(call{id, query}, err)
	return result, err
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (rows driver.Rows, err error) {
	id := correlation.FromContext(ctx)
	err = driver.ErrSkip
	if c.queryer != nil {
		rows, err = c.queryer.QueryContext(ctx, add(id, query), args)
	}
	c.noteSkip(call{id, query}, err)
	return rows, err
}

func (c *conn) noteSkip(skipped call, err error) {
	if err == driver.ErrSkip && skipped.id != "" { //nolint:errorlint // database/sql ignores a wrapped ErrSkip
		c.skipped = append(c.skipped, skipped)
	}
}

func (c *conn) Prepare(query string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), query)
}

// PrepareContext adds the comment only to a statement that will run once.
func (c *conn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	prepared := call{correlation.FromContext(ctx), query}
	if i := slices.Index(c.skipped, prepared); i >= 0 {
		c.skipped = slices.Delete(c.skipped, i, i+1)
	} else {
		prepared.id = ""
	}
	next, err := c.contextConn.PrepareContext(ctx, add(prepared.id, query))
	if err != nil {
		return nil, err
	}
	return wrapStmt(next, c.contextConn, prepared), nil
}

func (c *conn) Ping(ctx context.Context) error {
	if pinger, ok := c.contextConn.(driver.Pinger); ok {
		return pinger.Ping(ctx)
	}
	return nil
}

// CheckNamedValue sees only the arguments of ExecContext and QueryContext, since
// a stmt has its own.
func (c *conn) CheckNamedValue(value *driver.NamedValue) error {
	if c.execer == nil && c.queryer == nil {
		return nil // the call will be skipped, and the statement may accept more types
	}
	if checker, ok := c.contextConn.(driver.NamedValueChecker); ok {
		return checker.CheckNamedValue(value)
	}
	return driver.ErrSkip
}
