package fusion_test

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/fuzzygrad/fuzzygrad/internal/simd"
)

// The refusal cannot be undone, so it happens in a child. It comes after the back ends were found, and so in the midst of compiling.
func TestFallsBackWhereExecutableMemoryIsRefused(t *testing.T) {
	const childVariable = "FUSION_TEST_CHILD"
	if os.Getenv(childVariable) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), childVariable+"=1")
		output, err := child.CombinedOutput()
		if errors.Is(err, unix.ENOEXEC) {
			t.Skip("an emulated test cannot start itself")
		}
		require.NoError(t, err, "%s", output)
		if strings.Contains(string(output), "--- SKIP") {
			t.Skipf("%s", output)
		}
		require.Contains(t, string(output), "--- PASS: "+t.Name())
		return
	}
	best := simd.Available()[:1]
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Skip("this kernel has no PR_SET_MDWE:", err)
	}
	_, err := simd.NewFunction([]byte{0})
	require.Error(t, err)
	forSeeds(t, 10, matchesInterpreter[float64](&share{}, best), matchesInterpreter[float32](&share{}, best))
}
