package corridvet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// checkStoredLogger finds a logger that is put in a request's context unbound.
// Calls on a logger taken from a context are not findings, so this is the one
// place to report.
func (c *checker) checkStoredLogger(cur inspector.Cursor) *finding {
	call, ok := cur.Node().(*ast.CallExpr)
	if !ok || c.callee(call) == nil || !c.storesValue(call) {
		return nil
	}
	for _, logger := range c.operands(call) {
		t := c.info.TypeOf(logger)
		if logger == c.receiver(call) && !is(c.callee(call), zerologPath, "WithContext") {
			continue
		}
		// Outside middleware, a parameter is stored by a helper, whose callers are checked.
		if v, ok := c.object(logger).(*types.Var); ok && v.Kind() == types.ParamVar && !c.inHandler(cur) {
			continue
		}
		bind := binderOf(t)
		if c.isBound(logger) || bind == nil && !changesTypeWhenBound(t) {
			continue
		}
		if src, ok := c.sourceAt(cur); ok {
			f := src.finding(cur, "log", "the logger stored for this request writes records without the ID: bind it to %s first", src.advised())
			if bind != nil {
				f.fix = c.newFix(cur, src)
				bind(f.fix, logger)
				f.fix.keepContextOf(logger)
				if c.resultIsKept(cur, map[types.Object]bool{}) {
					f.fix.withhold(doubtKept)
				}
			}
			return f
		}
	}
	return nil
}

// inHandler reports whether a function around cur has a carrier.
func (c *checker) inHandler(cur inspector.Cursor) bool {
	for fn := range cur.Enclosing(funcNodes...) {
		if slices.ContainsFunc(c.contexts[fn.Node()], func(v *types.Var) bool { return isCarrier(v.Type()) }) {
			return true
		}
	}
	return false
}

// storesValue is true of calls like context.WithValue, logging.NewContext and Gin's c.Set.
func (c *checker) storesValue(call *ast.CallExpr) bool {
	if recv := c.receiver(call); recv != nil && isCarrier(c.info.TypeOf(recv)) {
		return c.callee(call).Name() == "Set" || c.callee(call).Name() == "Locals"
	}
	return len(call.Args) > 0 && isContext(c.info.TypeOf(call)) && passesAsContext(c.info.TypeOf(call.Args[0]))
}

// binderOf returns the fix that binds a logger of type t and keeps its type, or nil.
func binderOf(t types.Type) func(*fix, ast.Expr) {
	through := func(pkg, after string) func(*fix, ast.Expr) {
		return func(f *fix, logger ast.Expr) {
			f.wrap(logger, f.qualify(pkg, "Logger")+"("+f.context()+", ", after)
		}
	}
	_, isPointer := pointee(t)
	switch name := typeName(t); {
	case isPointer && is(name, slogPath, "Logger"):
		return through(logctxPath, ")")
	case isPointer && is(name, zapPath, "Logger"):
		return through(zapctxPath, ")")
	case isPointer && is(name, zapPath, "SugaredLogger"):
		return through(zapctxPath, ".Desugar()).Sugar()")
	case !isPointer && is(name, zerologPath, "Logger"):
		return through(zerologctxPath, ")")
	case isPointer && is(name, logrusPath, "Entry"):
		return func(f *fix, logger ast.Expr) { f.wrap(logger, "", ".WithContext("+f.detached()+")") }
	}
	return nil
}

// changesTypeWhenBound is true of loggers that get no fix, because the code that
// takes one out again may assert its type.
func changesTypeWhenBound(t types.Type) bool {
	return is(typeName(t), logrusPath, "Logger", "FieldLogger", "Ext1FieldLogger") || is(typeName(t), zerologPath, "Logger")
}
