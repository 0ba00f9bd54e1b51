package logctx

import (
	"fmt"
	"log"
	"log/slog"
	"path"
	"reflect"
	"runtime"
)

// isBuiltin reports whether h is the handler that slog starts with. That one
// writes through the log package, and slog.SetDefault points the log package
// at the new default handler, so a default that wraps it would deadlock.
func isBuiltin(h slog.Handler) bool { return reflect.TypeOf(h).String() == "*slog.defaultHandler" }

// redirected returns a copy of the built-in handler h, with its attributes and
// groups. Once the default has changed, it writes where the log package does now.
// slog offers no way to do that, so the copy's private output function is replaced.
func redirected(h slog.Handler) slog.Handler {
	own := reflect.New(reflect.TypeOf(h).Elem())
	own.Elem().Set(reflect.ValueOf(h).Elem())
	field := own.Elem().FieldByName("output")
	if !field.IsValid() || field.Type() != reflect.TypeFor[func(uintptr, []byte) error]() {
		return slog.NewTextHandler(log.Writer(), nil) // a later Go has changed it
	}
	output := (*func(uintptr, []byte) error)(field.Addr().UnsafePointer())

	const fileFlags = log.Lshortfile | log.Llongfile // with these, logger would name this file
	original, flags := *output, log.Flags()
	logger := log.New(log.Writer(), log.Prefix(), flags&^fileFlags)
	*output = func(pc uintptr, line []byte) error {
		if isBuiltin(slog.Default().Handler()) {
			return original(pc, line)
		}
		if flags&fileFlags != 0 && pc != 0 {
			frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
			if flags&log.Lshortfile != 0 {
				frame.File = path.Base(frame.File)
			}
			line = fmt.Appendf(nil, "%s:%d: %s", frame.File, frame.Line, line)
		}
		return logger.Output(0, string(line))
	}
	return own.Interface().(slog.Handler)
}
