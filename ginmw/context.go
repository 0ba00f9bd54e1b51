package ginmw

import (
	"context"

	"github.com/gin-gonic/gin"

	"github.com/corrid/corrid/internal/framework"
)

// request lets corrid's functions find the ID in a *gin.Context, or in a copy of one.
type request struct{ began context.Context }

var _ framework.Request = request{}

func (r request) Contexts(ctx context.Context) (current, began context.Context) {
	if c, ok := ctx.Value(gin.ContextKey).(*gin.Context); ok && c.Request != nil {
		return c.Request.Context(), r.began
	}
	return r.began, r.began
}

// Parent avoids deriving from c itself. Handlers put a derived context back in
// c.Request, and with ContextWithFallback that would make it its own ancestor.
func (request) Parent(ctx context.Context) context.Context {
	if c, ok := ctx.(*gin.Context); ok && c.Request != nil {
		return withKeys{c.Request.Context(), c}
	}
	return ctx
}

// withKeys is a request's context with the values that c has of its own.
type withKeys struct {
	context.Context
	c *gin.Context
}

func (k withKeys) Value(key any) any {
	if key == gin.ContextKey || key == gin.ContextRequestKey {
		return k.c.Value(key)
	}
	if name, ok := key.(string); ok {
		if value, ok := k.c.Get(name); ok {
			return value
		}
	}
	return k.Context.Value(key)
}
