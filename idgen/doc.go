// Package idgen mints IDs that need no coordination between processes.
//
// Every scheme is a [Generator], usable alone or as the source of correlation
// IDs. An ID is not a secret: do not use one to grant access.
package idgen
