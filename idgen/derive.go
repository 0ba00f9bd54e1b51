package idgen

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/google/uuid"
)

// A Deriver computes an ID from a name, such as an order number. The same name
// gives the same ID in every process, so services agree on it without asking
// each other. The result is always a valid correlation ID.
type Deriver struct {
	derive func(name []byte) string
}

// ID returns the ID of name.
func (d *Deriver) ID(name string) string { return d.derive([]byte(name)) }

// From returns a generator that derives each ID from the next one of names.
// To derive IDs from a business key, pass a [Func] that finds the key in its
// context. An empty name is an error, since all such calls would share an ID.
func (d *Deriver) From(names Generator) Generator {
	return waitingLike(names, func(ctx context.Context) (string, error) {
		name, err := names.NewID(ctx)
		if err != nil {
			return "", err
		}
		if name == "" {
			return "", errors.New("idgen: the name to derive an ID from is empty")
		}
		return d.ID(name), nil
	})
}

// UUIDv3 derives UUIDs with MD5, within a namespace that is itself a UUID.
// Prefer [UUIDv5] unless another system expects version 3.
func UUIDv3(namespace [16]byte) *Deriver {
	return &Deriver{func(name []byte) string { return uuid.NewMD5(namespace, name).String() }}
}

// UUIDv5 derives UUIDs with SHA-1, within a namespace that is itself a UUID.
// Anyone who can guess a name can confirm the guess; [PublicToken] prevents that.
func UUIDv5(namespace [16]byte) *Deriver {
	return &Deriver{func(name []byte) string { return uuid.NewSHA1(namespace, name).String() }}
}

// UUIDv8 is [UUIDv5] with SHA-256, as in appendix B.2 of RFC 9562.
func UUIDv8(namespace [16]byte) *Deriver {
	return &Deriver{func(name []byte) string { return uuid.NewHash(sha256.New(), namespace, name, 8).String() }}
}

// PublicToken derives tokens that can be shown to outsiders in place of
// internal IDs, whose time, worker and volume they hide. A token is the first
// 160 bits of the HMAC-SHA-256 of the ID, as 40 hex digits. It cannot
// be turned back into the ID, so store or log the two together. The key is a
// secret of at least 16 bytes.
func PublicToken(key []byte) (*Deriver, error) {
	const shortestKey = 16
	if len(key) < shortestKey {
		return nil, fmt.Errorf("idgen: a token key needs at least %d bytes, and this one has %d", shortestKey, len(key))
	}
	key = bytes.Clone(key)
	return &Deriver{func(id []byte) string {
		mac := hmac.New(sha256.New, key)
		mac.Write(id)
		return hex.EncodeToString(mac.Sum(nil)[:20])
	}}, nil
}
