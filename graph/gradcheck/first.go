package gradcheck

import (
	"time"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/value"
)

// Check builds an expression in float64 and checks its gradient with respect
// to every parameter that it uses, except those with the role graph.State. To
// check the gradient of an input, make it a parameter.
//
// It checks both Graph.Backprop, which runs the kernel of a [graph.Op], and
// Graph.Grad, which differentiates its Formula.
//
// An expression that is not a scalar is reduced to one with fixed, unequal
// weights. Values behind a stop-gradient are held while the parameters are
// moved. The parameters are left as they were.
func Check(build func(*graph.Graph) graph.Expr) (_ Report, err error) {
	defer guard.Recover("gradcheck", &err)
	p, err := newProblem(build)
	if err != nil {
		return Report{}, err
	}
	defer p.save()()
	byBackprop, elapsed, err := p.backprop()
	if err != nil {
		return Report{}, err
	}
	byGrad, err := p.grad()
	if err != nil {
		return Report{}, err
	}
	loss, err := p.graph.Compile(p.loss)
	if err != nil {
		return Report{}, err
	}
	loss.Hold(true)
	report, err := p.compare(func(step float64) ([][]float64, error) { return p.slopes(loss, step) }, byBackprop, byGrad)
	report.Order, report.Symbolic = 1, elapsed
	return report, err
}

func (p problem) backprop() (grads [][]float64, elapsed time.Duration, err error) {
	b, err := p.graph.Backprop(p.loss, p.params...)
	if err != nil {
		return nil, 0, err
	}
	restore := p.save() // a run carries out the graph's updates
	if _, err := b.Run(); err != nil {
		return nil, 0, err
	}
	for i, w := range b.Weights() {
		grad, err := w.Grad()
		if err != nil {
			return nil, 0, err
		}
		grads = append(grads, make([]float64, len(p.params[i].Data)))
		if err := value.Copy(grads[i], grad); err != nil {
			return nil, 0, err
		}
	}
	restore()
	start := time.Now() // of the second run, since the first allocates
	_, err = b.Run()
	elapsed = time.Since(start)
	restore()
	return grads, elapsed, err
}

func (p problem) grad() ([][]float64, error) {
	r, err := p.compileGradient()
	if err != nil {
		return nil, err
	}
	return p.outputs(r)
}

func (p problem) compileGradient() (*graph.Runner, error) {
	grads, err := p.graph.Grad(p.loss, p.leaves()...)
	if err != nil {
		return nil, err
	}
	return p.graph.Compile(grads...)
}

// slopes returns the central differences of the loss by each element of each parameter.
func (p problem) slopes(loss *graph.Runner, step float64) ([][]float64, error) {
	slopes := make([][]float64, len(p.params))
	for i, param := range p.params {
		for j, origin := range param.Data {
			points := [2]float64{origin - step, origin + step}
			var values [2]float64
			for side, point := range points {
				param.Data[j] = point
				if err := loss.Run(); err != nil {
					return nil, err
				}
				values[side] = loss.Output(0)[0]
			}
			param.Data[j] = origin
			slopes[i] = append(slopes[i], (values[1]-values[0])/(points[1]-points[0]))
		}
	}
	return slopes, nil
}
