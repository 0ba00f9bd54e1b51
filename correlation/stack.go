package correlation

import (
	"cmp"
	"net/http"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
)

type panicked struct {
	text  string
	stack string // empty for http.ErrAbortHandler
}

// describePanic must be called while the panic's frames are on the stack.
func describePanic(value any) *panicked {
	if value == nil {
		return nil
	}
	p := &panicked{text: printable(redacted(value), maxText)}
	if value != any(http.ErrAbortHandler) {
		p.stack = shorten(stackFromPanic(string(debug.Stack())), maxStack)
	}
	return p
}

// stackFromPanic removes from a goroutine's stack the frames that are recording
// the panic, so that it starts where the panic did.
func stackFromPanic(stack string) string {
	header, _, _ := strings.Cut(stack, "\n")
	if _, frames, found := strings.Cut(stack, "\npanic("); found {
		return header + "\npanic(" + frames
	}
	return stack
}

// plumbing has the prefixes of functions that make a call for someone else.
var plumbing = func() []string {
	module := strings.TrimSuffix(reflect.TypeFor[Call]().PkgPath(), "correlation")
	return []string{"net/http", "runtime.", "google.golang.org/grpc", module + "correlation.", module + "httpmw.", module + "grpcmw.", module + "kafka"}
}()

// clientEntries are where a call enters its client. Frames above are the
// client's middleware, even if the user wrote them.
var clientEntries = []string{
	"net/http.(*Client).do", "google.golang.org/grpc.(*ClientConn).Invoke", "google.golang.org/grpc.(*ClientConn).NewStream",
}

// userCaller returns file:line of the user's code that is making a call. If no
// such code is on the stack, it returns the library that is.
func userCaller() string {
	var pcs [64]uintptr
	var all []runtime.Frame
	for frames, more := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])]), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		all = append(all, frame)
	}
	entry := slices.IndexFunc(all, func(f runtime.Frame) bool { return slices.Contains(clientEntries, f.Function) })

	library := ""
	for _, frame := range all[entry+1:] {
		isPlumbing := slices.ContainsFunc(plumbing, func(prefix string) bool { return strings.HasPrefix(frame.Function, prefix) })
		if isPlumbing || strings.HasSuffix(frame.File, ".pb.go") {
			continue
		}
		place := frame.File + ":" + strconv.Itoa(frame.Line)
		if !strings.Contains(frame.File, "@v") && !strings.Contains(frame.File, "/vendor/") { // not a dependency
			return place
		}
		library = cmp.Or(library, place)
	}
	return cmp.Or(library, "unknown")
}
