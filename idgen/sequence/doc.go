// Package sequence mints integers from a counter that processes share, kept in
// a [Store] from package redisstore or sqlstore.
//
// [NewCounter] asks the store for every number. [NewSegment] and [NewMist] take
// numbers in batches, so that a call rarely waits and an outage of the store
// goes unnoticed for a while. Each returns a [Sequence], which becomes a source
// of correlation IDs through [Sequence.Generator].
//
// Numbers are never repeated, but they can be skipped: when a process stops
// with some in hand, and when a store's answer is lost.
//
// # Order and limits
//
// With one counter, as in Redis, the numbers of NewCounter rise across all
// processes and reveal your exact volume. With sqlstore's AutoIncrement they rise
// only within each database. The numbers of NewSegment and NewMist rise within
// one process, and reveal your volume roughly. Mist's random bits do not hide it,
// because anyone can drop them.
//
// A sequence runs out when its counter reaches 2^63, or 2^47 for Mist. A batch
// takes the memory of two integers, however many numbers it holds.
//
// # A store that hangs
//
// A call returns when its context ends, even if the store's client ignores
// contexts. The claim goes on in the background for up to 5 s, so that callers
// with short deadlines still get numbers from a slow store. Calls that set a
// store up, such as Seed and CreateTables, wait for as long as their client does.
package sequence
