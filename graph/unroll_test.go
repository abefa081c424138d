package graph_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

const timeStep = 0.02

// A controller has four rules of order 1 on the angle and the speed of a pendulum.
type controller struct {
	antecedent *layers.Antecedent
	consequent *layers.Consequent
}

func newController(tb testing.TB) controller {
	sets := layers.NewSets(4, 2)
	copy(sets.Centre.Data, numbers{-1, -1, -1, 1, 1, -1, 1, 1})
	consequent, err := layers.NewConsequent(4, 2, 1, 1)
	require.NoError(tb, err)
	// These damp so little that the pendulum still swings in the last step.
	copy(consequent.Bias.Data, numbers{0.3, 0.2, -0.1, -0.2})
	copy(consequent.Slope.Data, numbers{-0.5, -0.02, -0.4, 0.01, -0.6, -0.03, -0.3, -0.01})
	return controller{layers.NewAntecedent(layers.Gaussian{}, layers.Product{}, layers.Softmax{}, sets), consequent}
}

// params returns the centres, the spreads, the biases and the slopes.
func (c controller) params() []*graph.Param {
	return slices.Concat(graph.ParamsOf(c.antecedent), graph.ParamsOf(c.consequent))
}

// unroll compiles the sum of the squared angles of θ″ = torque - sin θ, and its gradient.
func (c controller) unroll(steps int) (*graph.Backprop, error) {
	g := graph.New(graph.Float64)
	angle, speed, cost := g.Input(numbers{1}, 1, 1), g.Input(numbers{0}, 1, 1), g.Scalar(0)
	for range steps {
		state := angle.Concat(1, speed)
		torque := c.consequent.Output(state, c.antecedent.Weights(state))
		speed = speed.Add(torque.Sub(angle.Sin()).Scale(timeStep))
		angle = angle.Add(speed.Scale(timeStep))
		cost = cost.Add(angle.Square().SumAll())
	}
	return g.Backprop(cost, c.params()...)
}

// simulate is the cost in plain Go, with one parameter moved by an imaginary
// step h. Its imaginary part is then h times the derivative, free of cancellation.
func (c controller) simulate(steps int, moved *graph.Param, element int, h float64) (cost complex128) {
	var p [4][]complex128
	for i, param := range c.params() {
		for _, v := range param.Data {
			p[i] = append(p[i], complex(v, 0))
		}
		if param == moved {
			p[i][element] += complex(0, h)
		}
	}
	centre, spread, bias, slope := p[0], p[1], p[2], p[3]
	angle, speed := 1+0i, 0i
	for range steps {
		var torque, total complex128
		for r := range bias {
			a, s := (angle-centre[2*r])/spread[2*r], (speed-centre[2*r+1])/spread[2*r+1]
			firing := cmplx.Exp(-(a*a + s*s) / 2)
			torque, total = torque+firing*(bias[r]+slope[2*r]*angle+slope[2*r+1]*speed), total+firing
		}
		speed += (torque/total - cmplx.Sin(angle)) * timeStep
		angle += speed * timeStep
		cost += angle * angle
	}
	return cost
}

func TestTheGradientThroughAThousandSteps(t *testing.T) {
	const steps, h = 1000, 1e-30
	c := newController(t)
	cost := real(c.simulate(steps, nil, 0, 0))
	require.Greater(t, cost-real(c.simulate(steps-1, nil, 0, 0)), 1e-6*cost, "the last step must count")

	b := testkit.Must(c.unroll(steps))(t)
	assert.InEpsilon(t, cost, testkit.Must(b.Run())(t), 1e-11)
	for i, p := range c.params() {
		got := testkit.Must(b.Weights()[i].Grad())(t).Data().(numbers)
		for j := range p.Data {
			want := imag(c.simulate(steps, p, j, h)) / h
			assert.InDelta(t, want, got[j], 1e-10*math.Abs(want), "%s[%d]", p.Name, j)
		}
	}
}

// BenchmarkUnroll builds, differentiates, compiles and runs once. The time for each step should not grow with their number.
func BenchmarkUnroll(b *testing.B) {
	for _, steps := range []int{250, 1000, 4000} {
		b.Run(fmt.Sprint("steps=", steps), func(b *testing.B) {
			c := newController(b)
			b.ReportAllocs()
			for b.Loop() {
				backprop, err := c.unroll(steps)
				require.NoError(b, err)
				_, err = backprop.Run()
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*steps), "µs/step")
		})
	}
}
