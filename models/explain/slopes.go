package explain

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
)

// Trends returns what the model predicts for the average training row, and up to a number of
// the features that shift that most. There is a conclusion for each target. It serves any network.
func (e *Explainer) Trends(most int) (_ []Conclusion, err error) {
	defer guard.Recover("explain: finding the trends", &err)
	if err := e.check(); err != nil {
		return nil, err
	}
	if most < 0 {
		return nil, fmt.Errorf("explain: the number of trends cannot be %d", most)
	}
	f, err := newDifferentiable(len(e.codings), e.predictions)
	if err != nil {
		return nil, err
	}
	return e.concludeAt(f, 0, e.columns, e.columns.mean(), e.outputs, e.classes != nil, most)
}

// A differentiable is a function of one row, ready to give any weighted sum of its results with the gradient.
type differentiable struct {
	point, factors []float64
	runner         *graph.Runner
}

func newDifferentiable(inputs int, build func(x graph.Expr) graph.Expr) (f *differentiable, err error) {
	g := graph.New(graph.Float64)
	f = &differentiable{point: make([]float64, inputs)}
	x := g.Input(f.point, 1, inputs)
	y := build(x)
	if err := g.Err(); err != nil {
		return nil, err
	}
	f.factors = make([]float64, y.Dim(1))
	f.runner, err = withGradient(y.Mul(g.Input(f.factors, len(f.factors))).Sum(1), x)
	return f, err
}

// at returns Σ factors[k] × result[first+k] at a point, and its gradient.
func (f *differentiable) at(point []float64, first int, factors ...float64) (value float64, slopes []float64, err error) {
	copy(f.point, point)
	clear(f.factors)
	copy(f.factors[first:], factors)
	if err := f.runner.Run(); err != nil {
		return 0, nil, err
	}
	slopes = slices.Clone(f.runner.Output(1))
	for i, slope := range slopes {
		if notFinite(slope) {
			slopes[i] = 0
		}
	}
	return f.runner.Output(0)[0], slopes, nil
}

// concludeAt words the results of f, from the first that belongs to some outputs, at a point of a space.
// There is a conclusion for each, or one in all if they are the scores of the classes.
func (e *Explainer) concludeAt(f *differentiable, first int, s *space, point []float64, outputs []output, classes bool, trends int) ([]Conclusion, error) {
	all, scores := make([]Conclusion, len(outputs)), make([]float64, len(outputs))
	for k, o := range outputs {
		y, slopes, err := f.at(point, first+k, 1)
		if err != nil {
			return nil, err
		}
		if scores[k] = o.predict(y); !classes {
			all[k] = Conclusion{Target: o.name, Value: scores[k], Is: o.about(y)}
			floats.Scale(o.scale, slopes)
			s.addTrends(&all[k], o.unit, slopes, point, false, trends)
		}
	}
	if !classes {
		return all, nil
	}
	best := floats.MaxIdx(scores)
	_, slopes, err := f.at(point, first, e.against(best, scores)...)
	if err != nil {
		return nil, err
	}
	c := Conclusion{Target: e.schema.Targets[0].Name, Class: e.classes[best], Is: plain(e.classes[best]), Value: e.probabilities(scores)[best]}
	c.Detail = percent(c.Value) + " likely"
	s.addTrends(&c, "", slopes, point, true, trends)
	return []Conclusion{c}, nil
}

// String returns the conclusion with its trends, on a few lines.
func (c Conclusion) String() string {
	text := wrap("  "+phrase(c.Target, c.Is, c.Detail), "    ")
	for _, line := range c.TrendLines() {
		text += wrap("    "+line, "    ")
	}
	return text
}
