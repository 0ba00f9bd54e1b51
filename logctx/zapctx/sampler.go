package zapctx

import (
	"reflect"

	"go.uber.org/zap/zapcore"
)

// zap exports none of its cores' types.
var (
	writerType  = reflect.TypeOf(zapcore.NewCore(nil, nil, nil))
	samplerType = reflect.TypeOf(zapcore.NewSamplerWithOptions(nil, 0, 0, 0))
	teeType     = reflect.TypeOf(zapcore.NewTee(nil, nil))
	lazyType    = reflect.TypeOf(zapcore.NewLazyWith(nil, nil))
)

// isStock reports whether c is zap's own writing core, alone or under its
// sampler, as zap.NewProduction builds it.
func isStock(c zapcore.Core) bool {
	if reflect.TypeOf(c) == samplerType {
		c = *below(reflect.ValueOf(c))
	}
	return reflect.TypeOf(c) == writerType
}

// unsampled returns c without its samplers. It finds those that are under zap's
// own cores and ours, and leaves c as it is.
func unsampled(c zapcore.Core) zapcore.Core {
	if ours, ok := c.(*core); ok {
		clone := *ours
		clone.Core, clone.root = unsampled(ours.Core), unsampled(ours.root)
		return &clone
	}
	if l, ok := c.(*lazy); ok {
		return unsampled(l.get())
	}
	switch v := reflect.ValueOf(c); {
	case v.Type() == writerType:
		return c
	case v.Type() == samplerType:
		return unsampled(*below(v))
	case v.Type() == lazyType:
		return unsampled(c.With(nil))
	case v.Type() == teeType:
		branches := make([]zapcore.Core, v.Len())
		for i := range branches {
			branches[i] = unsampled(v.Index(i).Interface().(zapcore.Core))
		}
		return zapcore.NewTee(branches...)
	case v.Kind() == reflect.Pointer && v.Type().Elem().PkgPath() == teeType.PkgPath() && below(v) != nil: // hooks, or a level filter
		clone := reflect.New(v.Type().Elem())
		clone.Elem().Set(v.Elem())
		*below(clone) = unsampled(*below(v))
		return clone.Interface().(zapcore.Core)
	default:
		return c
	}
}

// below returns the field in which one of zap's cores has the next, or nil.
func below(c reflect.Value) *zapcore.Core {
	for i := range c.Elem().NumField() {
		if field := c.Elem().Field(i); field.Type() == reflect.TypeFor[zapcore.Core]() {
			return (*zapcore.Core)(field.Addr().UnsafePointer())
		}
	}
	return nil
}
