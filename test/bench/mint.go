package main

import (
	"context"
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/segmentio/ksuid"

	"github.com/corrid/corrid/idgen"
)

func init() {
	ourULID, ourKSUID := minter(idgen.ULID()), minter(idgen.KSUID())
	oklog := func() (string, error) { return ulid.Make().String(), nil }
	segment := func() (string, error) { return ksuid.New().String(), nil }
	register(
		comparison{
			name: "ULID as text", peer: "oklog/ulid",
			setup: pair(mintSerially(ourULID), mintSerially(oklog)),
			must:  limits{ratio(0.8)}, aim: limits{ratio(0.6)},
		},
		comparison{
			name: "ULID as text, two cores", peer: "oklog/ulid",
			setup: func(testing.TB) (trial, trial) {
				return onCores(2, loop(mintInParallel(ourULID))), onCores(2, loop(mintInParallel(oklog)))
			},
			must: limits{ratio(0.5)},
		},
		comparison{
			name: "KSUID as text", peer: "segmentio/ksuid",
			setup: pair(mintSerially(ourKSUID), mintSerially(segment)),
			must:  limits{ratio(0.55)}, aim: limits{ratio(0.4)},
		},
	)
}

// A mintFunc is called indirectly on both sides, so that each side's string
// reaches the heap, as an ID that is kept does.
type mintFunc func() (string, error)

func minter(g idgen.Generator) mintFunc {
	return func() (string, error) { return g.NewID(context.Background()) }
}

func mintSerially(mint mintFunc) func(*testing.B) {
	return func(b *testing.B) {
		for b.Loop() {
			if _, err := mint(); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func mintInParallel(mint mintFunc) func(*testing.B) {
	return func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				if _, err := mint(); err != nil {
					b.Error(err)
				}
			}
		})
	}
}
