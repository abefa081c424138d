package calibration

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestCalibrationRecoversTheLawOfTheLabels(t *testing.T) {
	const rows, scale = 30_000, 3.0
	rng := rand.New(rand.NewPCG(1, 2))
	for _, offset := range []float64{0, 0.5} {
		e := Sample{Outputs: mat.NewDense(rows, 3, nil)}
		for i := range rows {
			y := []float64{rng.Float64(), rng.Float64(), rng.Float64()}
			e.Outputs.SetRow(i, y)
			odds := []float64{math.Exp(scale * y[0]), math.Exp(scale * (y[1] + offset)), math.Exp(scale * y[2])}
			e.Labels = append(e.Labels, int(distuv.NewCategorical(odds, rng).Rand()))
		}
		c := e.Fit()
		assert.InDelta(t, scale, c.Scale, 0.1)
		if offset == 0 {
			assert.Nil(t, c.Offsets)
		} else {
			assert.InDeltaSlice(t, []float64{-offset / 3, 2 * offset / 3, -offset / 3}, c.Offsets, 0.02)
		}
	}
}
