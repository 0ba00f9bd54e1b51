package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"time"

	"github.com/corrid/corrid/idgen/sequence"
	"github.com/corrid/corrid/internal/wait"
)

// commit is the dialect's write, tried again after a conflict.
func (db *DB) commit(ctx context.Context, statement string, args ...any) (n int64, err error) {
	err = retry(ctx, func() error {
		n, err = db.write(ctx, db, statement, args...)
		return err
	})
	return n, err
}

// read is the dialect's query, tried again after a conflict.
func (db *DB) read(ctx context.Context, into []any, query string, args ...any) error {
	return retry(ctx, func() error { return db.query(ctx, db.pool, into, query, args...) })
}

// newKey commits a statement that adds a row to table, and returns the row's key
// if that is above every earlier row's. PostgreSQL keeps the next key in a
// sequence, which logical replication and some restores leave behind.
func (db *DB) newKey(ctx context.Context, table, insert string, args ...any) (int64, error) {
	if db.raiseKey == "" {
		return db.commit(ctx, insert, args...)
	}
	// Read first: afterwards, other processes may rightly have added higher rows.
	var highest int64
	if err := db.read(ctx, []any{&highest}, "SELECT coalesce(max(id), 0) FROM "+db.quoted(table)); err != nil {
		return 0, err
	}
	key, err := db.commit(ctx, insert, args...)
	if err == nil && key <= highest || hasState(err, uniqueViolation) {
		return 0, fmt.Errorf("%w: the sequence of %s is behind its row %d, as after a switchover by logical replication; "+
			"once the table has all the old database's rows, run: %s",
			sequence.ErrBackwards, table, highest, fmt.Sprintf(db.raiseKey, db.quoted(table)))
	}
	return key, err
}

// retry calls f until it ends in anything but a conflict, or ctx ends. Its random
// pauses grow, so that the processes in conflict spread out.
func retry(ctx context.Context, f func() error) error {
	const longestPause = 64 * time.Millisecond
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := f()
		if !conflict(err) {
			return err
		}
		if ended := wait.Sleep(ctx, rand.N(pause)); ended != nil {
			return fmt.Errorf("%w while trying again after: %w", ended, err)
		}
	}
}

// SQLSTATE codes.
const (
	uniqueViolation      = "23505"
	serializationFailure = "40001"
	deadlockDetected     = "40P01"
)

// mysqlConflict matches a deadlock, and a write conflict under MariaDB's snapshot
// isolation or in Group Replication. The driver has no method that gives the code.
var mysqlConflict = regexp.MustCompile(`\bError (1213|1020|3101)\b`)

// conflict reports whether a statement was rolled back for another's sake.
func conflict(err error) bool {
	return err != nil && (hasState(err, serializationFailure, deadlockDetected) || mysqlConflict.MatchString(err.Error()))
}

// hasState reports whether err is from pgx or lib/pq and has one of the codes.
func hasState(err error, codes ...string) bool {
	var coded interface{ SQLState() string }
	return errors.As(err, &coded) && slices.Contains(codes, coded.SQLState())
}
