package factory

import (
	"context"

	"go.uber.org/zap"

	"github.com/corrid/corrid/logctx/zapctx"
)

type Logger interface{ Info(string, ...zap.Field) }

type Factory struct{ base *zap.Logger }

func (f Factory) For(ctx context.Context) Logger { // want `For makes a logger from a context and leaves out the ID: pass the logger through zapctx.Logger`
	if user, ok := ctx.Value("user").(string); ok {
		return f.base.With(zap.String("user", user))
	}
	return f.base
}

func (f Factory) Bound(ctx context.Context) Logger   { return zapctx.Logger(ctx, f.base) }
func (f Factory) Through(ctx context.Context) Logger { return f.Bound(ctx) }
func (f Factory) Stored(ctx context.Context) Logger  { return ctx.Value("log").(Logger) }

func (f Factory) Use(ctx context.Context) { f.For(ctx).Info("a") }
