package export

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/units"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// Export returns a model as a Sugeno system in the data's own units.
//
// It has an input for each of [models.Model.Inputs], so a category, or a cell's
// being missing, is an input that is 1 or 0. A classifier has an output for each
// class, which gives [models.Prediction.Logits]. The format cannot fill in a cell,
// clip one or raise a result to 0; the file's notes say what that leaves to its user.
func (f FIS) Export(m *models.Model) (*File, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	file, err := f.export(m)
	if err != nil {
		return nil, errs.Wrap(err, "export: .fis")
	}
	return file, nil
}

// An exporter makes a system of a model's parts.
type exporter struct {
	FIS
	models.Parts
	system
	file *File
}

func (f FIS) export(m *models.Model) (_ *File, err error) {
	defer guard.Recover("reading the network", &err)
	e := &exporter{FIS: f}
	if e.Parts, e.file, err = begin(m); err != nil {
		return nil, err
	}
	steps := []func() error{e.checkSugeno, e.addInputs, e.addConditions, e.addConclusions, e.checkUnderflow}
	if rules, ok := m.ShortRules(); ok {
		steps = []func() error{func() error { return e.addShortRules(rules) }}
	}
	if t := e.Threshold; t != nil {
		e.note(fmt.Sprintf("the model predicts %q from a probability of %v, which is the softmax of the outputs", t.Class, t.Probability))
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	e.name = safeName("fuzzygrad_" + strings.TrimPrefix(cmp.Or(e.Name, "model"), "fuzzygrad_")) // tells it from a system that a person wrote
	for _, field := range slices.Concat(e.Schema.Features, e.Schema.Targets) {
		if field.Unit != "" {
			e.note(fmt.Sprintf("%q is in %s", field.Name, units.Measure(field.Unit)))
		}
	}
	e.file.Notes = append(e.file.Notes, e.rename(safeName)...)
	for _, v := range e.inputs {
		e.file.Inputs = append(e.file.Inputs, v.name)
	}
	for _, v := range e.outputs {
		e.file.Outputs = append(e.file.Outputs, v.name)
	}
	e.file.Data = e.format()
	return e.file, nil
}

func (e *exporter) note(text string) {
	if !slices.Contains(e.file.Notes, text) {
		e.file.Notes = append(e.file.Notes, text)
	}
}

// checkSugeno refuses a network that is no weighted mean of linear rules.
func (e *exporter) checkSugeno() error {
	p := e.Parts
	switch n := p.Network; {
	case n == nil:
		return inexpressible("the format holds one layer of type-1 rules, and the network is a %T; use ONNX", p.Module)
	case p.Head != nil:
		return inexpressible("the format has no place for the head %T", p.Head)
	case n.Front != nil:
		return inexpressible("the rules read the outputs of a front network, and the format has only rules")
	case n.Transforms != nil || n.Antecedent.Gates != nil:
		return inexpressible("the format has no layer normalisation, gates or other transforms")
	case n.Consequent.Order > 1:
		return inexpressible("the rules are of order %d, and the format's are constant or linear", n.Consequent.Order)
	case n.Antecedent.Normaliser != layers.Softmax{}:
		return inexpressible("the format weighs rules by their firing strengths, and %T does not", n.Antecedent.Normaliser)
	}
	return e.checkSize(float64(p.Network.Antecedent.Rules()) * ruleSize(len(e.Inputs), len(e.Outputs), p.Network.Consequent.Order))
}

func (e *exporter) addInputs() error {
	for _, in := range e.Inputs {
		margin := e.Margin * (in.Max - in.Min)
		v := variable{name: in.Feature, lo: in.Min - margin, hi: in.Max + margin}
		switch {
		case in.Missing:
			v = variable{name: in.Feature + "_missing", lo: 0, hi: 1}
			e.note("for a missing cell, set the input that ends in _missing to 1, and any others of that feature to their training means, " +
				"which the full rules list; otherwise set it to 0")
		case clipped(in):
			v.lo, v.hi = max(v.lo, in.Low), min(v.hi, in.High)
			e.note("the model clips a value far outside the training range, and the format cannot; the two agree within each input's Range")
		case in.Category != "":
			v = variable{name: in.Feature + "_" + in.Category, lo: 0, hi: 1}
			e.note("each category is an input of its own, which is 1 or 0; of two categories, only the second is")
		}
		if hasCode(in) {
			e.note(fmt.Sprintf("the model reads %v in %q as a missing cell, and the format cannot; give the training mean in its place", in.MissingCode, in.Feature))
		}
		if math.IsInf(v.hi-v.lo, 0) {
			return fmt.Errorf("a margin of %v makes the range of %q infinite", e.Margin, in.Feature)
		}
		e.inputs = append(e.inputs, v)
	}
	return nil
}

// andMethod returns the method that joins a number of memberships as t does, once
// each is raised to a power.
func andMethod(t layers.TNorm, conditions int) (method string, power float64, err error) {
	switch t {
	case layers.GeometricMean{}:
		return "prod", 1 / float64(conditions), nil
	case layers.Product{}, layers.Hamacher{Q: 1}, layers.AczelAlsina{Q: 1}:
		return "prod", 1, nil
	case layers.Dombi{Q: 1}:
		t = layers.Hamacher{Q: 0}
	case layers.Yager{Q: 1}:
		t = layers.Lukasiewicz{}
	}
	for name, twin := range andMethods {
		if twin == t {
			return name, 1, nil
		}
	}
	return "", 0, inexpressible("the format joins conditions by their product or minimum, and has nothing like %T%+[1]v", t)
}

// addConditions adds the rules, and the sets that they use.
func (e *exporter) addConditions() error {
	a := &e.Network.Antecedent
	method, power, err := andMethod(a.TNorm, a.LogDegrees(graph.New(graph.Float64).Zeros(1, len(e.Inputs))).Dim(-1))
	if err != nil {
		return err
	}
	if e.and.value = method; method != "prod" && method != "min" {
		if err := e.Dialect.only(Octave, "MATLAB has no AndMethod like "+method); err != nil {
			return err
		}
	}
	numbers := map[[2]int]float64{} // of the sets, by feature and index
	for i := range a.Rules() {
		r := rule{when: make([]float64, len(e.Inputs)), weight: 1}
		if a.Base.Weight != nil {
			r.weight = a.Base.Weight[i]
		}
		for _, c := range a.Conditions(i) {
			key := [2]int{c.Feature, c.Index}
			if r.when[c.Feature] != 0 {
				return inexpressible("rule %d has two conditions on %q", i+1, e.Inputs[c.Feature].Feature)
			}
			if numbers[key] == 0 {
				if err := e.addSet(c, power); err != nil {
					return fmt.Errorf("rule %d, %q: %w", i+1, e.Inputs[c.Feature].Feature, err)
				}
				numbers[key] = float64(len(e.inputs[c.Feature].functions))
			}
			r.when[c.Feature] = numbers[key]
		}
		e.rules = append(e.rules, r)
	}
	return nil
}

func (e *exporter) addSet(c layers.Condition, power float64) error {
	in, v := e.Inputs[c.Feature], &e.inputs[c.Feature]
	s, err := c.Set.Rescale(in.Offset, in.Scale)
	if err != nil {
		return inexpressible("in the data's units: %s", errs.Text(err))
	}
	for k, p := range c.Set.Parameters() {
		if p.Unit == layers.BreakPoint || p.Unit == layers.Position {
			s.Values[k] = shortest(s.Values[k], func(x float64) bool { return (x-in.Offset)/in.Scale == c.Set.Values[k] })
		}
	}
	s, isPower := raised(s, power)
	f, err := functionOf(s, *v, e.Dialect)
	if f.kind != "" && !isPower {
		return inexpressible("the geometric mean is a product of roots, and the root of a %s is none of the format's sets", f.kind)
	}
	v.functions = append(v.functions, f)
	return err
}

// shortest returns v less its last digits, if that is as good. So a corner that
// was written as 0.3 comes back as that, with the rows that lay on it still there.
func shortest(v float64, good func(float64) bool) float64 {
	for _, digits := range []int{12, 15} {
		if rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64); good(rounded) {
			return rounded
		}
	}
	return v
}

// addConclusions adds the outputs, each with a function for every rule.
func (e *exporter) addConclusions() error {
	c := &e.Network.Consequent
	for k, out := range e.Outputs {
		v := variable{name: cmp.Or(out.Class, out.Target), lo: out.Min, hi: max(out.Max, after(out.Min))}
		for r := range e.rules {
			p := coefficients(c, r, k, len(e.Inputs))
			constant := &p[len(e.Inputs)]
			for d, in := range e.Inputs {
				p[d] /= in.Scale
				*constant -= p[d] * in.Offset
			}
			floats.Scale(out.Scale*e.LogitScale, p)
			if *constant += out.Offset; !finite(p...) {
				return inexpressible("in the data's units, the coefficients of rule %d overflow", r+1)
			}
			f := function{kind: "linear", params: p}
			if c.Order == 0 {
				f = function{kind: "constant", params: []float64{*constant}}
			}
			v.functions, e.rules[r].then = append(v.functions, f), append(e.rules[r].then, float64(r+1))
		}
		e.outputs = append(e.outputs, v)
		if out.NonNegative {
			e.note(fmt.Sprintf("the model raises a negative %q to 0, and the format cannot; take the greater of that output and 0", out.Target))
		}
	}
	return nil
}

// coefficients returns the slopes, and then the constant, of one output of a rule
// of order 0 or 1. The rules' weights sum to 1, so each takes in the offset.
func coefficients(c *layers.Consequent, rule, output, inputs int) []float64 {
	p := append(make([]float64, inputs, inputs+1), c.Bias.Data[rule*c.Bias.Shape[1]+output])
	if c.Offset != nil {
		p[inputs] += c.Offset.Data[output]
	}
	if c.Support == nil {
		features := index.Below(inputs)
		if c.Reads != nil { // far fewer
			features = c.Reads[rule]
		}
		for _, d := range features {
			if d != layers.Any {
				p[d] = c.SlopeOf(rule, output, d)
			}
		}
		return p
	}
	for term := range c.Support.Shape[0] { // each is 1 + x·s
		slope := c.SlopeOf(rule, output, term)
		floats.AddScaled(p[:inputs], slope, c.Support.Data[term*inputs:][:inputs])
		p[inputs] += slope
	}
	return p
}

// checkUnderflow looks for firing strengths that our log domain holds and the
// other tools' plain numbers do not.
func (e *exporter) checkUnderflow() error {
	const least = -708 // below e^least, a float64 loses digits
	var rows [3][]float64
	for _, in := range e.Inputs {
		for i, v := range []float64{in.Mean, in.Min, in.Max} {
			rows[i] = append(rows[i], (v-in.Offset)/in.Scale)
		}
	}
	g, a := graph.New(graph.Float64), &e.Network.Antecedent
	l := a.LogDegrees(g.Constant(slices.Concat(rows[:]...), len(rows), len(e.Inputs)))
	// A set is least at an end of the range. One that is truly 0 there does not underflow.
	l = l.Where(l.Greater(g.Scalar(math.Inf(-1))), 0)
	strongest, err := a.TNorm.LogFiring(l.Gather(0, []int{0}).Concat(0, l.Min(0).Unsqueeze(0))).Max(1).Eval()
	switch {
	case err != nil:
		return err
	case strongest[0] < least && !math.IsInf(strongest[0], 0):
		return inexpressible("even at the training mean no rule fires above e^%.0f, which is 0 to MATLAB and Octave", strongest[0])
	case strongest[1] < least:
		e.note("for a row far from every rule, all firing strengths may underflow to 0 in MATLAB and Octave, which then cannot " +
			"give the model's result; with many features, htsk is safer")
	}
	return nil
}
