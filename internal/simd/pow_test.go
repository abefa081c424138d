package simd

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPowAccuracy(t *testing.T) {
	inBothPrecisions(t, func(t *testing.T, single bool) {
		e, random := emulate(single, (*Block).Pow), rand.New(rand.NewPCG(1, 2))
		top := e.block.exponentBias() + 1
		bottom := 2 - top - e.block.mantissaBits()
		whole := evenly(float64(bottom-2), float64(top+1))
		for _, c := range []struct {
			name             string
			base, log2Result sampler
			ulps             float64
		}{
			{"ordinary results", evenly(0.5, 2), evenly(-64, 64), 2},
			{"any base", binades(1, bottom, top), evenly(-64, 64), 2},
			{"bases near 1", evenly(0.99, 1.01), whole, 1.5},
			{"large bases", binades(1, 6, top), whole, 2},
			{"extreme results", evenly(0.5, 2), whole, byPrecision(&e.block, 20.0, 3)},
		} {
			var worst float64
			for range byPrecision(&e.block, 800, 5000) {
				x := e.round(c.base(random))
				y := e.round(c.log2Result(random) / math.Log2(x))
				want := wide(math.Pow(x, y))
				if !single {
					want = wideExp(wideMul(wide(y), wideLog(wide(x))))
				}
				worst = max(worst, e.ulps(e.run(x, y), want))
			}
			t.Logf("%s: %.2f ulps", c.name, worst)
			assert.LessOrEqual(t, worst, c.ulps, c.name)
		}
	})
}

func TestPowSpecialValues(t *testing.T) {
	inBothPrecisions(t, func(t *testing.T, single bool) {
		e := emulate(single, (*Block).Pow)
		odd := math.Ldexp(1, e.block.mantissaBits()) + 1
		huge := byPrecision(&e.block, math.MaxFloat64, math.MaxFloat32)
		var values []float64
		for _, v := range []float64{0, 0.25, 0.5, 1, 2, 3, 4, 1001, odd, 2 * odd, huge, math.Inf(1), math.NaN()} {
			values = append(values, v, math.Copysign(v, -1))
		}
		for _, x := range values {
			for _, y := range values {
				want, got := e.round(math.Pow(x, y)), e.run(x, y)
				if size := math.Abs(want); size > 0 && size <= huge && size != 1 {
					assert.InEpsilon(t, want, got, byPrecision(&e.block, 1e-13, 1e-6), "Pow(%v, %v)", x, y)
				} else {
					sameNumber(t, want, got, "Pow", x, y)
				}
			}
		}
	})
}

func TestPowIsExactWhereItCanBe(t *testing.T) {
	inBothPrecisions(t, func(t *testing.T, single bool) {
		e, random := emulate(single, (*Block).Pow), rand.New(rand.NewPCG(1, 2))
		for x := 2.0; x <= 1000; x++ {
			for y, want := 1.0, x; want < math.Ldexp(2, e.block.mantissaBits()); y, want = y+1, want*x {
				require.Equal(t, want, e.run(x, y), "Pow(%v, %v)", x, y)
			}
			require.Equal(t, x, e.run(x*x, 0.5))
		}
		for range 5000 {
			x := e.round(binades(-1, -e.block.exponentBias()-20, e.block.exponentBias())(random))
			require.Equal(t, x, e.run(x, 1))
		}
	})
}
