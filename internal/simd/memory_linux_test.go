package simd

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestMovesAtTheEdgesOfAPage(t *testing.T) {
	size := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 3*size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	require.NoError(t, err)
	defer func() { assert.NoError(t, unix.Munmap(memory)) }()
	page := memory[size : 2*size]
	require.NoError(t, unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE))
	eachTarget(t, func(t *testing.T, g target) {
		for lanes := 1; lanes <= g.lanes; lanes++ {
			n := lanes * g.size
			first, last := string(noise(page)[:n]), string(page[size-n:])
			a := g.NewAssembler(g.single, 1)
			a.Load(0, Address{0, 0}, lanes)
			a.Load(1, Address{0, size - n}, lanes)
			a.Broadcast(2, Address{0, size - g.size})
			a.Store(0, Address{0, size - n}, lanes)
			a.Store(1, Address{0, 0}, lanes)
			execute(t, a, addressOf(page))
			assert.Equal(t, last+first, string(page[:n])+string(page[size-n:]))
		}
	})
}

// executablePages counts the pages that can be run and cannot be written.
func executablePages(t *testing.T) (pages int) {
	maps, err := os.ReadFile("/proc/self/maps")
	assert.NoError(t, err)
	for line := range strings.Lines(string(maps)) {
		var start, end uint64
		var access string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &access); assert.NoError(t, err) && access == "r-xp" {
			pages += int(end-start) / os.Getpagesize()
		}
	}
	return pages
}

func TestMemoryIsReturned(t *testing.T) {
	kept := emptyFunction(t)
	functions := make([]*Function, 10000)
	for i := range functions {
		functions[i] = emptyFunction(t)
	}
	peak := executablePages(t)
	require.Greater(t, peak, len(functions))
	clear(functions)
	require.Eventually(t, func() bool {
		runtime.GC()
		return executablePages(t) <= peak-len(functions)
	}, time.Minute, 10*time.Millisecond)
	kept.Call(nil)
}

const childVariable = "SIMD_TEST_CHILD"

// inChild reports whether this is the child. If not, it runs the test in one, where nothing is decided yet.
func inChild(t *testing.T, environment ...string) bool {
	if os.Getenv(childVariable) != "" {
		return true
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(append(os.Environ(), childVariable+"=1"), environment...)
	output, err := child.CombinedOutput()
	if errors.Is(err, unix.ENOEXEC) {
		t.Skip("an emulated test cannot start itself")
	}
	require.NoError(t, err, "%s", output)
	if strings.Contains(string(output), "--- SKIP") {
		t.Skipf("%s", output)
	}
	require.Contains(t, string(output), "--- PASS: "+t.Name())
	return false
}

func TestFallsBackWhereExecutableMemoryIsRefused(t *testing.T) {
	if !inChild(t, backendVariable+"=avx2") {
		return
	}
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Skip("this kernel has no PR_SET_MDWE:", err)
	}
	assert.Equal(t, []Backend{goBackend}, Available())
	assert.Equal(t, goBackend, Default())
	_, err := NewFunction([]byte{0})
	assert.Error(t, err)
}

func TestEnvironmentChoosesTheDefault(t *testing.T) {
	for _, name := range []string{"avx512", "avx2", "neon", "go", "unknown"} {
		t.Run(name, func(t *testing.T) {
			if !inChild(t, backendVariable+"="+name) {
				return
			}
			want := Available()[0]
			for _, b := range Available() {
				if b.Name == name {
					want = b
				}
			}
			assert.Equal(t, want, Default())
			t.Setenv(backendVariable, "go")
			assert.Equal(t, want, Default(), "it is decided once")
		})
	}
}
