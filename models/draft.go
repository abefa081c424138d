package models

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/internal/poly"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/split"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

// A Draft is a model before training: its preprocessing is fitted and its sets
// are placed. [Spec.Fit] is d.Fit(ctx, d.Problem()); change the problem in
// between to train on another loss or on more data.
type Draft struct {
	// Network is trained in place.
	Network *Network
	// Rows holds the training rows, and Validation those set aside, or nil.
	Rows, Validation *datasets.Table

	spec       Spec
	encoder    *encoder
	x, y       *mat.Dense
	validation []*mat.Dense
	notes      []string
}

// Prepare returns a draft for data. If validation is nil, some rows of data may
// be set aside instead; see [Spec.Validation].
func (s Spec) Prepare(data, validation *datasets.Table) (*Draft, error) {
	if s.LeastSquares != nil {
		return nil, errors.New("models: a spec with LeastSquares is solved, not trained; set it to nil")
	}
	d, err := s.draft(data, validation)
	if err != nil {
		return nil, err
	}
	rules, inputs, outputs := d.Network.rules(), columnsOf(d.x), columnsOf(d.y)
	terms := poly.Count(inputs, s.Order)
	if err := s.checkSize(float64(rules) * (2*float64(inputs) + float64(outputs)*(terms+1))); err != nil {
		return nil, err
	}
	rows := rowsOf(d.x)
	if values := float64(min(rows, s.Batch(rows))) * max(terms, float64(rules*outputs)); values > float64(s.MaxParameters) {
		return nil, fmt.Errorf("models: a step needs arrays of %.3g values, above the limit of %d; use smaller batches, "+
			"fewer rules or a lower order, or raise MaxParameters (--limit parameters=N)", values, s.MaxParameters)
	}
	consequent, err := layers.NewConsequent(rules, inputs, outputs, s.Order)
	if err != nil {
		return nil, err
	}
	d.Network.Consequent = *consequent
	if s.BatchNorm && s.Order > 0 {
		d.Network.BatchNorm = layers.NewBatchNorm(int(terms))
	}
	if s.LogSpread {
		d.Network.setLogSpread(true)
	}
	return d, nil
}

// draft does all of Prepare but the consequent.
func (s Spec) draft(data, validation *datasets.Table) (_ *Draft, err error) {
	defer guard.Recover("models: preparing", &err)
	if err := s.Validate(); err != nil {
		return nil, err
	}
	d := &Draft{spec: s}
	if d.Rows, d.notes, err = labelled(data); err != nil {
		return nil, err
	}
	var notes []string
	if d.encoder, notes, err = newEncoder(d.Rows, s.InputScaling, s.TargetScaling); err != nil {
		return nil, err
	}
	d.notes = append(d.notes, notes...)
	if err := d.setAside(validation); err != nil {
		return nil, fmt.Errorf("validation rows: %w", err)
	}
	if d.x, d.y, err = d.encoder.examples(d.Rows); err != nil {
		return nil, err
	}
	if err := s.checkSize(float64(s.Rules) * float64(columnsOf(d.x)+columnsOf(d.y))); err != nil {
		return nil, err
	}
	sets, err := s.Initialiser.Sets(d.x, s.Rules, s.random(streamSets))
	if err != nil {
		return nil, err
	}
	d.Network = &Network{Antecedent: *layers.NewAntecedent(s.Membership, s.TNorm, s.Normaliser, sets)}
	if rules := d.Network.rules(); rules < s.Rules {
		d.notes = append(d.notes, fmt.Sprintf("using %d rules, not %d: there are too few distinct rows", rules, s.Rules))
	}
	return d, nil
}

// setAside takes the given validation rows or, if there are none, a share of d.Rows.
func (d *Draft) setAside(validation *datasets.Table) (err error) {
	if rows := d.Rows.Rows(); validation == nil && d.spec.Validation > 0 && rows >= minRowsToValidate {
		if held := split.Holdout(rows, d.Rows.Labels(), d.spec.Validation, d.spec.random(streamHoldout)); len(held) > 0 {
			d.Rows, validation = d.Rows.Subset(split.Rest(rows, held)), d.Rows.Subset(held)
		}
	}
	if validation == nil {
		return nil
	}
	var notes []string
	if d.Validation, notes, err = labelled(validation); err != nil {
		return err
	}
	x, y, err := d.encoder.examples(d.Validation)
	d.validation, d.notes = []*mat.Dense{x, y}, append(d.notes, notes...)
	return err
}

// Encode returns the network's inputs [N,D] for the rows of a table.
func (d *Draft) Encode(data *datasets.Table) (*mat.Dense, error) {
	data, err := d.encoder.features(data)
	if err != nil {
		return nil, err
	}
	return prep.Encode(d.encoder.inputs, data.Features), nil
}

func (d *Draft) loss() losses.Loss {
	if d.encoder.classes() != nil {
		return d.spec.ClassLoss
	}
	return d.spec.RegressionLoss
}

// Problem returns the spec's own problem. Its matrices are the inputs [N,D] and
// the targets [N,C], one-hot or scaled, of d.Rows and d.Validation.
func (d *Draft) Problem() Problem {
	_, onLogits := d.loss().(losses.OnLogits)
	return Problem{
		Name:       describe(d.loss()),
		OnLogits:   onLogits,
		Data:       []*mat.Dense{d.x, d.y},
		Validation: slices.Clone(d.validation),
		Loss: func(batch []graph.Expr, training bool) graph.Expr {
			return d.loss().Of(d.Network.Output(batch[0], training), batch[1])
		},
	}
}

// Fit trains the network on a problem, with the spec's settings, and returns a
// model that has its own copy of it.
func (d *Draft) Fit(ctx context.Context, p Problem) (*Model, error) {
	t, err := NewTrainer(p, d.spec.Training)
	if err != nil {
		return nil, err
	}
	history, err := t.Run(ctx)
	if err != nil {
		return nil, err
	}
	r := Record{
		Loss: p.Name, Optimizer: describe(d.spec.Optimizer), BatchNorm: d.Network.BatchNorm != nil,
		Batch: t.batch, Rate: t.rate, Epochs: len(history.Loss), BestEpoch: history.BestEpoch,
		FirstLoss: history.Loss[0], FinalLoss: history.Loss[history.BestEpoch-1],
	}
	if p.Validation != nil {
		r.ValidationRows, r.ValidationLoss = rowsOf(p.Validation[0]), history.ValidationLoss[history.BestEpoch-1]
	}
	if r.FinalLoss > r.FirstLoss {
		r.Notes = []string{fmt.Sprintf("the training loss rose from %.3g to %.3g; a learning rate below %g may do better", r.FirstLoss, r.FinalLoss, r.Rate)}
	}
	var logitScale float64
	if p.OnLogits {
		logitScale = 1
	}
	m, err := d.finish(r, history, logitScale)
	if errors.Is(err, errOverflow) {
		return nil, t.diverged(r.FinalLoss)
	}
	return m, err
}

// finish returns the model, with its record completed from the training rows.
// For a logit scale of 0, it finds one.
func (d *Draft) finish(r Record, h History, logitScale float64) (*Model, error) {
	network, err := d.Network.folded()
	if err != nil {
		return nil, err
	}
	m := newModel(d.spec.Name, d.spec.Precision, d.encoder, network)
	outputs, err := m.outputs(d.x)
	if err != nil {
		return nil, err
	}
	r.Rows, r.Seed, r.Notes = rowsOf(d.x), d.spec.Seed, slices.Concat(d.notes, r.Notes)
	if d.encoder.classes() == nil {
		r.TrainingScore, m.logitScale = explained(d.y, outputs), 1
	} else {
		labels := argmax(d.y)
		r.TrainingScore = metric.NewConfusion(columnsOf(d.y), labels, argmax(outputs)).Accuracy()
		if logitScale == 0 {
			logitScale = calibrateFitted(network.Consequent, outputs, labels)
		}
		m.logitScale = logitScale
	}
	m.record, m.history = r, h
	return m, nil
}

// explained returns the mean R² of the targets, where a constant one counts as 0.
func explained(y, outputs *mat.Dense) (mean float64) {
	for j := range columnsOf(y) {
		if r2 := metric.R2(mat.Col(nil, j, y), mat.Col(nil, j, outputs)); !notFinite(r2) {
			mean += r2 / float64(columnsOf(y))
		}
	}
	return mean
}
