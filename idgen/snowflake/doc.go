// Package snowflake mints 64-bit IDs made of a time, a worker number and a
// sequence, which counts a worker's IDs within one tick of time. They have up to
// 20 digits and cost no round trip, but no two running generators may have the
// same worker number. One generator's IDs rise with every call, and the IDs of
// different workers sort by tick.
//
// A [Layout] says how the bits are divided, and a [Source] says where the
// worker number comes from: [Static] or [StaticFile] for one that you
// configure, or the packages sqlstore, zkstore and etcdstore. [New] joins the two.
//
// # Layouts
//
// These are the published layouts, with their bits from high to low. A Layout
// is a plain struct, so you can also choose your own epoch, tick and widths.
// [Layout.End] says when a layout runs out, and New refuses one that has.
//
//	Layout     Bits                                         Epoch       Runs out
//	Twitter    sign, 41 of ms, 10 worker, 12 sequence       2010-11-04  2080
//	Discord    42 of ms, 10 worker, 12 sequence             2015-01-01  2154
//	Instagram  41 of ms, 13 worker, 10 sequence             2011-08-24  2081
//	Sonyflake  sign, 39 of 10 ms, 8 sequence, 16 worker     2014-09-01  2188
//	Baidu      sign, 28 of seconds, 22 worker, 13 sequence  2016-05-19  2024
//	BaiduLong  sign, 29 of seconds, 21 worker, 13 sequence  2016-09-19  2033
//
// Discord and Instagram use the sign bit, so their IDs fit an int64 only until
// 2084 and 2046.
//
// # The clock
//
// A generator never mints behind its last ID. If the clock has stepped back by
// up to 5 ms, it waits twice the step. After a larger step it fails with
// [ErrClock], and so does [Generator.Health], until the clock has caught up.
// When a tick's sequence is used up it waits for the next tick. If that tick is
// 100 ms overdue, as with a stopped clock, it fails with [ErrClock] until the
// tick comes.
//
// # Leases
//
// A number that can pass from one process to another comes with a [Lease].
// Before minting, the generator has the source record the latest time that its
// IDs may bear, and the number's next holder starts after that time. So the
// two never mint in the same tick, however long the first was paused and
// however far their clocks disagree.
//
// [StaticFile] and the ZooKeeper and etcd sources work this way. By default the
// generator records a time 9 s ahead, every 3 s; see [WithLeaseTerm].
// [Generator.Close] gives the unused time back. After a crash, New may wait up
// to 9 s for that time to pass.
//
// # A server that hangs
//
// New returns when its context ends, even if the source's server hangs and its
// client ignores contexts. Close waits up to 6 s for a goroutine that is inside
// such a client, and up to 2 s to release the worker number.
//
// # The cached generator
//
// [NewCached] mints IDs ahead, into a ring of 512 KiB. The caller that finds the
// ring half empty refills it. Because the generator borrows future ticks, an
// ID's time may be far from the truth, and heavy use brings the end of the
// layout nearer.
package snowflake
