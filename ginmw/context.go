package ginmw

import (
	"context"

	"github.com/gin-gonic/gin"

	"github.com/corrid/corrid/internal/hop"
)

func init() { hop.Framework = framework{} }

// framework lets corrid's functions take a *gin.Context.
type framework struct{}

// Hidden finds the request's context, which a *gin.Context hides unless the
// engine has ContextWithFallback.
func (framework) Hidden(ctx context.Context) context.Context {
	c, _ := ctx.Value(gin.ContextKey).(*gin.Context)
	if c == nil || c.Request == nil {
		return nil
	}
	// A handler that gives the request a context made from c cuts ours off.
	if w, ok := c.Writer.(*writer); ok && hop.Find(c.Request.Context()) == nil {
		return w.x.Request.Context()
	}
	return c.Request.Context()
}

// Parent avoids deriving from c itself. Handlers put a derived context back in
// c.Request, and with ContextWithFallback that would make it its own ancestor.
func (framework) Parent(ctx context.Context) context.Context {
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
