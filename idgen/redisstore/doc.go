// Package redisstore keeps the counter of a [sequence.Sequence] in Redis or
// Valkey. A [Counter] also serves [sequence.NewSegment] and [sequence.NewMist],
// whose batches then start at one number and double.
//
// Call [Counter.Seed] once to begin. That also adopts a plain INCR counter that
// you already have, and it never lowers a counter. The manual, in
// docs/id-stores.md, gives the stored keys and the cases in which numbers can
// repeat.
//
// # Restarts and failovers
//
// Redis can forget increments that it has confirmed. It may restart empty or
// from an old snapshot, or fail over to a replica that lags. A process that has
// just started could not tell. So Seed records which run of which server holds
// the counter, and the first claim after a change decides whether to go on:
//
//   - After a restart, the counter goes on if the server syncs every write. That
//     takes appendonly yes, appendfsync always and no-appendfsync-on-rewrite no.
//   - After any other restart, or if a key was evicted or deleted, claims fail
//     with [sequence.ErrBackwards].
//   - After a failover they fail too, whether it was made by hand, by Sentinel or
//     by Cluster, and also after failing back. They may fail once more if the new
//     primary then has no replica for an hour.
//
// The refusal is stored, so neither another restart nor new settings lift it.
// Only seeding does. To seed without Go, set both keys; the error after a restart
// or a failover gives the value for the second one.
//
// If the counter is lowered in a way that these checks cannot see, a running
// sequence that is given a lower number than before fails for good.
//
// # ACLs
//
// This command gives a user what it needs:
//
//	ACL SETUSER shop on >password ~shop:* +eval +evalsha +exists +get +set +incrby +persist +info +config|get
//
// The user must be allowed both of the counter's keys. The pattern ~shop:* covers
// the counter shop:{orders}, whose second key is shop:{orders}:server. It does
// not cover shop:orders, whose second key is {shop:orders}:server, so for that
// counter add ~{shop:* too. With [WithTrustedRestarts] the user needs only the
// first key, and neither INFO nor CONFIG GET.
//
// # Cluster
//
// The two keys must be in the same slot. They are, unless the counter's key has
// no hash tag and is empty or holds "}", as "a}b" and "a{}b" do. Give such a key
// a hash tag, or use [WithTrustedRestarts].
//
// While a reshard has moved only one of the keys, claims fail with TRYAGAIN.
// Afterwards the counter is on another node. Redis cannot show whether it got
// there by a reshard, which loses nothing, or by a failover. So the counter goes
// on only if the new node syncs every write and was never promoted from a
// replica. The old node's settings are not checked. If claims fail and you know
// that no node has restarted or failed over, call Seed(ctx, 1), which keeps the
// count.
//
// # What is tested
//
// The tests run Redis 7.0 and Valkey 9.1 as one server, with a promoted replica,
// with an ACL, and as a Cluster that is resharded. On Redis they also cover
// failover by Cluster and by Sentinel. Several processes mint while they and the
// server are killed and restarted. The tests do not cover a loss of power.
package redisstore
