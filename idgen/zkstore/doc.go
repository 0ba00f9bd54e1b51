// Package zkstore hands out Snowflake worker numbers from ZooKeeper.
//
// [Ephemeral] leases numbers and reuses them, and stops minting when ZooKeeper
// is out of reach for long. [Persistent] is Leaf's scheme: each named instance
// keeps its number for ever, and can mint and restart while ZooKeeper is down.
//
//	source := zkstore.Persistent(conn, "/leaf-ids", hostAndPort, "/var/lib/shop/worker.json")
//	ids, err := snowflake.New(ctx, snowflake.Twitter(), source)
//
// Both keep their nodes under a root that you create once, and a root serves
// only one of the two. They never create the root, because a ZooKeeper that had
// lost its data would then hand out numbers that are in use. After such a loss,
// new processes fail. Generators whose IDs must not collide share one root and
// one layout. The manual, in docs/id-stores.md, gives the nodes and the cases in
// which IDs can repeat.
//
// The connection stays yours. Close it after the generator: the client ignores
// contexts, so a request to a server that hangs lasts until the client drops
// the connection, although no caller waits for it.
//
// The times below are those of the default lease term, 9 s.
//
// # Failures with Ephemeral
//
//   - If ZooKeeper hangs or is out of reach, the generator fails with
//     [snowflake.ErrLeaseExpired] after 6 to 9 s, and later resumes by itself. A
//     new generator cannot start meanwhile.
//   - If its session expires, it keeps its number, unless another process has
//     taken that. In that case it has already stopped, and takes another number.
//   - If the clock is behind a number's record, the generator takes another
//     number, waits up to 18 s, or fails with [snowflake.ErrClock].
//
// A start takes a few dozen requests, even when hundreds of generators start at
// once.
//
// # Failures with Persistent
//
//   - If ZooKeeper has not answered in a third of the lease term, or in 3 s if
//     that is less, the generator mints on and records its time in the file. An
//     expired session has no effect.
//   - A process that was paused past its lease waits the full 3 s and mints
//     nothing meanwhile, because another process may have its number. If one
//     has, it waits for that process to end.
//   - While ZooKeeper is out of reach, a generator starts from the file after
//     3 s. The file must have been written on this host, at this path, and for
//     this instance and root.
//   - A second process that starts under the same name fails with
//     [snowflake.ErrWorkerConflict].
//   - If the clock is behind the last time reported to ZooKeeper or to the file,
//     the start fails with [snowflake.ErrClock]. So an instance whose clock was
//     once far ahead cannot start until that time. Give it a new name and a new
//     file, and it gets a new number.
//
// # ACLs
//
// New nodes get the root's ACL. A generator needs the rights cdrw on the root.
// If the ACL names several digest users, give it the right a (ADMIN) too.
// ZooKeeper hides the hashes of digest users from a client that lacks ADMIN, so
// such a generator cannot copy them. What it does then depends on the root's ACL:
//
//   - If the ACL is only its own digest user with cdrw, new nodes get the same ACL.
//   - If there are also digest users that have ADMIN or cannot write, it leaves
//     those users out of new nodes.
//   - If world:anyone has cdrw, it leaves all digest users out.
//   - If an ip entry has cdrw and the generator has not logged in, it leaves all
//     digest users out. If it has logged in, it keeps the ip entry and follows
//     the other rules.
//   - If several digest users can write and lack ADMIN, it fails and creates
//     nothing.
//
// # What is tested
//
// The tests run one ZooKeeper 3.8 server, with digest ACLs and with 500 starts at
// once. Several processes mint while they and the server are killed and
// restarted. The tests do not cover an ensemble or a loss of power.
package zkstore
