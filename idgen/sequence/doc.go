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
package sequence
