// Package etcdstore hands out Snowflake worker numbers from etcd. It is a module
// of its own, and uses etcd's official client.
//
// [Ephemeral] keeps its keys under a root key that you create once, with any
// value, as in "etcdctl put /ids corrid". It never creates the root, because a
// cluster that had lost its data would then hand out numbers that are in use.
// Generators whose IDs must not collide share one root and one layout. The
// manual, in docs/id-stores.md, gives the keys and the case in which IDs can
// repeat.
//
// # Setting up
//
//   - Give the client the address of every member. If a member has not answered
//     in half a second, the next one is asked.
//   - Turn on the cluster's automatic compaction. Each generator writes three
//     times in a lease term, and etcd otherwise keeps every version until it is
//     full.
//   - With authentication, the user needs readwrite on the root as a prefix.
//
// # Failures
//
// The times here are those of the default lease term, 9 s.
//
//   - If a member dies or hangs, even the leader, the generator mints on, provided
//     that the others have a leader before its lease ends.
//   - If the cluster has no quorum or is out of reach, the generator fails with
//     [snowflake.ErrLeaseExpired] after 6 to 9 s. It resumes when the client has
//     reconnected. A start during that time fails at its deadline, or after 10 s.
//   - A process that is paused past its lease keeps its number, unless another
//     process has taken that. Then it takes another number.
//   - If the clock is behind a number's record, the generator takes another
//     number, waits up to 18 s, or fails with [snowflake.ErrClock].
//   - If etcd has lost its data, running processes stop at their next renewal.
//     They and new processes then fail, because the root is missing.
//
// # What is tested
//
// The tests run three members of etcd 3.4, with the leader killed or paused, with
// the quorum lost, with authentication, and with 100 starts at once. Several
// processes mint while they and the servers are killed and restarted. The tests
// do not cover a loss of power.
package etcdstore
