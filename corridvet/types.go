package corridvet

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

const (
	corridPath      = "github.com/corrid/corrid"
	correlationPath = corridPath + "/correlation"
	echomwPath      = corridPath + "/echomw"
	echo5mwPath     = corridPath + "/echo5mw"
	ginmwPath       = corridPath + "/ginmw"
	grpcmwPath      = corridPath + "/grpcmw"
	httpmwPath      = corridPath + "/httpmw"
	logctxPath      = corridPath + "/logctx"
	logrusctxPath   = logctxPath + "/logrusctx"
	zapctxPath      = logctxPath + "/zapctx"
	zerologctxPath  = logctxPath + "/zerologctx"

	echoPath       = "github.com/labstack/echo/v4"
	franzPath      = "github.com/twmb/franz-go/pkg/kgo"
	gormPath       = "gorm.io/gorm"
	ginPath        = "github.com/gin-gonic/gin"
	grpcPath       = "google.golang.org/grpc"
	h2cPath        = "golang.org/x/net/http2/h2c"
	httpPath       = "net/http"
	logrusPath     = "github.com/sirupsen/logrus"
	oldContextPath = "golang.org/x/net/context"
	otelTracePath  = "go.opentelemetry.io/otel/trace"
	slogPath       = "log/slog"
	zapPath        = "go.uber.org/zap"
	zerologPath    = "github.com/rs/zerolog"
)

// pathOf returns the path of the package that declares obj, or "".
func pathOf(obj types.Object) string {
	if obj == nil || obj.Pkg() == nil {
		return ""
	}
	return obj.Pkg().Path()
}

// within reports whether path is one of roots or below one.
func within(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		rest, ok := strings.CutPrefix(path, root)
		return ok && (rest == "" || rest[0] == '/')
	})
}

// is reports whether obj is declared in the package path, under one of names.
func is(obj types.Object, path string, names ...string) bool {
	return obj != nil && pathOf(obj) == path && slices.Contains(names, obj.Name())
}

// isStandard reports whether a package is in the standard library.
func (c *checker) isStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return path != "" && !strings.Contains(first, ".") && !c.inModule(path)
}

func isLoggerLibrary(path string) bool {
	return path == slogPath || path == zapPath || path == zerologPath || path == logrusPath
}

// isAbstract is true of an interface's method, and of nil, which is the callee
// of a function value. Either may stand for any code.
func isAbstract(fn types.Object) bool {
	f, ok := fn.(*types.Func)
	return !ok || f.Signature().Recv() != nil && types.IsInterface(f.Signature().Recv().Type())
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

func pointee(t types.Type) (elem types.Type, isPointer bool) {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		return p.Elem(), true
	}
	return t, false
}

func isPointerType(t types.Type) bool {
	_, ok := pointee(t)
	return ok
}

// typeName returns the declaration of t or of what t points to, or nil.
func typeName(t types.Type) types.Object {
	t, _ = pointee(t)
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj()
	}
	return nil
}

// receiverName returns the declaration of the type that fn is a method of, or nil.
func receiverName(fn types.Object) types.Object {
	if fn, ok := fn.(*types.Func); ok && fn.Signature().Recv() != nil {
		return typeName(fn.Signature().Recv().Type())
	}
	return nil
}

// member returns the exported field or method of t with that name, or nil.
func member(t types.Type, name string) types.Object {
	if t == nil {
		return nil
	}
	obj, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	return obj
}

// firstResult returns t, or its first part if it is the type of a call with several results.
func firstResult(t types.Type) types.Type {
	if tuple, ok := t.(*types.Tuple); ok && tuple.Len() > 0 {
		return tuple.At(0).Type()
	}
	return t
}

// isContext is true of context.Context and of interfaces that embed it.
func isContext(t types.Type) bool {
	if t == nil || !types.IsInterface(t) {
		return false
	}
	for _, name := range []string{"Deadline", "Done", "Err", "Value"} {
		if t != futureContext && pathOf(member(t, name)) != "context" {
			return false
		}
	}
	return true
}

// passesAsContext is also true of other types that can be given as one, such as *gin.Context.
func passesAsContext(t types.Type) bool {
	return member(t, "Deadline") != nil && member(t, "Done") != nil && member(t, "Value") != nil
}

// A carrier is a type from which a handler gets the request's context.
type carrier struct {
	selector string // what to write after a value to get the context
	pooled   bool   // the framework reuses the value for later requests
}

// carrierOf looks at members, so that it also knows a type that embeds a carrier.
func carrierOf(t types.Type) (carrier, bool) {
	if typeName(t) == nil {
		return carrier{}, false
	}
	request, context := member(t, "Request"), member(t, "Context")
	switch {
	case is(typeName(t), httpPath, "Request"):
		return carrier{selector: ".Context()"}, true
	case pathOf(request) == ginPath:
		return carrier{selector: ".Request.Context()", pooled: true}, true
	case within(pathOf(request), "github.com/labstack/echo") && is(receiverName(request), pathOf(request), "Context"):
		return carrier{selector: ".Request().Context()", pooled: true}, true
	case is(receiverName(context), "github.com/gofiber/fiber/v3", "Ctx", "DefaultCtx", "CustomCtx"):
		return carrier{selector: ".Context()", pooled: true}, true
	case is(receiverName(context), grpcPath, "ServerStream"):
		return carrier{selector: ".Context()"}, true
	}
	return carrier{}, false
}

func isCarrier(t types.Type) bool {
	_, ok := carrierOf(t)
	return ok
}

func holdsContext(t types.Type) bool { return isContext(t) || isCarrier(t) }

// isLocal is true of parameters and local variables.
func isLocal(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	return ok && !v.IsField() && !isGlobal(v)
}

func isGlobal(obj types.Object) bool {
	return obj != nil && obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope()
}

func contains(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}
