package study

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// machine names what a result may depend on, besides the seed.
func machine() string {
	return fmt.Sprintf("%s, Gorgonia %s, %s, %s back end", runtime.Version(), gorgoniaVersion(), processor(), graph.Backend())
}

func gorgoniaVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "gorgonia.org/gorgonia" {
				return module.Version
			}
		}
	}
	return "(unknown version)"
}

// processor returns the processor's name where Linux tells it, and the platform.
func processor() string {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // absent elsewhere
	for line := range strings.Lines(string(info)) {
		if key, name, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return fmt.Sprintf("%s (%s)", strings.TrimSpace(name), platform)
		}
	}
	return platform
}
