package sources

import (
	"context"
	"log/slog"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/corrid/corrid/correlation"
)

func Derived(c *gin.Context) {
	ctx, cancel := context.WithTimeout(c, time.Second)
	defer cancel()
	work(ctx)
	submit(func() {
		slog.Info("a") // want `use InfoContext\(requestCtx, ...\), with requestCtx := correlation.Detach\(ctx\) before the closure`
	})
}

func NotDerived(c *gin.Context) {
	ctx := c.Request.Context()
	work(ctx)
	go func() { slog.Info("a") }() // want `InfoContext\(ctx, `
}

// A handler in another package may pass c as ctx.
func Service(ctx context.Context) {
	go func() { slog.Info("a") }()                         // want `InfoContext\(requestCtx, `
	time.AfterFunc(time.Second, func() { slog.Info("a") }) // want `InfoContext\(requestCtx, `
	transact(func() { slog.Info("a") })                    // want `InfoContext\(ctx, `
}

func Job(ctx context.Context) {
	go func() {
		ctx = correlation.Start(ctx)
		slog.Info("a") // want `InfoContext\(ctx, `
	}()
}

func submit(f func())   { go f() }
func transact(f func()) { f() }
