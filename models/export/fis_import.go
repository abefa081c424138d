package export

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/textfile"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// Import returns the model that computes what a Sugeno system does, and warnings
// that the user should hear. Its features and targets have the names of the
// system's inputs and outputs. Each input's range stands in for the training
// range, and its middle for a missing cell.
//
// An error about the text begins with ".fis", where [FIS.ImportFile] gives the path.
//
// To train the model further, make it a [models.Spec.Start].
func (f FIS) Import(r io.Reader) (_ *models.Model, notes []string, _ error) {
	return f.importFrom(".fis", r)
}

// ImportFile is [FIS.Import] for the file at path.
func (f FIS) ImportFile(path string) (_ *models.Model, notes []string, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }() // it is only read
	return f.importFrom(path, file)
}

// An importer makes a model's parts of a system.
type importer struct {
	FIS
	models.Parts
	*system
	notes []string
}

func (f FIS) importFrom(source string, r io.Reader) (*models.Model, []string, error) {
	if err := f.Validate(); err != nil {
		return nil, nil, err
	}
	im := &importer{FIS: f}
	m, err := im.read(r)
	if err != nil {
		return nil, nil, errs.Wrap(err, "%s", source)
	}
	return m, im.notes, nil
}

func (im *importer) read(r io.Reader) (_ *models.Model, err error) {
	defer guard.Recover("reading the system", &err)
	if r == nil {
		return nil, errors.New("the reader is nil")
	}
	text, err := readText(r, im.Encoding, im.MaxBytes)
	if err != nil {
		return nil, err
	}
	if im.system, err = parse(text); err != nil {
		return nil, err
	}
	im.notes = im.rename(func(name string) string { return name })
	im.Parts = models.Parts{Name: cmp.Or(im.name, "fis"), Precision: graph.Float64, Network: &layers.TSK{}, LogitScale: 1}
	for _, step := range []func() error{im.selectRules, im.addColumns, im.checkAggregation, im.addRules} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return models.New(im.Parts)
}

// readText decodes UTF-8, UTF-16 with a byte-order mark, or what MATLAB used to write on Windows.
func readText(r io.Reader, encoding string, limit int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(min(limit, math.MaxInt-1))+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", fmt.Errorf("the file is above the limit of %d bytes; raise MaxBytes (--limit bytes=N)", limit)
	}
	lines, err := textfile.NewReader(bytes.NewReader(data), encoding, math.MaxInt)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return text.String(), nil
		} else if err != nil {
			return "", err
		}
		text.WriteString(line + "\n")
	}
}

// scaleOf returns a scale that brings a width to about 1, as training needs. It is
// a power of two, which costs no digits. A vast range only means "any value".
func scaleOf(width float64) float64 {
	_, exponent := math.Frexp(min(cmp.Or(width, 1), 1e12))
	return math.Ldexp(0.5, exponent)
}

func (im *importer) addColumns() error {
	var middle []float64
	for _, v := range im.inputs {
		middle = append(middle, v.middle())
		offset, scale := min(max(0, v.lo), v.hi), scaleOf(v.hi-v.lo) // the point nearest 0 costs no digits either
		im.Schema.Features = append(im.Schema.Features, datasets.Field{Name: v.name})
		im.Inputs = append(im.Inputs, models.Input{Feature: v.name, Offset: offset, Scale: scale, Mean: v.middle(), Min: v.lo, Max: v.hi})
	}
	if im.ClassTarget == "" {
		for k, v := range im.outputs {
			// A Sugeno output's range has no effect, and is often left at [0 1].
			values := column(im.rules, func(r rule) float64 {
				slopes, constant := im.conclusion(r, k)
				return constant + floats.Dot(slopes, middle[:len(slopes)])
			})
			scale := scaleOf(max(v.hi-v.lo, slices.Max(values)-slices.Min(values)))
			im.Schema.Targets = append(im.Schema.Targets, datasets.Field{Name: v.name})
			im.Outputs = append(im.Outputs, models.Output{Target: v.name, Scale: scale, Mean: v.middle(), Min: v.lo, Max: v.hi})
		}
		return nil
	}
	if len(im.outputs) < 2 {
		return fmt.Errorf("a classifier needs an output for each class, and the system has only %q", im.outputs[0].name)
	}
	if slices.ContainsFunc(im.inputs, func(v variable) bool { return v.name == im.ClassTarget }) {
		return fmt.Errorf("the target cannot be %q, which is an input", im.ClassTarget)
	}
	target := datasets.Field{Name: im.ClassTarget}
	for _, v := range im.outputs {
		target.Levels = append(target.Levels, v.name)
		im.Outputs = append(im.Outputs, models.Output{Target: target.Name, Class: v.name, Scale: 1, Mean: 1 / float64(len(im.outputs)), Max: 1})
	}
	im.Schema.Targets = []datasets.Field{target}
	return nil
}

// selectRules checks the conclusions, and leaves out the rules that have none.
func (im *importer) selectRules() error {
	for _, v := range im.outputs {
		for _, f := range v.functions {
			want := map[string]int{"constant": 1, "linear": len(im.inputs) + 1}[f.kind]
			if want == 0 {
				return faultAt(f.line, "an output of a Sugeno system is constant or linear, not %.40q", f.kind)
			}
			if len(f.params) != want || !finite(f.params...) {
				return faultAt(f.line, "a %s output takes %d finite numbers here, not [%.60s]", f.kind, want, list(f.params...))
			}
		}
	}
	var kept []rule
	for _, r := range im.rules {
		switch {
		case slices.ContainsFunc(r.then, func(entry float64) bool { return entry < 0 || entry != math.Trunc(entry) }):
			return atLine(r.line, inexpressible("a conclusion cannot have NOT or a hedge"))
		case slices.Max(r.then) == 0:
		case slices.Min(r.then) == 0:
			return atLine(r.line, inexpressible("the rule leaves out an output, and in a model all outputs share the rules' weights"))
		default:
			kept = append(kept, r)
		}
	}
	if kept == nil {
		return faultAt(im.rules[0].line, "no rule has a conclusion")
	}
	if len(kept) < len(im.rules) {
		im.notes = append(im.notes, fmt.Sprint("rules left out for having no conclusion: ", len(im.rules)-len(kept)))
	}
	im.rules = kept
	return nil
}

// checkAggregation refuses rules with the same conclusion that are not added up.
// Octave merges them by AggMethod, whereas MATLAB always adds.
func (im *importer) checkAggregation() error {
	if im.aggregation.value == "sum" || im.Dialect == MATLAB {
		return nil
	}
	for k := range im.outputs {
		lines := map[string]int{}
		for _, r := range im.rules {
			slopes, constant := im.conclusion(r, k)
			if floats.Norm(slopes, 1) == 0 {
				slopes = nil
			}
			key := fmt.Sprint(slopes, constant)
			if lines[key] > 0 {
				return atLine(im.aggregation.line, inexpressible("the rules on lines %d and %d conclude alike, and Octave merges them by %.40q; "+
					"a model adds them, as MATLAB does, so set AggMethod='sum' or give --dialect matlab", lines[key], r.line, im.aggregation.value))
			}
			lines[key] = r.line
		}
	}
	return nil
}

// addRules makes the network, in which several rules may stand for one of the system's.
func (im *importer) addRules() error {
	t := andMethods[im.and.value]
	if t == nil {
		return atLine(im.and.line, inexpressible("no t-norm matches the AndMethod %.40q", im.and.value))
	}
	premises, err := newPremises(im.system, im.Inputs, im.FIS)
	if err != nil {
		return err
	}
	var base layers.RuleBase
	var sources []rule
	order := 0
	for _, r := range im.rules {
		clauses, err := premises.clauses(r)
		if err != nil {
			return atLine(r.line, err)
		}
		for k := range im.outputs {
			if slopes, _ := im.conclusion(r, k); len(slopes) > 0 {
				order = 1
			}
		}
		if err := im.checkSize(premises.size() + float64(len(sources)+len(clauses))*ruleSize(len(im.inputs), len(im.outputs), order)); err != nil {
			return atLine(r.line, err)
		}
		for _, c := range clauses {
			base.Index, base.Weight, sources = append(base.Index, c.index(len(im.inputs))), append(base.Weight, r.weight), append(sources, r)
		}
	}
	if slices.Min(base.Weight) == 1 {
		base.Weight = nil
	}
	if len(sources) > len(im.rules) {
		im.notes = append(im.notes, fmt.Sprintf("with NOT and OR spelt out, the %d rules became %d that compute the same", len(im.rules), len(sources)))
	}
	sets, err := premises.table(base)
	if err != nil {
		return err
	}
	im.Network.Antecedent = *layers.NewAntecedent(nil, t, layers.Softmax{}, sets)
	return im.addConclusions(sources, order)
}

func (im *importer) addConclusions(rules []rule, order int) error {
	c, err := layers.NewConsequent(len(rules), len(im.Inputs), len(im.Outputs), order)
	if err != nil {
		return err
	}
	for at := range c.Bias.Data {
		r, k := rules[at/len(im.Outputs)], at%len(im.Outputs)
		slopes, constant := im.conclusion(r, k)
		for d, slope := range slopes {
			c.Slope.Data[at*len(slopes)+d] = slope * im.Inputs[d].Scale / im.Outputs[k].Scale
			constant += slope * im.Inputs[d].Offset
		}
		c.Bias.Data[at] = constant / im.Outputs[k].Scale
		if !finite(c.Bias.Data[at]) || len(slopes) > 0 && !finite(c.Slope.Data[at*len(slopes):][:len(slopes)]...) {
			return faultAt(r.line, "the rule's conclusion is too extreme for the ranges")
		}
	}
	im.Network.Consequent = *c
	return nil
}
