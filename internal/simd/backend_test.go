package simd

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The encoders are plain Go, so what they write can be checked on any machine.
var machineBackends = []Backend{avx512Backend, avx2Backend, neonBackend}

func TestAvailableEndsWithGo(t *testing.T) {
	all := Available()
	t.Log(all)
	assert.Equal(t, Backend{Name: "go"}, all[len(all)-1])
	assert.Contains(t, all, Default())
	assert.IsDecreasing(t, func() (widths []int) {
		for _, b := range all {
			widths = append(widths, b.VectorBytes)
		}
		return widths
	}())
	assert.Nil(t, goBackend.NewAssembler(false, 1))
}

func TestCheckEnvironment(t *testing.T) {
	for _, name := range []string{"", "avx512", "avx2", "neon", "go"} {
		t.Setenv(backendVariable, name)
		assert.NoError(t, CheckEnvironment())
	}
	t.Setenv(backendVariable, "sse")
	assert.EqualError(t, CheckEnvironment(), `FUZZYGRAD_BACKEND is "sse", which is no back end: use one of avx512, avx2, neon, go`)
}

func TestAssemblerPanicsOnMistakes(t *testing.T) {
	for _, b := range machineBackends {
		lanes := b.VectorBytes / 8
		for name, mistake := range map[string]func(Assembler){
			"destination":    func(a Assembler) { a.Do(Sqrt, Register(b.Registers), 0) },
			"operand":        func(a Assembler) { a.Do(Sqrt, 0, -1) },
			"arity":          func(a Assembler) { a.Do(Add, 0, 1) },
			"shift by Do":    func(a Assembler) { a.Do(ShiftLeft, 0, 1) },
			"constant":       func(a Assembler) { a.Do(Constant, 0) },
			"long shift":     func(a Assembler) { a.Shift(ShiftLeft, 0, 1, 64) },
			"pointer":        func(a Assembler) { a.Load(0, Address{2, 0}, 1) },
			"no lanes":       func(a Assembler) { a.Load(0, Address{}, 0) },
			"too many lanes": func(a Assembler) { a.Store(0, Address{}, lanes+1) },
			"far swap":       func(a Assembler) { a.Swap(0, 1, lanes) },
			"empty loop":     func(a Assembler) { a.Loop(0, func() {}) },
		} {
			assert.Panics(t, func() { mistake(b.NewAssembler(false, 2)) }, "%s: %s", b.Name, name)
		}
	}
}

func TestSinglePassAndZeroStepWriteNothing(t *testing.T) {
	for _, b := range machineBackends {
		a := b.NewAssembler(false, 40)
		a.Loop(1, func() { a.Advance(0, 0); a.Advance(39, 0) })
		got, _ := a.Finish()
		want, _ := b.NewAssembler(false, 40).Finish()
		assert.Equal(t, want, got, b.Name)
	}
}

// assembleMixture writes 30,000 instructions.
func assembleMixture(b Backend) {
	a := b.NewAssembler(true, 16)
	// The operands escape through the interface, so a new slice for each call would allocate.
	args := []Register{1, 2, 3, 4}
	for i := range 5000 {
		a.Load(1, Address{i % 16, 4 * i}, 3)
		a.Broadcast(2, Address{0, 4 * i})
		a.Do(Mul, 3, args[:2]...)
		a.Do(MulAdd, 4, args[:3]...)
		a.Do(SelectLess, 5, args...)
		a.Store(5, Address{1, 64 * i}, b.VectorBytes/4)
	}
	a.Finish()
}

func TestAssemblingAllocatesOnlyToGrow(t *testing.T) {
	for _, b := range machineBackends {
		require.Less(t, testing.AllocsPerRun(1, func() { assembleMixture(b) }), 60.0, b.Name)
	}
}

func BenchmarkAssemble(b *testing.B) {
	for _, backend := range machineBackends {
		b.Run(backend.Name, func(b *testing.B) {
			for b.Loop() {
				assembleMixture(backend)
			}
		})
	}
}
