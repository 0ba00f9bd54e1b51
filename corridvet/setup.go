package corridvet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// These checks find set-up that is missing. They have no fixes, because it
// changes what a program logs, and only its author knows where it belongs.

var startsServer = api{
	httpPath: {"ListenAndServe", "ListenAndServeTLS", "Serve", "ServeTLS", "Server"},
	grpcPath: {"NewServer"}, ginPath: {"New", "Default"},
}

// checkMain finds a program that serves requests and does not set corrid up.
func (c *checker) checkMain(cur inspector.Cursor) *finding {
	decl, ok := cur.Node().(*ast.FuncDecl)
	if !ok || decl.Name.Name != "main" || decl.Recv != nil || c.pass.Pkg.Name() != "main" {
		return nil
	}
	if !c.programUses(startsServer) && !c.programImports(echoPath) {
		return nil
	}
	switch {
	case !c.programUses(setsUp):
		return newFinding(cur, "setup", "this program serves requests and never calls corrid.Setup: call %s", c.setupAdvice())
	case c.programUses(api{logrusPath: {"WithContext", "WithField", "WithFields", "WithError"}}) && !c.hasHook(logrusctxPath):
		return newFinding(cur, "setup", "logrus's standard logger does not write the ID: call logrus.AddHook(logrusctx.Hook())")
	case c.programImports(zerologPath+"/log") && !c.hasHook(zerologctxPath):
		return newFinding(cur, "setup", "zerolog's global logger does not write the ID: set log.Logger = log.Hook(zerologctx.Hook())")
	}
	return nil
}

// setupAdvice returns the call that sends hop records to the program's own logger.
func (c *checker) setupAdvice() string {
	if adapter := adapterFor(c.programImports); adapter != "logctx" {
		return "corrid.Setup(nil, " + adapter + ".WithHopLog(logger))"
	}
	return "corrid.Setup(handler) with its slog handler, or corrid.Setup(nil) after any slog.SetDefault"
}

// adapterFor returns the name of corrid's package for the logger that is imported.
func adapterFor(imports func(pkg string) bool) string {
	switch {
	case imports(zapPath):
		return "zapctx"
	case imports(zerologPath) || imports(zerologPath+"/log"):
		return "zerologctx"
	case imports(logrusPath):
		return "logrusctx"
	}
	return "logctx"
}

func (c *checker) programImports(pkg string) bool {
	return slices.ContainsFunc(c.program(), func(file *neighbour) bool { return !file.isTest() && file.importsPackage(pkg) })
}

func (c *checker) hasHook(pkg string) bool { return c.programUses(api{pkg: {"Hook"}}) }

// checkNewLogger finds a logger that will not read the contexts that it is given.
func (c *checker) checkNewLogger(cur inspector.Cursor) *finding {
	call, ok := cur.Node().(*ast.CallExpr)
	if !ok {
		return nil
	}
	advice := ""
	switch fn := c.callee(call); {
	case is(fn, logrusPath, "New") && !c.hasHook(logrusctxPath):
		advice = "call AddHook(logrusctx.Hook()) on it"
	case is(fn, zerologPath, "New") && !c.hasHook(zerologctxPath):
		advice = "add .Hook(zerologctx.Hook())"
	case is(fn, zerologPath+"/hlog", "NewHandler") && !c.programUses(api{zerologctxPath: {"Logger"}}):
		advice = "in a middleware after this one, pass on r.WithContext(zerologctx.Logger(ctx, *zerolog.Ctx(ctx)).WithContext(ctx))"
	case is(fn, slogPath, "New") && c.anyOrigin(call.Args[0], c.isPlainHandler) && !c.programUses(hooksSlog):
		advice = "give its handler to corrid.Setup, or wrap it in logctx.NewHandler"
	case is(fn, gormPath, "Open") && c.hasDefaultGORMLogger(call):
		return newFinding(cur, "setup", "GORM's default logger does not write the ID: set Config.Logger to "+
			"logger.NewSlogLogger(slog.Default(), logger.Config{LogLevel: logger.Warn, SlowThreshold: 200 * time.Millisecond}), after corrid.Setup")
	default:
		return nil
	}
	return newFinding(cur, "setup", "this logger does not write the ID: %s", advice)
}

func (c *checker) isPlainHandler(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && is(c.callee(call), slogPath, "NewJSONHandler", "NewTextHandler")
}

func (c *checker) hasDefaultGORMLogger(open *ast.CallExpr) bool {
	for _, option := range open.Args[1:] {
		if address, ok := option.(*ast.UnaryExpr); !ok || c.object(address.X) != nil {
			return false // made elsewhere
		}
	}
	return !c.mentions(open, api{gormPath: {"Logger"}}.has) || c.mentions(open, api{gormPath + "/logger": {"Default"}}.has)
}

// checkLoggerFunc finds a function such as logger.For(ctx) that makes a logger
// from a context and leaves out the ID. Its callers have no findings.
func (c *checker) checkLoggerFunc(cur inspector.Cursor) *finding {
	decl, ok := cur.Node().(*ast.FuncDecl)
	if !ok || decl.Body == nil || !c.takesContext(cur) || c.isLifecycle(cur) {
		return nil
	}
	result := firstResult(c.signature(cur).Results())
	if !isLoggerType(result) || !isLoggerLibrary(pathOf(typeName(result))) && !c.all && !loggerName.MatchString(typeName(result).Name()) {
		return nil
	}
	isGiven := func(e ast.Expr) bool { return e != nil && holdsContext(c.info.TypeOf(e)) }
	mayBind := anyNode(decl.Body, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.CallExpr: // it binds the logger, or has another function do so
			return c.namesID(n) || c.givesContext(n) || readsID.has(c.callee(n)) ||
				isLoggerType(firstResult(c.info.TypeOf(n))) && !isLoggerLibrary(pathOf(c.callee(n))) && slices.ContainsFunc(n.Args, isGiven)
		case *ast.TypeAssertExpr: // it takes out one that was stored, which checkStoredLogger sees
			return n.Type == nil || isLoggerType(c.info.TypeOf(n.Type))
		case *ast.KeyValueExpr: // the logger keeps the context
			return isGiven(n.Value)
		case *ast.CompositeLit:
			return slices.ContainsFunc(n.Elts, isGiven)
		case *ast.AssignStmt:
			_, toField := n.Lhs[0].(*ast.SelectorExpr)
			return toField && isGiven(n.Rhs[0])
		}
		return false
	})
	if mayBind {
		return nil
	}
	adapter := adapterFor(func(pkg string) bool {
		return slices.ContainsFunc(c.pass.Pkg.Imports(), func(imported *types.Package) bool { return imported.Path() == pkg })
	})
	return newFinding(cur, "log", "%s makes a logger from a context and leaves out the ID: pass the logger through %s.Logger(ctx, logger) here",
		decl.Name.Name, adapter)
}
