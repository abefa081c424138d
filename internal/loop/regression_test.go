package loop_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/internal/loop"
	"github.com/fuzzygrad/fuzzygrad/internal/simd"
)

// Two copies of six totals would leave AVX2 three registers, and a selection has four operands.
func TestTheMostFoldsLeaveRegistersForASelection(t *testing.T) {
	const lanes = 16
	k := &loop.Kernel{
		Sizes: []int{lanes, 1}, Reduced: 1, Inputs: [][]int{{1, 0}, {1, 0}},
		Steps: []loop.Step{{Op: loop.Load}, {Op: loop.Load, Args: [3]int{1}}, {Op: loop.Greater, Args: [3]int{0, 1}}, {Op: loop.Exp}},
	}
	x, y, greater := make([]float64, lanes), make([]float64, lanes), make([]float64, lanes)
	for i := range x {
		x[i], y[i], greater[i] = float64(2+2*(i%2)), 3, float64(i%2)
	}
	arrays := [][]float64{x, y}
	for i := range loop.MaxFolds {
		k.Outputs = append(k.Outputs, loop.Output{Step: 2 + i%2, Fold: loop.Add, Strides: []int{1, 0}})
		arrays = append(arrays, make([]float64, lanes))
	}
	for _, backend := range simd.Available() {
		r := loop.NewRunner[float64](k, backend)
		r.Bind(arrays)
		r.Run()
		assert.Equal(t, greater, arrays[2], backend.Name)
	}
}

// Package math is wrong at these on amd64.
func TestExpAndPowAtTheEndsOfTheRange(t *testing.T) {
	for _, c := range []struct {
		op         loop.Op
		x, y, want float64
	}{
		{loop.Exp, 709.5, 0, math.Exp(354.75) * math.Exp(354.75)},
		{loop.Pow, 0x1p-1060, 0.25, 0x1p-265},
	} {
		k := &loop.Kernel{
			Sizes: []int{1}, Inputs: [][]int{{1}, {1}}, Outputs: []loop.Output{{Step: 2, Strides: []int{1}}},
			Steps: []loop.Step{{Op: loop.Load}, {Op: loop.Load, Args: [3]int{1}}, {Op: c.op, Args: [3]int{0, 1}}},
		}
		for _, backend := range simd.Available() {
			r, got := loop.NewRunner[float64](k, backend), []float64{0}
			r.Bind([][]float64{{c.x}, {c.y}, got})
			r.Run()
			assert.InEpsilon(t, c.want, got[0], 1e-12, backend.Name)
		}
	}
}
