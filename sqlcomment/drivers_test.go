package sqlcomment_test

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

// A fake is a connector that notes every call it gets. Its connections and
// statements are built from parts, one for each group of optional interfaces.
type fake struct {
	newConn func(*fake) driver.Conn
	newStmt func(basicStmt) driver.Stmt

	mu       sync.Mutex
	calls    []string
	failures map[string]error // returned once, by the next call with that name
}

var fakes = map[string]func() *fake{
	"only contexts": func() *fake {
		return &fake{newConn: func(f *fake) driver.Conn { return basicConn{f} }, newStmt: plainStmt}
	},
	"every interface": fullFake,
	"prepares everything": func() *fake {
		return &fake{newStmt: func(s basicStmt) driver.Stmt { return convertingStmt{s} }, newConn: func(f *fake) driver.Conn {
			return struct {
				basicConn
				checkerPart
				resetterPart
			}{basicConn{f}, checkerPart{f}, resetterPart{f}}
		}}
	},
	"validates only": func() *fake {
		return &fake{newStmt: plainStmt, newConn: func(f *fake) driver.Conn {
			return struct {
				basicConn
				contextPart
				validatorPart
			}{basicConn{f}, contextPart{f}, validatorPart{f}}
		}}
	},
}

func fullFake() *fake {
	return &fake{
		newConn: func(f *fake) driver.Conn {
			return fullConn{basicConn{f}, contextPart{f}, checkerPart{f}, resetterPart{f}, validatorPart{f}}
		},
		newStmt: func(s basicStmt) driver.Stmt { return fullStmt{convertingStmt{s}} },
	}
}

func (f *fake) note(name string, details ...any) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls = append(f.calls, strings.TrimSpace(name+" "+fmt.Sprintln(details...)))
	err := f.failures[name]
	delete(f.failures, name)
	return err
}

func (f *fake) failNext(name string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failures = map[string]error{name: err}
}

// noted returns what follows name in the calls that have that name.
func (f *fake) noted(name string) (details []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, call := range f.calls {
		if detail, ok := strings.CutPrefix(call, name+" "); ok {
			details = append(details, detail)
		}
	}
	return details
}

func (f *fake) Connect(context.Context) (driver.Conn, error) { return f.newConn(f), f.note("Connect") }
func (f *fake) Open(dsn string) (driver.Conn, error)         { return f.newConn(f), f.note("Open", dsn) }
func (f *fake) Driver() driver.Driver                        { return f }
func (f *fake) Close() error                                 { return f.note("Connector.Close") }

type fullConn struct {
	basicConn
	contextPart
	checkerPart
	resetterPart
	validatorPart
}

type basicConn struct{ f *fake }

func (c basicConn) Close() error              { return c.f.note("Close") }
func (c basicConn) Begin() (driver.Tx, error) { return fakeTx(c), c.f.note("Begin") }
func (c basicConn) Prepare(query string) (driver.Stmt, error) {
	return c.f.newStmt(basicStmt{c.f, query}), c.f.note("Prepare", query)
}

func (c basicConn) PrepareContext(_ context.Context, query string) (driver.Stmt, error) {
	return c.f.newStmt(basicStmt{c.f, query}), c.f.note("Prepare", query, "with a context")
}

func (c basicConn) BeginTx(_ context.Context, opts driver.TxOptions) (driver.Tx, error) {
	return fakeTx(c), c.f.note("Begin", opts)
}

type contextPart struct{ f *fake }

func (p contextPart) ExecContext(_ context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	return driver.RowsAffected(2), p.f.note("Exec", query, args)
}

func (p contextPart) QueryContext(_ context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	return fakeRows{}, p.f.note("Query", query, args)
}

func (p contextPart) Ping(context.Context) error { return p.f.note("Ping") }

// Arguments that only one part of a driver understands.
type (
	forConn   struct{}
	forStmt   struct{}
	forColumn struct{}
	option    struct{}
)

type checkerPart struct{ f *fake }

func (checkerPart) CheckNamedValue(v *driver.NamedValue) error {
	switch v.Value.(type) {
	case forConn:
		v.Value = "by the connection"
		return nil
	case option:
		return driver.ErrRemoveArgument
	}
	return driver.ErrSkip
}

type resetterPart struct{ f *fake }

func (p resetterPart) ResetSession(context.Context) error { return p.f.note("ResetSession") }

type validatorPart struct{ f *fake }

func (p validatorPart) IsValid() bool { return p.f.note("IsValid") == nil }

type basicStmt struct {
	f     *fake
	query string
}

func plainStmt(s basicStmt) driver.Stmt { return s }

func (s basicStmt) Close() error  { return s.f.note("Stmt.Close", s.query) }
func (s basicStmt) NumInput() int { return strings.Count(s.query, "?") }
func (s basicStmt) Exec(args []driver.Value) (driver.Result, error) {
	return driver.RowsAffected(3), s.f.note("Stmt.Exec", s.query, args)
}

func (s basicStmt) Query(args []driver.Value) (driver.Rows, error) {
	return fakeRows{}, s.f.note("Stmt.Query", s.query, args)
}

type convertingStmt struct{ basicStmt }

func (s convertingStmt) ColumnConverter(int) driver.ValueConverter { return s }
func (convertingStmt) ConvertValue(v any) (driver.Value, error) {
	if v == (forColumn{}) {
		return "by the column", nil
	}
	return driver.DefaultParameterConverter.ConvertValue(v)
}

type fullStmt struct{ convertingStmt }

func (s fullStmt) ExecContext(_ context.Context, args []driver.NamedValue) (driver.Result, error) {
	return driver.RowsAffected(4), s.f.note("Stmt.Exec", s.query, args)
}

func (s fullStmt) QueryContext(_ context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return fakeRows{}, s.f.note("Stmt.Query", s.query, args)
}

func (fullStmt) CheckNamedValue(v *driver.NamedValue) error {
	if v.Value == (forStmt{}) {
		v.Value = "by the statement"
		return nil
	}
	return driver.ErrSkip
}

type fakeTx struct{ f *fake }

func (tx fakeTx) Commit() error   { return tx.f.note("Commit") }
func (tx fakeTx) Rollback() error { return tx.f.note("Rollback") }

type fakeRows struct{}

func (fakeRows) Columns() []string                     { return []string{"a"} }
func (fakeRows) Close() error                          { return nil }
func (fakeRows) Next([]driver.Value) error             { return io.EOF }
func (fakeRows) ColumnTypeDatabaseTypeName(int) string { return "FAKE" }

var errRefused = errors.New("refused")
