package sequence

import "context"

// maxClaims bounds the goroutines that a store which hangs can tie up.
const maxClaims = 64

// direct claims one number for each call.
type direct struct {
	*claimer
	permits chan struct{}
}

func newDirect(c *claimer) *direct {
	d := &direct{claimer: c, permits: make(chan struct{}, maxClaims)}
	for range maxClaims {
		d.permits <- struct{}{}
	}
	return d
}

func (d *direct) next(ctx context.Context) (int64, error) {
	if err := ctx.Err(); err != nil {
		return 0, err // Do not use up a number that no one is waiting for.
	}
	if err := d.await(ctx, d.permits); err != nil {
		return 0, err
	}
	var (
		claimed  Range
		claimErr error
	)
	done := make(chan struct{})
	err := d.start(1, func(r Range, err error) {
		claimed, claimErr = r, err
		close(done)
		d.permits <- struct{}{}
	})
	if err != nil {
		return 0, err
	}
	if err := d.await(ctx, done); err != nil {
		return 0, err
	}
	return claimed.First, claimErr
}
