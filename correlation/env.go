package correlation

import (
	"context"
	"os"
	"slices"
	"strings"
)

const envVar = "CORRELATION_ID"

// Environ returns a copy of env in which CORRELATION_ID is the ID in ctx, for
// a child process. As in [os/exec.Cmd], a nil env means this process's own.
// If ctx has no ID, Environ returns env.
func Environ(ctx context.Context, env []string) []string {
	id := FromContext(ctx)
	if id == "" {
		return env
	}
	if env == nil {
		env = os.Environ()
	}
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, envVar+"=") })
	return append(env, envVar+"="+id)
}

// StartFromEnv is [Propagator.StartFromEnv] with the [Default] propagator.
func StartFromEnv(ctx context.Context) context.Context { return Default().StartFromEnv(ctx) }

// StartFromEnv is like [Propagator.Start], but takes the ID in this process's
// CORRELATION_ID variable, if there is a valid one. Nothing else reads that
// variable, or a server started with it would give every request one ID.
func (p *Propagator) StartFromEnv(ctx context.Context) context.Context {
	var in inbound
	if value := os.Getenv(envVar); value != "" {
		in.offer(value, SourceEnv, "")
	}
	return p.startJob(ctx, &in)
}
