package layers_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

var (
	memberships = []layers.Membership{layers.Gaussian{}, layers.SpreadlessGaussian{}, layers.BoundedGaussian{K: 0.6}}
	tNorms      = []layers.TNorm{
		layers.Product{}, layers.GeometricMean{}, layers.Minimum{}, layers.AdaSoftmin{}, layers.ADPSoftmin{Kappa: 690, Xi: 730},
	}
)

func random(rng *rand.Rand, shape ...int) *graph.Param {
	p := graph.NewParam("random", graph.Slope, shape...)
	for i := range p.Data {
		p.Data[i] = 0.3 + rng.Float64()
	}
	return p
}

// byFormula hides a membership's type, so that the wide soft minimum's kernel is not used.
type byFormula struct{ layers.Membership }

func TestTheWideSoftminEqualsItsFormula(t *testing.T) {
	// The last size is split into parts.
	for _, size := range [][3]int{{1, 256, 1}, {14, 1031, 2}, {65, 2100, 8}} {
		n, d, r := size[0], size[1], size[2]
		for _, m := range memberships {
			for _, tNorm := range tNorms[2:] {
				rng, name := rand.New(rand.NewPCG(1, 2)), fmt.Sprintf("%T %T %v", m, tNorm, size)
				x, centre, spread := random(rng, n, d), random(rng, r, d), random(rng, r, d)
				run := func(m layers.Membership, precision graph.Precision, params ...*graph.Param) (op string, results [][]float64) {
					g := graph.New(precision)
					z := (&layers.Antecedent{Membership: m, TNorm: tNorm, Centre: centre, Spread: spread}).LogFiring(g.Param(x))
					b := testkit.Must(g.Backprop(z.Square().SumAll(), params...))(t)
					testkit.Must(b.Run())(t)
					for _, w := range b.Weights() {
						results = append(results, testkit.Must(w.Grad())(t).Data().([]float64))
					}
					return z.Node().Op().String(), append(results, testkit.OnRunner(t, z)[0])
				}
				op, want := run(byFormula{m}, graph.Float64, x, centre, spread)
				require.NotEqual(t, "WideSoftmin", op)
				for i, p := range []*graph.Param{x, centre, spread} { // each alone, since it skips those that are not wanted
					op, got := run(m, graph.Float64, p)
					require.Equal(t, "WideSoftmin", op)
					testkit.Close(t, want[i], got[0], 1e-11, fmt.Sprint(name, " gradient ", i))
					testkit.Close(t, want[3], got[1], 1e-13, name)
				}
				_, single := run(m, graph.Float32)
				testkit.Close(t, want[3], single[0], 1e-5, name+" in float32")
			}
		}
	}
}

// halved embeds a set that has a kernel, but computes something else.
type halved struct{ layers.Gaussian }

func (h halved) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	return h.Gaussian.LogDegree(x, centre, spread).Scale(0.5)
}

func TestAnEmbeddingTypeKeepsItsFormula(t *testing.T) {
	const features = 300
	a := layers.NewAntecedent(halved{}, layers.Minimum{}, nil, layers.NewSets(1, features))
	z, err := a.LogFiring(graph.New(graph.Float64).Zeros(1, features).Shift(2)).Eval()
	require.NoError(t, err)
	assert.Equal(t, []float64{-1}, z)
}
