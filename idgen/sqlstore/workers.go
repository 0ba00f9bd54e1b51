package sqlstore

import (
	"context"
	"fmt"
	"os"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/idgen/snowflake"
	"github.com/corrid/corrid/internal/wait"
)

const workerColumns = "host VARCHAR(255) NOT NULL, pid BIGINT NOT NULL, started_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP"

// Workers returns Baidu's source of worker numbers: each start adds a row to
// corrid_worker and takes its key. No number is used twice, so the generator
// needs the database only to start, and [snowflake.NewCached] accepts it. But
// the layout's numbers last for only so many starts: 2 million with
// [snowflake.BaiduLong], and just 1,023 with [snowflake.Twitter]. After that,
// a start fails with [idgen.ErrExhausted].
func (db *DB) Workers() snowflake.Source { return workers{db} }

type workers struct{ db *DB }

func (w workers) Claim(ctx context.Context, req snowflake.Request) (snowflake.Lease, error) {
	host, _ := os.Hostname() // It is only for people who read the table.
	// Not every driver gives up on a server that hangs.
	number, err := wait.Call(ctx, func() (int64, error) {
		return w.db.newKey(ctx, "corrid_worker", w.db.insertWorker, host, os.Getpid())
	})
	if err == nil && number >= req.Workers {
		err = fmt.Errorf("%w: this is start number %d, and the layout allows %d", idgen.ErrExhausted, number, req.Workers-1)
	}
	if err != nil {
		return snowflake.Lease{}, fmt.Errorf("sqlstore: taking a worker number: %w", err)
	}
	return snowflake.Lease{Worker: number, Unique: true}, nil
}
