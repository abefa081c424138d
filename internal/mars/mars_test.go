package mars

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

func random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// sample has some numbers and then a category of four levels, of which the last has no name.
func sample(rows, numbers int, link Link) Data {
	rng := random(1)
	d := Data{Link: link, Targets: matrix(map[Link]int{Identity: 2, Log: 1, Logit: 1, Softmax: 3}[link], rows)}
	for j, values := range matrix(numbers+1, rows) {
		for i := range values {
			if values[i] = rng.NormFloat64(); j == numbers {
				values[i] = float64(rng.IntN(4))
			}
		}
		d.Features = append(d.Features, Feature{Values: values, Column: j})
	}
	d.Features[numbers].Levels = 3
	for i := range rows {
		z := 0.3*rng.NormFloat64() + math.Tanh(d.Features[numbers-1].Values[i])
		if d.Features[numbers].Values[i] == 1 {
			z -= math.Tanh(d.Features[0].Values[i]) + 1
		}
		switch link {
		case Identity:
			d.Targets[0][i], d.Targets[1][i] = z, 0.3*rng.NormFloat64()-z
		case Log:
			d.Targets[0][i] = math.Exp(z)
		case Logit:
			d.Targets[0][i] = max(0, math.Copysign(1, z))
		case Softmax:
			d.Targets[int(max(0, min(2, z+1.5)))][i] = 1
		}
	}
	return d
}

func searched(t *testing.T, d Data) []Rule {
	rules, err := Search(t.Context(), d, Limits{Rules: 6, Terms: 3}, random(2))
	require.NoError(t, err)
	return rules
}

var links = []Link{Identity, Log, Logit, Softmax}

func TestWeightsEqualRepeatedRows(t *testing.T) {
	for _, link := range links {
		d, rng := sample(200, 3, link), random(3)
		var rows []int
		var weights []float64
		for i := range d.rows() {
			count := 1 + rng.IntN(3)
			rows, weights = append(rows, slices.Repeat([]int{i}, count)...), append(weights, float64(count))
		}
		want := searched(t, d.subset(rows))
		d.Weights = weights
		got := searched(t, d)
		require.Greater(t, len(want), 2)
		require.Len(t, got, len(want))
		for k := range want {
			assert.Equal(t, want[k].Terms, got[k].Terms)
			assert.InDeltaSlice(t, want[k].Points, got[k].Points, 1e-5)
		}
	}
}

// For squared error the Newton gain is exact, so a refit with the new rule must gain just that.
func TestACandidateGainsWhatARefitGains(t *testing.T) {
	d := sample(300, 3, Identity)
	s := &search{fit: newFit(d, []Rule{{}}), limits: Limits{Terms: 3}}
	for _, f := range d.Features {
		s.grids = append(s.grids, gridOf(f, nil))
	}
	s.screenFeatures()
	require.NoError(t, s.solve(t.Context(), exactly))
	for range 10 {
		before, best := s.loss(), s.bestCandidate()
		s.add(Rule{Terms: best.terms})
		require.NoError(t, s.solve(t.Context(), exactly))
		assert.InDelta(t, before-s.loss(), best.gain, 1e-8)
	}
	assert.True(t, slices.ContainsFunc(TermsOf(s.rules), func(t Term) bool { return t.Levels != nil }))
}

// The loss is convex, so a point is the least if no step along an axis, within the bounds, lowers it.
func TestNewtonFindsTheLeastLossWithinTheBounds(t *testing.T) {
	rules := []Rule{{}, {Terms: []Term{{Feature: 0, Low: -1, High: 1}}}, {Terms: []Term{{Feature: 1, Low: -1, High: 2, Not: true}}}}
	for _, link := range links {
		for _, direction := range []int{0, 1, -1} {
			d := sample(100, 2, link)
			d.Features[1].Direction = direction
			f := newFit(d, rules)
			require.NoError(t, f.solve(t.Context(), exactly))
			assert.LessOrEqual(t, f.rules[2].Points[0]*float64(direction), 0.0)
			loss, points := f.loss(), f.points()
			least, greatest := f.bounds()
			for j, v := range points {
				for _, step := range []float64{-1e-3, 1e-3} {
					moved := slices.Clone(points)
					moved[j] = max(least[j], min(greatest[j], v+step))
					f.setPoints(moved)
					assert.GreaterOrEqual(t, f.loss(), loss, link)
				}
			}
		}
	}
}

func TestRefitSolvesTheNormalEquations(t *testing.T) {
	d := sample(150, 2, Identity)
	f := newFit(d, searched(t, d))
	require.NoError(t, f.solve(t.Context(), exactly))
	k := len(f.rules)
	b := mat.NewDense(k, 150, slices.Concat(f.columns...))
	var gram, right, want mat.Dense
	gram.Mul(b, b.T())
	for j := 1; j < k; j++ {
		gram.Set(j, j, gram.At(j, j)+150.0/16)
	}
	right.Mul(b, mat.NewDense(2, 150, slices.Concat(d.Targets...)).T())
	require.NoError(t, want.Solve(&gram, &right))
	assert.InDeltaSlice(t, want.RawMatrix().Data, f.points(), 1e-6)
}

func TestWideAndLongTables(t *testing.T) {
	for _, d := range []Data{sample(150, 2000, Identity), sample(50_000, 2, Identity)} {
		read := map[int]bool{}
		for _, term := range TermsOf(searched(t, d)) {
			read[term.Feature] = true
		}
		assert.True(t, read[len(d.Features)-2] && read[len(d.Features)-1], read)
	}
}

func TestFeaturesThatMatterOnlyTogetherAreFound(t *testing.T) {
	d := Data{Features: []Feature{{Column: 0}, {Column: 1, Levels: 1}}, Targets: [][]float64{nil}, Link: Identity}
	for i := range 400 {
		a, b := float64(i%2), float64(i/2%2)
		d.Features[0].Values, d.Features[1].Values = append(d.Features[0].Values, a), append(d.Features[1].Values, b)
		d.Targets[0] = append(d.Targets[0], 2*math.Abs(a-b)-1)
	}
	assert.InDeltaSlice(t, d.Targets[0], newFit(d, searched(t, d)).means[0], 0.01)
}

func TestRounding(t *testing.T) {
	whole, fractional := []float64{1, 2}, []float64{0.5}
	for _, c := range []struct {
		values     []float64
		ends, want [2]float64
	}{
		{fractional, [2]float64{2137.2, 3481.9}, [2]float64{2100, 3500}},
		{fractional, [2]float64{0.10312, 0.2971}, [2]float64{0.1, 0.3}},
		{fractional, [2]float64{-0.004, 6.3}, [2]float64{0, 6.5}},
		{whole, [2]float64{0.2, 2.7}, [2]float64{0, 3}},
		{whole, [2]float64{1.1, 1.4}, [2]float64{1, 2}},
	} {
		low, high := roundEnds(c.ends[0], c.ends[1], c.values)
		assert.Equal(t, c.want, [2]float64{low, high})
	}
	assert.Equal(t, 31.0, Median([]float64{2, 20.1, 31.234, 44, 90}, nil))
	assert.Equal(t, 44.0, Median([]float64{2, 20.1, 31.234, 44.3, 90}, []float64{1, 1, 1, 3, 1}))

	// The second rule fires in half of the rows, and loses 0.04 there.
	d := Data{Features: []Feature{{Values: []float64{0, 1}}}, Targets: matrix(1, 2)}
	terms := []Term{{High: 1}}
	rules := RoundPoints(d, []Rule{{nil, []float64{1.14}}, {terms, []float64{0.34}}, {terms, []float64{0.001}}}, []float64{0.3})
	assert.Equal(t, []Rule{{nil, []float64{1.2}}, {terms, []float64{0.3}}}, rules)
}
