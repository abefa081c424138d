package graph

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// An origin is the calls that made a node.
type origin struct {
	calls *[32]uintptr
	of    *node // unless nil, the node whose gradient it is part of
}

func (g *Graph) origin() origin {
	if g.differentiating != nil {
		return origin{g.differentiating.origin.calls, g.differentiating}
	}
	o := origin{calls: new([32]uintptr)}
	runtime.Callers(3, o.calls[:])
	return o
}

// moduleRoot is the folder of this module's source, as file names in stack traces begin.
var moduleRoot = func() string {
	_, file, _, _ := runtime.Caller(0)
	return path.Dir(path.Dir(file)) + "/"
}()

// suffix returns " (at file:line)" for the innermost call from the user's own
// code, or nothing if the user wrote none, as with our own command.
func (o origin) suffix() string {
	if o.calls == nil {
		return ""
	}
	for frames := runtime.CallersFrames(o.calls[:]); ; {
		frame, more := frames.Next()
		library := strings.HasPrefix(frame.File, moduleRoot) && !strings.HasSuffix(frame.File, "_test.go")
		switch {
		case library && strings.HasPrefix(frame.Function, "main."), strings.HasPrefix(frame.Function, "golang.org/x/sync/"):
			return ""
		case !library && frame.File != "" && !isSupport(frame.Function):
			return fmt.Sprintf(" (at %s:%d)", path.Base(frame.File), frame.Line)
		case !more:
			return ""
		}
	}
}

// isSupport reports whether a function is one through which our code calls itself.
func isSupport(function string) bool {
	owner, _, _ := strings.Cut(function, ".")
	return owner == "runtime" || owner == "sync" || owner == "slices" || owner == "encoding/json" || owner == "gorgonia"
}

// describe names a node for an error.
func (n *node) describe() string {
	switch {
	case n.origin.of != nil:
		return "the gradient of " + n.origin.of.describe()
	case n.leaf != nil:
		return fmt.Sprintf("%q%s", n.name, n.origin.suffix())
	}
	return n.name + n.origin.suffix()
}
