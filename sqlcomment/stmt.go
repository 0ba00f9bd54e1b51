package sqlcomment

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/corrid/corrid/correlation"
)

// stmt is a prepared statement that never runs with another request's ID.
type stmt struct {
	driver.Stmt
	conn     contextConn // the driver's own
	prepared call        // its id is the one in the comment, or ""
	plain    driver.Stmt // the query with no comment, if that was ever needed
}

var _ interface {
	driver.StmtExecContext
	driver.StmtQueryContext
	driver.NamedValueChecker
} = (*stmt)(nil)

type columnConverter = driver.ColumnConverter //nolint:staticcheck // deprecated, but database/sql still honours it

func wrapStmt(next driver.Stmt, conn contextConn, prepared call) driver.Stmt {
	s := &stmt{Stmt: next, conn: conn, prepared: prepared}
	if converter, ok := next.(columnConverter); ok {
		return &struct {
			*stmt
			columnConverter
		}{s, converter}
	}
	return s
}

// forRequest returns the statement to run in ctx. That is nearly always s.Stmt.
// But if one request runs and prepares the same query at once on one connection,
// conn cannot tell which statement will be kept, and may comment that one.
func (s *stmt) forRequest(ctx context.Context) (driver.Stmt, error) {
	if s.prepared.id == "" || s.prepared.id == correlation.FromContext(ctx) {
		return s.Stmt, nil
	}
	if s.plain == nil {
		plain, err := s.conn.PrepareContext(ctx, s.prepared.query)
		if err != nil {
			return nil, err
		}
		s.plain = plain
	}
	return s.plain, nil
}

func (s *stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	next, err := s.forRequest(ctx)
	if err != nil {
		return nil, err
	}
	if execer, ok := next.(driver.StmtExecContext); ok {
		return execer.ExecContext(ctx, args)
	}
	return withValues(ctx, args, next.Exec) //nolint:staticcheck // the driver has nothing newer
}

func (s *stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	next, err := s.forRequest(ctx)
	if err != nil {
		return nil, err
	}
	if queryer, ok := next.(driver.StmtQueryContext); ok {
		return queryer.QueryContext(ctx, args)
	}
	return withValues(ctx, args, next.Query) //nolint:staticcheck // the driver has nothing newer
}

// withValues runs a statement that takes no context, such as lib/pq's COPY, as database/sql would.
func withValues[T any](ctx context.Context, args []driver.NamedValue, run func([]driver.Value) (T, error)) (T, error) {
	var none T
	values := make([]driver.Value, len(args))
	for i, arg := range args {
		if arg.Name != "" {
			return none, errors.New("sql: driver does not support the use of Named Parameters")
		}
		values[i] = arg.Value
	}
	if err := ctx.Err(); err != nil {
		return none, err
	}
	return run(values)
}

// CheckNamedValue asks the statement or else its connection, as database/sql does.
func (s *stmt) CheckNamedValue(value *driver.NamedValue) error {
	checker, ok := s.Stmt.(driver.NamedValueChecker)
	if !ok {
		checker, ok = s.conn.(driver.NamedValueChecker)
	}
	if !ok {
		return driver.ErrSkip
	}
	return checker.CheckNamedValue(value)
}

func (s *stmt) Close() error {
	if s.plain == nil {
		return s.Stmt.Close()
	}
	return errors.Join(s.plain.Close(), s.Stmt.Close())
}
