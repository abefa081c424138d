package models

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// A Model is a fitted network with its preprocessing and labels. It never
// changes, and is safe for concurrent use. It comes from [Spec.Fit], [Load] or [New].
type Model struct {
	name       string
	precision  graph.Precision
	encoder    *encoder
	network    *Network
	logitScale float64
	shares     []float64
	record     Record
	history    History

	output, weights, ruleOutputs *rowwise.Func
	// survey gives each row's outputs, then 1 if no rule fires, then the normalised firing strengths.
	survey *rowwise.Func
}

func newModel(name string, p graph.Precision, e *encoder, n *Network) *Model {
	ofFeatures := func(build func(h graph.Expr) graph.Expr) *rowwise.Func {
		return rowwise.New(p, n.width(len(e.inputs)), func(x graph.Expr) graph.Expr { return build(n.Features(x)) })
	}
	return &Model{
		name: name, precision: p, encoder: e, network: n,
		output:      n.outputsOf(p, nil, len(e.inputs)),
		weights:     ofFeatures(n.Weights),
		ruleOutputs: ofFeatures(func(h graph.Expr) graph.Expr { return n.Consequent.RuleOutputs(n.Terms(h)) }),
		survey: ofFeatures(func(h graph.Expr) graph.Expr {
			z := n.logFiring(h)
			y, normalised := n.conclude(h, z, false)
			return y.Concat(1, layers.Unfired(z).Unsqueeze(1), normalised)
		}),
	}
}

// Validate reports a nil or zero Model. The methods that can fail return this
// error by themselves, and the others return zero values.
func (m *Model) Validate() error {
	if m == nil || m.network == nil {
		return errors.New("models: the model is empty; fit or load one")
	}
	return nil
}

// orEmpty returns m or, for a nil or zero one, a model with nothing to describe.
func (m *Model) orEmpty() *Model {
	if m.Validate() != nil {
		return &Model{encoder: &encoder{}}
	}
	return m
}

// Classes returns the labels in the order of the outputs, or nil for regression.
func (m *Model) Classes() []string { return slices.Clone(m.orEmpty().encoder.classes()) }

// History returns the course of training. It is empty if no step was taken.
func (m *Model) History() History {
	h := m.orEmpty().history
	return History{slices.Clone(h.Loss), slices.Clone(h.ValidationLoss), h.BestEpoch}
}

// RuleShares returns each rule's share of all the rows it was trained on: its mean
// normalised firing strength. It is nil for a model that has seen none.
func (m *Model) RuleShares() []float64 { return slices.Clone(m.orEmpty().shares) }

// A Prediction has a row, or an element, for each row of a table.
type Prediction struct {
	// Values has a column for each regression target, in its own units, or the
	// network's raw output for each class.
	Values *mat.Dense

	// Labels holds the classes with the greatest output, and Probabilities the
	// softmax of Logits, in the order of [Model.Classes]. The logits are the raw
	// outputs or, if those were fitted by squared error, a calibrated multiple of
	// them. All three are nil for regression.
	Labels                []string
	Logits, Probabilities *mat.Dense

	// Outside marks the rows that lie far outside the training range, and
	// OutsideColumns names, for each of those, the features that put it there.
	Outside        []bool
	OutsideColumns [][]string
	// Unfired marks the rows in which no rule fires, so that all count alike.
	Unfired []bool
	// Notes holds warnings that the user should hear.
	Notes []string
}

// Predict applies the model to a table, whose features it finds by name. A row
// gets the same result alone as among others.
func (m *Model) Predict(data *datasets.Table) (*Prediction, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	data, err := m.encoder.features(data)
	if err != nil {
		return nil, err
	}
	var flagged flaggedRows
	p, err := m.predict(data, &flagged)
	if err == nil {
		p.Notes = slices.Concat(data.Notes, flagged.notes(m.encoder))
	}
	return p, err
}

// predict takes the features as the schema has them, and adds what it would warn of to flagged.
func (m *Model) predict(data *datasets.Table, flagged *flaggedRows) (p *Prediction, err error) {
	p = &Prediction{Outside: make([]bool, data.Rows()), OutsideColumns: make([][]string, data.Rows())}
	for i, columns := range m.trainingRange().Outside(data.Features) {
		for _, j := range columns {
			p.Outside[i], p.OutsideColumns[i] = true, append(p.OutsideColumns[i], data.Features[j].Name)
		}
	}
	if p.Values, p.Unfired, _, err = m.surveyed(prep.NewMatrix(m.encoder.inputs, data.Features)); err != nil {
		return nil, err
	}
	result := p.Values
	if classes := m.encoder.classes(); classes == nil {
		p.Values.Apply(func(_, j int, v float64) float64 { return m.encoder.outputs[j].Predict(v) }, p.Values)
	} else {
		for _, class := range argmax(p.Values) {
			p.Labels = append(p.Labels, classes[class])
		}
		p.Logits, p.Probabilities = m.probabilities(p.Values)
		result = p.Logits
	}
	if _, err := finite(result, nil); err != nil {
		return nil, err
	}
	flagged.add(p, m.encoder, data)
	return p, nil
}

func (m *Model) trainingRange() prep.Range {
	return prep.NewRange(m.encoder.inputs, m.record.EarlierRows+m.record.Rows+m.record.ValidationRows)
}

// surveyed returns the outputs for some inputs, the rows in which no rule fires,
// and each rule's share of the rows.
func (m *Model) surveyed(x *prep.Matrix) (y *mat.Dense, unfired []bool, shares []float64, err error) {
	outputs := len(m.encoder.outputs)
	y, unfired, shares = mat.NewDense(rowsOf(x), outputs, nil), make([]bool, rowsOf(x)), make([]float64, m.network.rules())
	err = m.survey.Each(x, func(row, _ int, values []float64) {
		for v := range slices.Chunk(values, outputs+1+len(shares)) {
			y.SetRow(row, v[:outputs])
			unfired[row] = v[outputs] > 0
			floats.AddScaled(shares, 1/float64(rowsOf(x)), v[outputs+1:])
			row++
		}
	})
	y, err = finite(y, err)
	return y, unfired, shares, err
}

// probabilities returns the logits for outputs, and their softmax.
func (m *Model) probabilities(outputs *mat.Dense) (logits, p *mat.Dense) {
	logits = &mat.Dense{}
	logits.Scale(m.logitScale, outputs)
	p = mat.DenseCopyOf(logits)
	for i := range rowsOf(p) {
		softmax(p.RawRowView(i))
	}
	return logits, p
}

// softmax turns logits into probabilities, in place.
func softmax(v []float64) {
	peak, total := floats.Max(v), 0.0
	for i := range v {
		v[i] = math.Exp(v[i] - peak)
		total += v[i]
	}
	floats.Scale(1/total, v)
}

// RuleWeights returns the weight [N,R] of each rule for each row of a table.
func (m *Model) RuleWeights(data *datasets.Table) (*mat.Dense, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	return m.apply(m.weights, data)
}

// RuleOutputs returns, for each row of a table, what each rule says [R,C], in
// the units of [Prediction.Values], which is their mean by [Model.RuleWeights]
// unless there is a [Network.WeightNorm] or [Output.NonNegative] has raised it to 0.
func (m *Model) RuleOutputs(data *datasets.Table) ([]*mat.Dense, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	flat, err := m.apply(m.ruleOutputs, data)
	if err != nil {
		return nil, err
	}
	rows := make([]*mat.Dense, rowsOf(flat))
	for i := range rows {
		rows[i] = mat.NewDense(m.network.rules(), len(m.encoder.outputs), flat.RawRowView(i))
		rows[i].Apply(func(_, j int, v float64) float64 { return m.encoder.outputs[j].Decode(v) }, rows[i])
	}
	return rows, nil
}

func (m *Model) apply(f *rowwise.Func, data *datasets.Table) (*mat.Dense, error) {
	x, err := m.encoder.encode(data)
	if err != nil {
		return nil, err
	}
	return finite(f.Apply(x))
}

func (m *Model) outputs(x *prep.Matrix) (*mat.Dense, error) { return finite(m.output.Apply(x)) }

func finite(result *mat.Dense, err error) (*mat.Dense, error) {
	if err != nil {
		return nil, err
	}
	if row := firstNonFinite(result); row >= 0 {
		return nil, &rowError{row, prep.ErrOverflow}
	}
	return result, nil
}
