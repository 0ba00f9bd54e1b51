// Package all is checked with -all.
package all

import (
	"context"
	"log/slog"
)

func NewServer(ctx context.Context, registerHook func(func())) {
	slog.Info("a") // want `slog's Info`
}

type bus struct{ hooks []func() }

func (b *bus) Subscribe(hook func()) { b.hooks = append(b.hooks, hook) }

func Setup(ctx context.Context, b *bus) {
	b.Subscribe(func() { slog.Info("a") }) // want `no fix, because this closure may also run for other requests`
}
