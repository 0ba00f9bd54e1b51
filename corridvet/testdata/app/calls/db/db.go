package db

import (
	"context"
	"time"
)

// Ctx is exported, so main may replace it with one that is cancelled.
var Ctx = context.Background()

type DB struct{ ctx context.Context }

func (d *DB) WithContext(ctx context.Context) *DB { return &DB{ctx} }
func (d *DB) Exec() error                         { return d.ExecContext(d.ctx) }
func (d *DB) ExecContext(context.Context) error   { return nil }

func (d *DB) Save(ctx context.Context) {
	d.ExecContext(Ctx) // want `Ctx is shared by all requests`
}

type Conn struct{}

func (Conn) Flush() error                           { return nil }
func (Conn) FlushWithContext(context.Context) error { return nil }

// Command is like cobra's: Execute uses the context that it was given.
type Command struct{ ctx context.Context }

func (c *Command) SetContext(ctx context.Context)           { c.ctx = ctx }
func (c *Command) Execute() error                           { return c.ctx.Err() }
func (c *Command) ExecuteContext(ctx context.Context) error { return ctx.Err() }

func (c Conn) Get(key string) error                   { return c.GetContext(context.Background(), key) }
func (Conn) GetContext(context.Context, string) error { return nil }
func (Conn) PutContext(context.Context, string) error { return nil }

func (c Conn) Put(key string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return c.PutContext(ctx, key)
}
