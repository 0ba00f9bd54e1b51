// Package framework lets corrid's functions take the context type of Gin or
// Fiber, which hides the request's context, without importing either.
package framework

import "context"

// Key is the key under which a middleware stores a [Request] among the
// framework's values. It is a string because Gin answers for no other type.
const Key = "corrid.request"

// HopKey is the key of a context's hop. The value serves only to tell whether two
// contexts are in the same one.
type HopKey struct{}

// A Request finds the context of the request that a framework is serving. The
// methods get the framework's context, or one that is derived from it.
type Request interface {
	// Contexts returns the request's context as it is now, and as the middleware
	// made it. A handler may have replaced that with one which has no ID.
	Contexts(ctx context.Context) (current, began context.Context)

	// Parent returns the context to derive from in place of ctx.
	Parent(ctx context.Context) context.Context
}
