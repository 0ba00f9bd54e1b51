package etcdstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/idgen/snowflake"
)

// claimTTL is how many seconds a number is held before its first extension. As
// the default lease term, it saves most generators a second etcd lease.
const claimTTL = 9

// Ephemeral returns a source that leases a free number under root, the first in
// the order of [snowflake.Request.Candidates]. A key with an etcd lease marks it
// as held, so it is free again once its holder has closed, or has been silent for
// a lease term. The client stays yours; close it after the generator.
//
// Safety does not rest on the etcd lease. Each number records the time up to
// which its holder may mint, and the next holder starts after that. A generator
// that cannot reach a quorum stops when that time comes, and resumes when it can,
// with another number if its own was taken.
func Ephemeral(client *clientv3.Client, root string) snowflake.Source { return store{client, root} }

func (s store) Claim(ctx context.Context, req snowflake.Request) (snowflake.Lease, error) {
	if s.client == nil || s.root == "" {
		return snowflake.Lease{}, errors.New("etcdstore: the client is nil or the root is empty")
	}
	t := &tenancy{store: s, holder: rand.Text()}
	for {
		if err := t.search(ctx, req); !errors.Is(err, errChanged) {
			if err != nil {
				return snowflake.Lease{}, s.wrap(err)
			}
			after := time.UnixMilli(t.own.UntilMS)
			return snowflake.Lease{Worker: t.own.number, After: after, Extend: t.extend, Release: t.release}, nil
		}
	}
}

// A tenancy is one claim on a number.
type tenancy struct {
	store
	holder string
	own    slot             // as last seen
	lease  clientv3.LeaseID // of the key that marks the number as held
	ttl    int64            // what was asked for that lease, or 0 if there is none
}

// search takes the first number that can be used at once, or failing that the
// free one whose last lease ends first.
func (t *tenancy) search(ctx context.Context, req snowflake.Request) error {
	var soonest *slot
	for number := range req.Candidates() {
		found, err := t.read(ctx, number)
		switch {
		case err != nil:
			return err
		case found.held:
		case found.UntilMS <= req.Now().UnixMilli():
			if err := t.occupy(ctx, found, req.Now()); !errors.Is(err, errChanged) {
				return err
			}
		case soonest == nil || found.UntilMS < soonest.UntilMS:
			soonest = &found
		}
	}
	if soonest == nil {
		return fmt.Errorf("%w: all %d worker numbers are held", idgen.ErrExhausted, req.Workers)
	}
	return t.occupy(ctx, *soonest, req.Now())
}

// occupy takes a number, unless its record has changed since it was read.
func (t *tenancy) occupy(ctx context.Context, free slot, now time.Time) error {
	t.own = free
	next := free.record
	next.Holder, next.ReportedMS = t.holder, max(next.ReportedMS, now.UnixMilli())
	err := t.hold(ctx, next, claimTTL)
	if errors.Is(err, errChanged) && t.own.Holder == t.holder {
		return nil // An earlier try worked, and its answer was lost.
	}
	return err
}

func (t *tenancy) extend(ctx context.Context, now, until time.Time) error {
	term := until.Sub(now)
	err := t.whileOwn(func(next record) error {
		next.ReportedMS, next.UntilMS = max(next.ReportedMS, now.UnixMilli()), max(next.UntilMS, until.UnixMilli())
		return t.hold(ctx, next, int64((term+time.Second-1)/time.Second))
	})
	if err != nil {
		return t.wrap(err)
	}
	// The time is recorded, so the generator may mint even if this fails. The next
	// extension replaces an etcd lease that has run out.
	ctx, cancel := context.WithTimeout(ctx, term/3)
	defer cancel()
	_, _ = ask(ctx, func(ctx context.Context) (*clientv3.LeaseKeepAliveResponse, error) {
		return t.client.KeepAliveOnce(ctx, t.lease)
	})
	return nil
}

func (t *tenancy) release(ctx context.Context, last time.Time) error {
	err := t.whileOwn(func(next record) error {
		next.UntilMS = last.UnixMilli()
		return t.swap(ctx, &t.own, next, clientv3.OpDelete(t.heldKey(t.own.number)))
	})
	if errors.Is(err, snowflake.ErrWorkerConflict) {
		return nil
	}
	return t.wrap(err)
}

// whileOwn calls write with the number's record, and again each time that the
// record turns out to have changed, for as long as it names this holder. That
// name, not the etcd lease, shows that the number has not passed on: it outlives
// the lease, and holds even when the answer to a write was lost.
func (t *tenancy) whileOwn(write func(record) error) error {
	for t.own.Holder == t.holder {
		if err := write(t.own.record); !errors.Is(err, errChanged) {
			return err
		}
	}
	return fmt.Errorf("%w: %s has been taken or deleted", snowflake.ErrWorkerConflict, t.recordKey(t.own.number))
}

// hold stores next, and marks the number as held with an etcd lease of ttl seconds.
func (t *tenancy) hold(ctx context.Context, next record, ttl int64) error {
	for {
		if t.ttl != ttl {
			granted, err := ask(ctx, func(ctx context.Context) (*clientv3.LeaseGrantResponse, error) {
				return t.client.Grant(ctx, ttl)
			})
			if err != nil {
				return err
			}
			t.lease, t.ttl = granted.ID, ttl
		}
		mark := clientv3.OpPut(t.heldKey(t.own.number), "", clientv3.WithLease(t.lease))
		if err := t.swap(ctx, &t.own, next, mark); !errors.Is(err, rpctypes.ErrLeaseNotFound) {
			return err
		}
		t.ttl = 0
	}
}
