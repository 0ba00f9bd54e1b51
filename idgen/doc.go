// Package idgen mints IDs that need no coordination between processes, and
// reads IDs of every scheme with [Inspect].
//
// Every scheme is a [Generator], usable alone or as the source of correlation
// IDs:
//
//   - [ULID] (the default), [MonotonicULID], [KSUID], [UUIDv7], [UUIDv6],
//     [ObjectID] and [CUID] start with the time, so they sort by it.
//   - [UUIDv4], [NanoID] and [Base62] are random and reveal nothing.
//   - [UUIDv1] and [UUIDv2] are for systems that expect them.
//   - [Readable] puts labels in front of any other generator's IDs.
//
// [UUIDv3], [UUIDv5], [UUIDv8] and [PublicToken] are each a [Deriver]: they
// compute an ID from a name, the same in every process.
//
// Schemes that need a worker number or a shared counter are in the packages
// snowflake and sequence.
//
// Random bits come from crypto/rand or from the runtime's ChaCha8 generator,
// which the system seeds. Even so an ID is not a secret: it is logged and sent
// to other hosts, so do not use one to grant access.
//
// # What keeps IDs apart, and for how long
//
// A scheme that holds a time runs out of it in the year shown. The others never
// run out.
//
//	Scheme          Kept apart by                              Runs out
//	ULID            80 random bits in each millisecond         10889
//	MonotonicULID   the same, and then counting                10889
//	KSUID           128 random bits in each second             2150
//	UUIDv7          a counter and 62 random bits               10889
//	UUIDv6, UUIDv1  the time, and 61 random bits a generator   5236
//	UUIDv2          a 53-bit counter with a random start       5236
//	ObjectID        40 random bits a process, and a counter    2106
//	CUID            a counter and 41 random bits               2059
//	UUIDv4          122 random bits
//	NanoID          126 random bits
//	Base62          64 random bits
//
// KSUIDs sort by time only in byte order, so run sort with LC_ALL=C.
//
// # Tests with a fake clock
//
// Every generator follows the fake clock of a [testing/synctest] bubble, and
// what it mints there does not affect the IDs minted outside. A generator that
// promises order keeps it within each bubble, with a count in place of its
// random bits. UUID versions 1 and 6 round a bubble's time up to a whole
// millisecond.
//
// A bubble starts in the year 2000. That is before KSUID's epoch, so a KSUID's
// time wraps round to 2136 until the test has slept into 2014. It is also
// before the published Snowflake layouts begin, so give your layout an earlier
// Epoch. Make a Snowflake generator or a sequence inside the bubble that uses it.
//
// # Metrics
//
// A Snowflake generator or a sequence has a Stats method, which returns its
// [Stats]. To export them as OpenTelemetry counters, call:
//
//	otelbridge.ObserveGenerator(provider, "orders", g.Stats)
package idgen
