package explain

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
	"github.com/fuzzygrad/fuzzygrad/internal/units"
)

// A Conclusion is what a rule says of one target, for a case that fits its conditions.
type Conclusion struct {
	Target string `json:"target"`
	// Class is the likeliest one, with its probability in Value. For regression it
	// is empty, and Value is in the target's units, raised to 0 if the model would do so.
	Class string  `json:"class,omitempty"`
	Value float64 `json:"value"`
	// Margin, for a type-2 rule, is half the width of its interval: of the value, or of the class's score.
	Margin float64 `json:"margin,omitempty"`
	// Is holds words such as "absent" or "about 35", and Detail those such as "91% likely".
	Is     string `json:"is"`
	Detail string `json:"detail,omitempty"`
	// Trends holds the strongest first. MoreTrends counts those left out.
	Trends     []Trend `json:"trends"`
	MoreTrends int     `json:"more_trends"`
	// Caution is set if other rules offset this one even for that case, so that
	// the model predicts another class, or a value over a tenth of the range away.
	Caution string `json:"caution,omitempty"`
}

// A tangent is a rule's outputs near one point of the view, in the network's units.
type tangent struct {
	at, values []float64
	slopes     *mat.Dense // [C,H]
}

// tangentAt differentiates a rule's outputs. Normalised weights do not sum to 1,
// which leaves one rule's outputs without a meaning, so there it takes those of
// all the rules, mixed as they are at that point.
func (e *Explainer) tangentAt(rule int, at []float64) (tangent, error) {
	g, outputs := graph.New(graph.Float64), len(e.outputs)
	h := g.Input(slices.Repeat(at, outputs), outputs, len(at)) // a row for each output's gradient
	consequent, weights := &e.net.Consequent, g.Zeros(outputs, 1).Shift(1)
	if e.weightNorm != nil {
		weights = e.net.Weights(h).StopGradient()
	} else {
		var err error
		if consequent, err = consequent.Keep([]int{rule}, nil); err != nil {
			return tangent{}, err
		}
	}
	identity := mat.DenseCopyOf(mat.NewDiagDense(outputs, slices.Repeat([]float64{1}, outputs)))
	y := consequent.Mix(e.net.Terms(h), weights).Mul(g.Constant(identity.RawMatrix().Data, outputs, outputs)).Sum(1)
	runner, err := withGradient(y, h)
	if err == nil {
		err = runner.Run()
	}
	if err != nil {
		return tangent{}, err
	}
	if slices.ContainsFunc(runner.Output(0), notFinite) || slices.ContainsFunc(runner.Output(1), notFinite) {
		return tangent{}, fmt.Errorf("explain: rule %d has no finite conclusion", rule+1)
	}
	return tangent{at, runner.Output(0), mat.NewDense(outputs, len(at), runner.Output(1))}, nil
}

// withGradient compiles y and the gradient of its sum.
func withGradient(y, x graph.Expr) (*graph.Runner, error) {
	gradients, err := x.Graph().Grad(y.SumAll(), x)
	if err != nil {
		return nil, err
	}
	return x.Graph().Compile(y, gradients[0])
}

// probabilities returns those of the classes for raw outputs.
func (e *Explainer) probabilities(outputs []float64) []float64 {
	p := floats.ScaleTo(make([]float64, len(outputs)), e.logitScale, outputs)
	total := floats.LogSumExp(p)
	for c := range p {
		p[c] = math.Exp(p[c] - total)
	}
	return p
}

// against returns the factors of the outputs in the gradient of one class's log
// odds: 1 for it, and for each other minus its chance among the others.
func (e *Explainer) against(class int, outputs []float64) []float64 {
	others := slices.Clone(outputs)
	others[class] = math.Inf(-1)
	factors := e.probabilities(others)
	floats.Scale(-1, factors)
	factors[class] = 1
	floats.Scale(e.logitScale, factors)
	return factors
}

// conclude words a rule's outputs, with at most some trends for each target.
func (e *Explainer) conclude(t tangent, most int) []Conclusion {
	if e.classes == nil {
		conclusions := make([]Conclusion, len(e.outputs))
		for k, o := range e.outputs {
			value := o.decode(t.values[k])
			conclusions[k] = Conclusion{Target: o.name, Value: o.predict(t.values[k]), Is: o.about(t.values[k])}
			if margin := o.span() / 100; o.nonNegative && value < -margin {
				conclusions[k].Detail = "the least that the model predicts; the rule pulls " + units.Difference(o.unit, -value, o.span()/5) + " below it"
			} else if value < o.min-margin || value > o.max+margin {
				conclusions[k].Detail = "beyond any value seen: read it as a pull that way"
			}
			e.view.addTrends(&conclusions[k], o.unit, floats.ScaleTo(make([]float64, len(t.at)), o.scale, t.slopes.RawRowView(k)), t.at, false, most)
		}
		return conclusions
	}
	const notable = 0.15
	p, class := e.probabilities(t.values), floats.MaxIdx(t.values)
	conclusion := Conclusion{Target: e.schema.Targets[0].Name, Class: e.classes[class], Value: p[class]}
	conclusion.Is, conclusion.Detail = plain(conclusion.Class), percent(p[class])+" likely"
	if p[class] = 0; len(p) > 2 && floats.Max(p) >= notable {
		conclusion.Detail += fmt.Sprintf("; next is %s, at %s", plain(e.classes[floats.MaxIdx(p)]), percent(floats.Max(p)))
	}
	var slopes mat.VecDense
	slopes.MulVec(t.slopes.T(), mat.NewVecDense(len(p), e.against(class, t.values)))
	e.view.addTrends(&conclusion, "", slopes.RawVector().Data, t.at, true, most)
	return []Conclusion{conclusion}
}

// addCautions marks the conclusions that the whole model does not bear out for
// the very case that they are about.
func (e *Explainer) addCautions(readings []*reading) error {
	if !e.summing() { // a conclusion is then the whole model's already
		return nil
	}
	cases := mat.NewDense(len(readings), len(e.view.inputs), nil)
	for i, r := range readings {
		cases.SetRow(i, r.tangent.at)
	}
	scores, err := rowwise.New(graph.Float64, e.width, e.scores).Apply(cases)
	if err != nil {
		return errs.Wrap(err, "explain")
	}
	const lead = "other rules offset it: for such a case the whole model predicts "
	for i, r := range readings {
		switch whole, own := scores.RawRowView(i), r.tangent.values; {
		case slices.ContainsFunc(whole, notFinite):
		case e.classes == nil:
			for k, o := range e.outputs {
				if !o.near(whole[k], own[k]) {
					r.Conclusions[k].Caution = lead + o.about(whole[k])
				}
			}
		case !e.agree(whole, own):
			class := floats.MaxIdx(whole)
			r.Conclusions[0].Caution = fmt.Sprintf("%s%s (%s likely)", lead, plain(e.classes[class]), percent(e.probabilities(whole)[class]))
		}
	}
	return nil
}
