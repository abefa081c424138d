package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// A twin runs a kernel on four slices of n values. It leaves all its results in them.
type twin[T Float] func(a, b, c, d []T, n int)

func twins[T Float]() map[string]twin[T] {
	all := map[string]twin[T]{
		"Add":          func(a, b, c, _ []T, _ int) { Add(a, b, c) },
		"Mul":          func(a, b, c, _ []T, _ int) { Mul(a, b, c) },
		"AddProduct":   func(a, b, c, _ []T, _ int) { AddProduct(a, b, c) },
		"Expm1":        func(a, b, _, _ []T, _ int) { Expm1(a, b) },
		"AddScaled":    func(a, b, _, _ []T, _ int) { AddScaled(a, b, 3) },
		"ShiftScale":   func(a, b, _, _ []T, _ int) { ShiftScale(a, b, 2, -3) },
		"ExpAbove":     func(a, b, _, _ []T, _ int) { Mul(a, b, b); ShiftScale(a, a, 0, -40); ExpAbove(a, a, -50.1) },
		"Adam":         func(a, b, c, d []T, _ int) { Adam(a, b, c, d, AdamStep{0.9, 0.99, 2, 0.1, 0.3, 0.8}) },
		"Sum":          func(a, b, _, _ []T, _ int) { a[0] = Sum(b) },
		"MinMax":       func(a, b, c, _ []T, _ int) { a[0], b[0] = MinMax(c) },
		"SquaresRange": func(a, b, c, d []T, _ int) { b[0], c[0] = SquaresRange(a, b, c, d) },
		"Mark": func(a, b, _, _ []T, n int) {
			bits := slices.Repeat([]uint64{math.MaxUint64}, (n+63)/64)
			Mark(bits, b, 1)
			for i := range len(bits) * 64 {
				a[i%n] += T(bits[i/64] >> (i % 64) & 1)
			}
		},
		"Convert": func(a, b, c, _ []T, n int) {
			singles, doubles := make([]float32, n), make([]float64, n)
			Convert(singles, b)
			Convert(a, singles)
			Convert(doubles, c)
			Convert(b, doubles)
		},
	}
	// Each of these reads the slices as matrices.
	shaped := func(name string, f func(a, b, c, d []T, rows, width int)) {
		for rows := 1; rows <= 9; rows += 1 + rows/3 {
			all[fmt.Sprintf("%s on %d rows", name, rows)] = func(a, b, c, d []T, n int) {
				if n%rows == 0 {
					f(a, b, c, d, rows, n/rows)
				}
			}
		}
	}
	shaped("Transpose", func(a, b, _, _ []T, rows, w int) { Transpose(a, b, rows, w, rows, w) })
	// The matrix kernels take products of [m,m] and [m,w] for the largest m that fits.
	square := func(name string, f func(a, b, c, d []T, m, w int)) {
		shaped(name, func(a, b, c, d []T, rows, w int) { f(a, b, c, d, min(rows, int(math.Sqrt(float64(rows*w)))), w) })
	}
	square("AddMatMul", func(a, b, c, d []T, m, w int) { AddMatMul(a, b, c, m, m, w); AddTransMatMul(d, b, c, m, m, w) })
	square("AddDistances", func(a, b, c, d []T, m, w int) { AddDistances(a, b, c, d, m, m, w) })
	return all
}

func TestVectorKernelsEqualTheirTwins(t *testing.T) {
	if !vectorised {
		t.Skip("the vector kernels cannot run here")
	}
	defer func() { vectorised = true }()
	t.Run("float64", testTwins[float64])
	t.Run("float32", testTwins[float32])
}

func testTwins[T Float](t *testing.T) {
	specials := []float64{math.Inf(1), math.Inf(-1), math.NaN(), 0, math.Copysign(0, -1), 1, -1, -2}
	for name, run := range twins[T]() {
		for n := 1; n <= 136; n++ {
			rng := rand.New(rand.NewPCG(4, uint64(n)))
			var vector, plain [4][]T
			for j := range vector {
				vector[j] = guarded[T](t, rng, n)
				for range rng.IntN(3) * rng.IntN(2+n/16) {
					vector[j][rng.IntN(n)] = T(specials[rng.IntN(len(specials))])
				}
				plain[j] = slices.Clone(vector[j])
			}
			vectorised = true
			run(vector[0], vector[1], vector[2], vector[3], n)
			vectorised = false
			run(plain[0], plain[1], plain[2], plain[3], n)
			for j := range plain {
				for i, v := range plain[j] {
					want, got := float64(v), float64(vector[j][i])
					near := !math.IsInf(want, 0) && math.Abs(want-got) <= 64*ulp[T]()*max(1, math.Abs(want))
					if !near && want != got && !math.IsNaN(want) || math.IsNaN(want) != math.IsNaN(got) {
						require.Failf(t, "the twins differ", "%s, %d values: slice %d has %v at %d, not %v", name, n, j, got, i, want)
					}
				}
			}
		}
	}
}
