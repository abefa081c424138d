package simd

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/cpu"
)

// A Backend is a kind of machine code.
type Backend struct {
	Name        string
	VectorBytes int // 0 for "go", which has no machine code
	Registers   int // how many the user of its Assembler has
}

var (
	avx512Backend = Backend{"avx512", 64, 32}
	avx2Backend   = Backend{"avx2", 32, avx2Scratch}
	neonBackend   = Backend{"neon", 16, neonScratch}
	goBackend     = Backend{Name: "go"}
)

const backendVariable = "FUZZYGRAD_BACKEND"

// NewAssembler starts a function of so many pointers, in float32 if single, else in float64.
// It returns nil for "go". The assembler panics on a register, pointer or lane that does not exist.
func (b Backend) NewAssembler(single bool, pointers int) Assembler {
	switch b {
	case avx512Backend:
		return &avx512{x86: x86{layout: newLayout(b, single, pointers, len(x86Pointers))}}
	case avx2Backend:
		return &avx2{x86{layout: newLayout(b, single, pointers, len(x86Pointers))}}
	case neonBackend:
		return &neon{layout: newLayout(b, single, pointers, len(neonPointers))}
	}
	return nil
}

// Available returns the back ends that work here, best first. The last is always "go".
func Available() []Backend { return slices.Clone(available()) }

var available = sync.OnceValue(func() []Backend {
	var found []Backend
	if x := &cpu.X86; runtime.GOARCH == "amd64" && x.HasAVX2 && x.HasFMA {
		if x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL {
			found = append(found, avx512Backend)
		}
		found = append(found, avx2Backend)
	}
	if runtime.GOARCH == "arm64" { // Go itself needs NEON there
		found = append(found, neonBackend)
	}
	if len(found) == 0 || !canExecute(found[0]) {
		return []Backend{goBackend}
	}
	return append(found, goBackend)
})

// canExecute reports whether this build and this system let us map code.
func canExecute(b Backend) bool {
	code, _ := b.NewAssembler(false, 0).Finish()
	memory, err := mapCode(code)
	if err == nil {
		unmapCode(memory)
	}
	return err == nil
}

// Default returns the available back end that FUZZYGRAD_BACKEND names, or else the best.
// It decides once.
func Default() Backend { return defaultBackend() }

var defaultBackend = sync.OnceValue(func() Backend {
	for _, b := range available() {
		if b.Name == os.Getenv(backendVariable) {
			return b
		}
	}
	return available()[0]
})

// CheckEnvironment returns an error if FUZZYGRAD_BACKEND is set and names no back end.
// One that this machine lacks is no error, so that a setting can serve many machines.
func CheckEnvironment() error {
	names := []string{avx512Backend.Name, avx2Backend.Name, neonBackend.Name, goBackend.Name}
	if name := os.Getenv(backendVariable); name != "" && !slices.Contains(names, name) {
		return fmt.Errorf("%s is %q, which is no back end: use one of %s", backendVariable, name, strings.Join(names, ", "))
	}
	return nil
}
