// Package sqlstore keeps counters and worker numbers in PostgreSQL, MySQL or
// MariaDB, through database/sql and a driver of your choice.
//
// [DB.Segment] and [NewAutoIncrement] give stores for package sequence, and
// [DB.Workers] a source for package snowflake.
//
// Create the tables and rows once, by hand or from a migration. If a service
// created them whenever it starts, an empty database put in place of the real
// one would count from the beginning again instead of failing. The manual, in
// docs/id-stores.md, gives the tables and the cases in which numbers can repeat.
//
// # Commits
//
// A number is used only after its transaction has committed. Every claim checks
// the server's settings, and fails if a crash could undo the commit:
//
//   - PostgreSQL is refused with fsync off. If synchronous_commit is off, the
//     claim turns it on for its own statement.
//   - MySQL and MariaDB are refused with innodb_flush_log_at_trx_commit at 0 or 2.
//   - If their binary log is on, they are also refused unless sync_binlog is 1,
//     because recovery rolls back a commit that the binary log lacks.
//
// [DB.WithTrustedCommits] turns the check off. If commits are lost all the same,
// a running sequence that is given a lower number than before fails for good with
// [sequence.ErrBackwards], but a new process cannot tell.
//
// # Locks, isolation levels and proxies
//
// Each claim changes the database in one statement, so a paused process holds no
// lock, unless you turn MySQL's autocommit off.
//
// Any isolation level will do. A statement that the database rolls back for a
// serialization failure or a deadlock is tried again until the context ends.
//
// Through PgBouncer in transaction mode, set pgx's default_query_exec_mode to
// exec or simple_protocol.
//
// On MySQL and MariaDB, do not put an UPDATE trigger on leaf_alloc. The server
// then leaves the new max_id out of its reply, and claims fail.
//
// # Tags that differ only in case
//
// A tag is the name of a counter in leaf_alloc, and tags are compared exactly.
// [DB.CreateTables] gives MySQL's tables the collation utf8mb4_bin, so "Orders"
// and "orders" are two counters. A table with MySQL's default collation, such as
// Leaf's, takes them for one, and ignores accents too. Both collations ignore
// spaces at the end. Where a table takes two spellings for one, [DB.CreateSegment]
// and claims fail for every spelling but the stored one, which the error gives.
// To allow both spellings, run:
//
//	ALTER TABLE leaf_alloc MODIFY biz_tag VARCHAR(128) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL;
//
// If a service has been taking numbers from "orders" under the name "Orders",
// start its new counter above that row's max_id, or it will repeat its numbers.
//
// # Auto-increment over several databases
//
//	tickets, err := sqlstore.NewAutoIncrement("tickets", sqlstore.MySQL(east), sqlstore.MySQL(west))
//	if err != nil {
//		return err
//	}
//	numbers := sequence.NewCounter(tickets) // after tickets.CreateTables has been run once
//
// The first database gives 1, 3, 5 and the second gives 2, 4, 6. You need not
// change the servers' auto-increment settings. Claims take turns. If a database
// fails, or has not answered in 20 ms, the next one is asked. A database that
// failed or was the slower one is asked last for a second, or for as long as its
// driver hangs. The store deletes old rows itself, and keeps the newest.
//
// # A switchover by logical replication
//
// PostgreSQL's logical replication copies rows but not sequences, so the keys of
// the new database start again at 1. Segments use no sequence, and go on.
// [AutoIncrement] and [DB.Workers] fail with [sequence.ErrBackwards] while the
// next key is not above the table's highest row. Each refusal uses up a key, so a
// small gap closes by itself. The check needs the sequence to keep its default,
// CACHE 1.
//
// To switch over, stop writes to the old database and let the new one catch up.
// Then run this on the new one, for each auto-increment table and for
// corrid_worker:
//
//	BEGIN;
//	LOCK TABLE tickets; -- so that no claim is under way
//	SELECT setval(pg_get_serial_sequence('tickets', 'id'), max(id)) FROM tickets;
//	COMMIT;
//
// # What is tested
//
// The tests run PostgreSQL 15 through pgx, at each isolation level from read
// committed up, behind PgBouncer 1.18, and through a switchover by logical
// replication. They run MySQL 8.4 and MariaDB 10.11 through go-sql-driver/mysql,
// at repeatable read, at serializable and with autocommit off. Several processes
// mint while they and the server are killed and restarted. The tests do not cover
// other drivers, Galera, Group Replication or a loss of power.
package sqlstore
