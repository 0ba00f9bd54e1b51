package corridvet

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// A logFamily is a set of functions that write a record and take no context.
type logFamily struct {
	library string
	path    string
	owners  []string // the types that they are methods of; "" for plain functions
	names   *regexp.Regexp
	fix     func(*fix, *ast.CallExpr) // nil if there is none
}

var logFamilies = []logFamily{
	{"slog", slogPath, []string{"", "Logger"}, regexp.MustCompile(`^(Debug|Info|Warn|Error)$`), fixSlog},
	{"zap", zapPath, []string{"Logger", "SugaredLogger"}, regexp.MustCompile(`^(Debug|Info|Warn|Error|D?Panic|Fatal|Log|Check)(f|w|ln)?$`), fixZap},
	{"zerolog", zerologPath, []string{"Event"}, regexp.MustCompile(`^(Msg|Msgf|MsgFunc|Send)$`), fixZerolog},
	{"zerolog", zerologPath, []string{"Logger"}, regexp.MustCompile(`^Print(f|ln)?$`), fixZerologPrint},
	{"zerolog", zerologPath + "/log", []string{""}, regexp.MustCompile(`^Printf?$`), fixZerologPrint},
	{
		"logrus", logrusPath, []string{"", "Logger", "Entry", "FieldLogger", "Ext1FieldLogger"},
		regexp.MustCompile(`^(Trace|Debug|Info|Print|Warn|Warning|Error|Fatal|Panic|Log)(f|ln)?$`), fixLogrus,
	},
	{"log", "log", []string{"", "Logger"}, regexp.MustCompile(`^Print(f|ln)?$`), nil},
}

// unboundLogCall returns the family of the call at cur, if that writes a record with no ID.
func (c *checker) unboundLogCall(cur inspector.Cursor) *logFamily {
	call, ok := cur.Node().(*ast.CallExpr)
	if !ok {
		return nil
	}
	fn, recv, owner := c.callee(call), c.receiver(call), ""
	if name := receiverName(fn); name != nil {
		owner = name.Name()
	}
	if pathOf(fn) == logrusPath && recv != nil && types.IsInterface(c.info.TypeOf(recv)) && pathOf(member(c.info.TypeOf(recv), "WithFields")) == logrusPath {
		owner = "FieldLogger" // whichever smaller interface declares the method
	}
	i := slices.IndexFunc(logFamilies, func(family logFamily) bool {
		return family.path == pathOf(fn) && slices.Contains(family.owners, owner) && family.names.MatchString(fn.Name())
	})
	if i < 0 || owner != "" && recv == nil || c.namesID(call) || recv != nil && c.usesBoundLogger(call) {
		return nil
	}
	return &logFamilies[i]
}

// usesBoundLogger reports whether the receiver of a method call is, or embeds, a bound logger.
func (c *checker) usesBoundLogger(call *ast.CallExpr) bool {
	for ok := true; ok && c.receiver(call) != nil; call, ok = ast.Unparen(c.receiver(call)).(*ast.CallExpr) {
		for _, field := range c.embeddedPath(call) {
			if c.bound.at(field.Origin(), call.Pos()) {
				return true
			}
		}
		if c.isBound(c.receiver(call)) {
			return true
		}
	}
	return false
}

func (c *checker) checkLogCall(cur inspector.Cursor) *finding {
	family := c.unboundLogCall(cur)
	if family == nil {
		return nil
	}
	src, ok := c.sourceAt(cur)
	if !ok {
		return nil
	}
	call := cur.Node().(*ast.CallExpr)
	name := c.callee(call).Name()
	f := src.finding(cur, "log", "%s's %s writes a record without the ID: %s", family.library, name, logAdvice(family.library, c.callee(call), src.advised()))
	if family.fix != nil {
		f.fix = c.newFix(cur, src)
		family.fix(f.fix, call)
		if family.path == logrusPath || family.path == zerologPath {
			f.fix.keepContextOf(c.receiver(call))
		}
	}
	return f
}

func logAdvice(library string, fn types.Object, ctx string) string {
	switch library {
	case "slog":
		return "use " + fn.Name() + "Context(" + ctx + ", ...)"
	case "zap":
		if receiverName(fn).Name() == "SugaredLogger" {
			return "log with zapctx.Logger(" + ctx + ", logger.Desugar()).Sugar()"
		}
		return "log with zapctx.Logger(" + ctx + ", logger)"
	case "zerolog":
		return "add .Ctx(" + ctx + ") to the event"
	case "logrus":
		if isAbstract(fn) {
			return "log with logrusctx.Logger(" + ctx + ", logger)"
		}
		return "add .WithContext(" + ctx + ")"
	}
	return "use a logger that takes a context, as in slog.InfoContext(" + ctx + ", ...)"
}

func fixSlog(f *fix, call *ast.CallExpr) {
	name := f.callee(call).Name() + "Context"
	f.rename(call, name, name)
	f.prependArgument(call, f.context())
}

// fixZap binds the start of a chain of calls, so that the ID stays above a zap.Namespace.
func fixZap(f *fix, call *ast.CallExpr) {
	for {
		inner, ok := ast.Unparen(f.receiver(call)).(*ast.CallExpr)
		if !ok || !is(receiverName(f.callee(inner)), zapPath, "Logger", "SugaredLogger") || f.receiver(inner) == nil {
			break
		}
		call = inner
	}
	before, after := f.qualify(zapctxPath, "Logger")+"("+f.context()+", ", ")"
	path, isPointer := f.pathToReceiver(call)
	if receiverName(f.callee(call)).Name() == "SugaredLogger" {
		after = ".Desugar()).Sugar()"
	} else if !isPointer {
		before += "&"
	}
	f.wrap(f.receiver(call), before, path+after)
}

// fixZerolog adds Ctx after the call that starts the event, or else before the one that ends it.
func fixZerolog(f *fix, call *ast.CallExpr) {
	if member(receiverName(f.callee(call)).Type(), "Ctx") == nil {
		f.abandon() // zerolog before 1.30
	}
	for {
		inner, ok := ast.Unparen(f.receiver(call)).(*ast.CallExpr)
		if !ok || !is(receiverName(f.callee(inner)), zerologPath, "Event") || f.receiver(inner) == nil {
			break
		}
		call = inner
	}
	path, _ := f.pathToReceiver(call)
	f.insert(f.receiver(call).End(), path+".Ctx("+f.context()+")")
}

// fixZerologPrint spells out what Print does, which is to log at the debug level.
func fixZerologPrint(f *fix, call *ast.CallExpr) {
	fn := f.callee(call)
	debug := fn.Pkg().Scope().Lookup("Debug")
	if owner := receiverName(fn); owner != nil {
		debug = member(owner.Type(), "Debug")
	}
	if member(firstResult(debug.(*types.Func).Signature().Results()), "Ctx") == nil {
		f.abandon()
	}
	event := "Debug().Ctx(" + f.context() + ")"
	if fn.Name() == "Printf" {
		f.rename(call, "Debug", event+".Msgf")
		return
	}
	for _, arg := range call.Args {
		if _, plain := f.info.TypeOf(arg).(*types.Basic); !plain {
			f.withhold("the arguments would be formatted even when the debug level is off")
		}
	}
	f.rename(call, "Debug", event+".Msg("+f.qualify("fmt", "Sp"+fn.Name()[1:]))
	f.insert(call.Rparen, ")")
}

func fixLogrus(f *fix, call *ast.CallExpr) {
	f.rename(call, "WithContext", "WithContext("+f.context()+")."+f.callee(call).Name())
}

// keepContextOf withholds a fix that gives a context to a logrus or zerolog
// logger, if that may have one. The logger is nil for a package's function.
func (f *fix) keepContextOf(logger ast.Expr) {
	if logger != nil && f.anyOrigin(logger, func(e ast.Expr) bool {
		p := f.paramOf(f.object(e))
		return f.givesContext(e) || p.fn == f.src.owner && !f.allCallsInSight(p) &&
			(api{logrusPath: {"Entry"}, zerologPath: {"Event"}}).has(typeName(p.Type()))
	}) {
		f.withhold(doubtReplaces)
	}
}
