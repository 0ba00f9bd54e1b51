package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
)

// A DB is a database that holds this package's tables. It is safe for
// concurrent use.
type DB struct {
	pool *sql.DB
	dialect
	trusted bool
}

// PostgreSQL returns pool as a DB. The pool stays yours to close.
func PostgreSQL(pool *sql.DB) *DB { return &DB{pool: pool, dialect: postgres} }

// MySQL returns pool, of MySQL or MariaDB, as a DB. The pool stays yours to close.
func MySQL(pool *sql.DB) *DB { return &DB{pool: pool, dialect: mysql} }

// WithTrustedCommits returns a copy of db that does not check the server's
// settings. It is for a service that keeps commits safe in another way, and for
// a test's database.
func (db *DB) WithTrustedCommits() *DB {
	return &DB{pool: db.pool, dialect: db.dialect, trusted: true}
}

// CreateTables creates leaf_alloc, for [DB.Segment], and corrid_worker, for
// [DB.Workers], unless they exist.
func (db *DB) CreateTables(ctx context.Context) error {
	if err := db.createTable(ctx, "leaf_alloc", segmentColumns); err != nil {
		return err
	}
	return db.createTable(ctx, "corrid_worker", db.idColumn+", "+workerColumns)
}

func (db *DB) createTable(ctx context.Context, table, columns string) error {
	if _, err := db.pool.ExecContext(ctx, fmt.Sprintf(db.create, db.quoted(table), columns)); err != nil {
		return fmt.Errorf("sqlstore: creating table %s: %w", table, err)
	}
	return nil
}
