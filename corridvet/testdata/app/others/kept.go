package others

import (
	"context"
	"database/sql"
	"sync"

	"example.com/app/others/pool"
	"github.com/corrid/corrid/correlation"
)

// Ways to keep a context for later requests.

type keeper struct {
	service
	ctx      context.Context
	all      []context.Context
	byName   sync.Map
	sessions []*pool.Session
	inner    *service
	tx       *sql.Tx
	idle     chan *sql.Tx
}

func (k *keeper) Keep(ctx context.Context, db *sql.DB) {
	k.declare(context.Background()) // want `no fix, because the context may be kept`
	k.derive(context.Background())  // want `no fix, because the context may be kept`
	k.file(context.Background())    // want `no fix, because the context may be kept`
	k.detach(context.Background())  // want `no fix, because the context may be kept`
	value := k.declare
	value(context.Background()) // want `no fix, because the context may be kept`

	k.sessions = append(k.sessions, k.pool.Session(context.TODO())) // want `no fix, because the context may be kept`
	k.inner = &service{session: k.pool.Session(context.TODO())}     // want `no fix, because the context may be kept`
	k.byName.Store("k", k.pool.Session(context.TODO()))             // want `no fix, because the context may be kept`
	k.tx, _ = db.Begin()                                            // want `no fix, because the context may be kept`

	k.bind(context.Background()) // want `no fix, because the context may be kept`
	tx, _ := db.Begin()          // want `no fix, because the context may be kept`
	k.idle <- tx

	k.all = append(k.all, context.Background())
	k.byName.Store("k", context.Background())
}

func (k *keeper) declare(ctx context.Context) {
	var own = ctx
	k.ctx = own
}

func limit(ctx context.Context) (context.Context, func()) { return context.WithCancel(ctx) }

func (k *keeper) derive(ctx context.Context) { k.ctx, k.done = limit(ctx) }
func (k *keeper) file(ctx context.Context)   { k.byName.Store("k", ctx) }
func (k *keeper) detach(ctx context.Context) { go k.pump(correlation.Detach(ctx)) }

func (k *keeper) bind(ctx context.Context) { k.done = later(ctx) }
func later(ctx context.Context) func()     { return func() { do(ctx, 0) } }
