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
package idgen
