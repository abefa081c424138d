package gradcheck

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
)

// CheckSecond is [Check] for second derivatives. It compares the product of the
// Hessian and a fixed vector with the differences of Graph.Grad's gradient along
// that vector. So it trusts that gradient: call Check too.
//
// The weights that reduce the expression to a scalar count as one more parameter,
// named "result", which puts the derivative of a linear op's gradient to the test as well.
// A [graph.Op] with no Formula has no second derivative, which is an error.
func CheckSecond(build func(*graph.Graph) graph.Expr) (_ Report, err error) {
	defer guard.Recover("gradcheck", &err)
	p, err := newProblem(build)
	if err != nil {
		return Report{}, err
	}
	defer p.save()()
	p.params = append(p.params, p.weights)
	direction := p.direction()
	products, elapsed, err := p.hessianTimes(direction)
	if err != nil {
		return Report{}, err
	}
	gradient, err := p.compileGradient()
	if err != nil {
		return Report{}, err
	}
	gradient.Hold(true)
	report, err := p.compare(func(step float64) ([][]float64, error) { return p.slopesAlong(direction, gradient, step) }, products)
	report.Order, report.Symbolic = 2, elapsed
	return report, err
}

// direction returns elements of either sign from 1/2 to 1, so that no column of the Hessian is hidden.
func (p problem) direction() [][]float64 {
	direction, rng := make([][]float64, len(p.params)), rand.New(rand.NewPCG(0, 0))
	for i, param := range p.params {
		for range param.Data {
			u := rng.Float64() - 0.5
			direction[i] = append(direction[i], u+math.Copysign(0.5, u))
		}
	}
	return direction
}

func (p problem) hessianTimes(direction [][]float64) ([][]float64, time.Duration, error) {
	var vector []graph.Expr
	for i, param := range p.params {
		vector = append(vector, p.graph.Constant(direction[i], param.Shape...))
	}
	products, err := p.graph.HessianVectorProduct(p.loss, p.leaves(), vector)
	if err != nil {
		return nil, 0, err
	}
	r, err := p.graph.Compile(products...)
	if err != nil {
		return nil, 0, err
	}
	values, err := p.outputs(r)
	if err != nil {
		return nil, 0, err
	}
	start := time.Now() // of the second run, since the first allocates
	err = r.Run()
	return values, time.Since(start), err
}

// slopesAlong returns the central differences of the gradient along a direction.
func (p problem) slopesAlong(direction [][]float64, gradient *graph.Runner, step float64) ([][]float64, error) {
	at := func(distance float64) ([][]float64, error) {
		defer p.save()()
		for i, param := range p.params {
			for j, v := range direction[i] {
				param.Data[j] += distance * v
			}
		}
		return p.outputs(gradient)
	}
	before, err := at(-step)
	if err != nil {
		return nil, err
	}
	slopes, err := at(step)
	for i := range slopes {
		for j := range slopes[i] {
			slopes[i][j] = (slopes[i][j] - before[i][j]) / (2 * step)
		}
	}
	return slopes, err
}
