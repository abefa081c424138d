package explain

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// integratedGradients shares out among the inputs how a score changes from a reference row to
// another. Along a straight path, an input gets the integral of its own partial derivative: the
// Aumann-Shapley value (Sundararajan, Taly and Yan, 2017).
//
// For one plain TSK layer, write the score as F(a, b), with the conclusions taken at a and the
// rules' weights at b. There are then two paths:
//
//	F(reference, reference) → F(reference, row) → F(row, row)
//
// Any other network has only the direct one.
type integratedGradients struct{ byRules, direct *pathIntegral }

// A pathIntegral is a score, ready to be evaluated with its gradient on a batch of points.
type pathIntegral struct {
	points, held, factors []float64 // [B,D], the other argument of F [D], and [C] of the outputs in the score
	nodes, spans          []float64 // of a Gauss-Legendre rule on [0, 1]
	runner                *graph.Runner
}

func (e *Explainer) integrator() (*integratedGradients, error) {
	if ig, ok := e.integrators.Get().(*integratedGradients); ok {
		return ig, nil
	}
	n := e.net
	if n == nil {
		direct, err := e.newPathIntegral(8, func(x, _ graph.Expr) graph.Expr { return e.predictions(x) })
		return &integratedGradients{direct: direct}, err
	}
	f := func(a, b graph.Expr) graph.Expr {
		rows := a.Graph().Zeros(max(a.Dim(0), b.Dim(0)), 1)
		return n.Consequent.Mix(n.Terms(n.Features(a)).Add(rows), n.Weights(n.Features(b)).Add(rows))
	}
	nodes := max(4, (n.Consequent.Order+1)/2) // exact for the gradient of a polynomial
	byRules, errRules := e.newPathIntegral(nodes, func(x, held graph.Expr) graph.Expr { return f(held, x) })
	direct, errDirect := e.newPathIntegral(nodes, f)
	return &integratedGradients{byRules, direct}, cmp.Or(errRules, errDirect)
}

func (e *Explainer) newPathIntegral(nodes int, outputs func(x, held graph.Expr) graph.Expr) (*pathIntegral, error) {
	inputs, batch := len(e.codings), nodes+2 // with the two ends
	p := &pathIntegral{
		points: make([]float64, batch*inputs), held: make([]float64, inputs), factors: make([]float64, len(e.outputs)),
		nodes: make([]float64, nodes), spans: make([]float64, nodes),
	}
	quad.Legendre{}.FixedLocations(p.nodes, p.spans, 0, 1)

	g := graph.New(graph.Float64)
	x := g.Input(p.points, batch, inputs)
	y := outputs(x, g.Input(p.held, 1, inputs))
	y = y.Mul(g.Input(p.factors, len(p.factors))).Sum(1)
	gradients, err := g.Grad(y.SumAll(), x)
	if err == nil {
		p.runner, err = g.Compile(y, gradients[0])
	}
	return p, err
}

// A segment is a part of a path, with the score at its ends.
type segment struct {
	from, to, first, last float64
	parts                 []float64 // by input
}

// missed returns what the parts fail to account for.
func (s segment) missed() float64 { return s.last - s.first - floats.Sum(s.parts) }

// attribute returns the integrals along both paths, for the score Σ factors × outputs.
func (ig *integratedGradients) attribute(reference, row, factors []float64) (byRules, direct segment, err error) {
	byRules.parts = make([]float64, len(row))
	if ig.byRules != nil {
		byRules, err = ig.byRules.integrate(reference, row, reference, factors)
	}
	if err == nil {
		direct, err = ig.direct.integrate(reference, row, row, factors)
	}
	return byRules, direct, err
}

// integrate goes from one row to another, halving the segment that misses the
// most until little is missed. That little is shared out too, so the parts
// always add up to the change.
func (p *pathIntegral) integrate(from, to, held, factors []float64) (segment, error) {
	const mostSegments, tolerance = 20, 1e-3
	copy(p.held, held)
	copy(p.factors, factors)
	whole, err := p.quadrature(from, to, 0, 1)
	all := []segment{whole}
	for err == nil && len(all) < mostSegments {
		var missed, moved float64
		worst := 0
		for i, s := range all {
			missed, moved = missed+math.Abs(s.missed()), moved+floats.Norm(s.parts, 1)
			if math.Abs(s.missed()) > math.Abs(all[worst].missed()) {
				worst = i
			}
		}
		if !(missed > tolerance*moved+1e-13*math.Abs(whole.last)) {
			break
		}
		s := all[worst]
		left, errLeft := p.quadrature(from, to, s.from, (s.from+s.to)/2)
		right, errRight := p.quadrature(from, to, left.to, s.to)
		all[worst] = left
		all, err = append(all, right), cmp.Or(errLeft, errRight)
	}
	whole.parts = make([]float64, len(from))
	for i := 0; err == nil && i < len(all); i++ {
		err = p.complete(all[i], from, to)
		floats.Add(whole.parts, all[i].parts)
	}
	return whole, err
}

// between writes the point at t on the line from one row to another.
func between(dst, from, to []float64, t float64) {
	if t == 1 { // exactly, as the row may lie on the edge of a set
		copy(dst, to)
		return
	}
	for i := range from {
		dst[i] = from[i] + t*(to[i]-from[i])
	}
}

// quadrature applies the Gauss-Legendre rule to one segment.
func (p *pathIntegral) quadrature(from, to []float64, start, end float64) (segment, error) {
	inputs := len(from)
	between(p.points, from, to, start)
	between(p.points[inputs:], from, to, end)
	for k, node := range p.nodes {
		between(p.points[(k+2)*inputs:], from, to, start+node*(end-start))
	}
	if err := p.runner.Run(); err != nil {
		return segment{}, err
	}
	scores, gradients := p.runner.Output(0), p.runner.Output(1)
	s := segment{start, end, scores[0], scores[1], make([]float64, inputs)}
	for k, span := range p.spans {
		floats.AddScaled(s.parts, span*(end-start), gradients[(k+2)*inputs:][:inputs])
	}
	for i := range s.parts {
		if s.parts[i] *= to[i] - from[i]; notFinite(s.parts[i]) {
			s.parts[i] = 0
		}
	}
	return s, nil
}

// complete makes a segment's parts add up, by scaling them. A jump, as at the
// vertical edge of a set, shows in no gradient; there it moves the inputs one at
// a time to find the cause or, if they are too many, blames each by its move.
func (p *pathIntegral) complete(s segment, from, to []float64) error {
	const mostSteps = 256
	missed, blame := s.missed(), make([]float64, len(from))
	if math.Abs(missed) <= 1e-13*(math.Abs(s.first)+math.Abs(s.last)) {
		return nil
	}
	copy(blame, s.parts)
	if floats.Norm(blame, 1) < math.Abs(missed) {
		if len(from) <= mostSteps {
			return p.step(s, from, to)
		}
		floats.SubTo(blame, to, from)
	}
	total := floats.Norm(blame, 1)
	for i := 0; total > 0 && i < len(blame); i++ {
		s.parts[i] += missed * math.Abs(blame[i]) / total
	}
	return nil
}

// step replaces a segment's parts by the changes from moving each input in turn.
func (p *pathIntegral) step(s segment, from, to []float64) error {
	point, end, score := slices.Clone(from), slices.Clone(to), s.first
	between(point, from, to, s.from)
	between(end, from, to, s.to)
	for i := range point {
		if s.parts[i] = 0; point[i] == end[i] {
			continue
		}
		point[i] = end[i]
		copy(p.points, point)
		if err := p.runner.Run(); err != nil {
			return err
		}
		s.parts[i], score = p.runner.Output(0)[0]-score, p.runner.Output(0)[0]
	}
	return nil
}
