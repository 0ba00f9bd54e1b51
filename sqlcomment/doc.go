// Package sqlcomment puts the correlation ID in SQL statements, so that it
// appears in the database's own error and slow-query logs:
//
//	SELECT total FROM orders WHERE id = $1 /*correlation_id='01JG3Z5V8N4T2Q6W9XKB7CDEFH'*/
//
// With database/sql, call [Open] in place of [database/sql.Open], or wrap a
// connector with [NewConnector]. With any other client, call [Add] on each query.
//
// # Prepared statements
//
// A statement that you prepare has no comment, because later requests reuse it.
//
// The comment gives each request's queries a different text, so a cache that is
// keyed by the text misses once for each request. pgx has such a cache: set
// default_query_exec_mode to describe_exec or exec.
//
// # Other text that gets no comment
//
//   - PREPARE, and CREATE or ALTER of anything but a table or index, because the
//     server may store the text.
//   - Text that does not look like SQL. It may be the name of a procedure, or of a
//     pgx prepared statement.
//   - Text that ends inside a comment or string, where the ID's comment could turn a
//     syntax error into a statement that runs.
//   - The statements with which a driver begins and ends a transaction.
//   - Queries to an old driver that takes no contexts. Call [Add] for those.
//
// # Where the server may lose the comment
//
// Text with several statements gets one comment, so MariaDB logs the ID only with
// the last. If a comment follows the closing semicolon, and could be read as the end
// of a string or comment in the query, the ID goes at the very end. The server may
// not log it there. A view that cuts long queries short, such as pg_stat_activity,
// loses the comment too.
package sqlcomment
