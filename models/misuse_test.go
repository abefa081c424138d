package models_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func errorOf[T any](_ T, err error) error { return err }

func TestAnEmptyModelDescribesNothing(t *testing.T) {
	for _, m := range []*models.Model{nil, {}} {
		for _, part := range []any{m.Classes(), m.History(), m.RuleShares(), m.Inputs(), m.Outputs(), m.Network(), m.Schema(), m.Summary()} {
			assert.Empty(t, part)
		}
		assert.ErrorContains(t, errorOf(models.New(m.Parts())), "inconsistent")
	}
}

func TestMissingArgumentsAreNamed(t *testing.T) {
	spec, data := models.HTSK(), load(t, "iris")
	m := testkit.Must(testkit.Must(spec.Prepare(data, nil))(t).Model())(t)
	var draft models.Draft
	_, _, byGates := models.ByGates{}.Keep(t.Context(), nil)
	_, _, byFiring := models.ByFiring{Share: 1}.Keep(t.Context(), &draft)
	for want, errs := range map[string][]error{
		"no reader":      {errorOf(models.Load(nil))},
		"no writer":      {m.Save(nil)},
		"needs blocks":   {errorOf(m.PredictBlocks(nil, nil))},
		"draft is empty": {errorOf(draft.Model()), errorOf(draft.Encode(data)), errorOf(draft.Fit(t.Context(), draft.Problem())), byGates, byFiring},
		"NewTrainer":     {errorOf(new(models.Trainer).Step()), errorOf(new(models.Trainer).Run(t.Context()))},
	} {
		for _, err := range errs {
			assert.ErrorContains(t, err, want)
		}
	}
	assert.Nil(t, draft.Rows())
}

func TestGatesAreNotDroppedInSilence(t *testing.T) {
	d := testkit.Must(models.HTSK().Prepare(load(t, "iris"), nil))(t)
	d.Network.Consequent.Bias.Fill(1)
	gates := layers.NewGates(layers.OddGate{}, d.Network.Antecedent.Rules(), 0.1)
	plain := predict(t, testkit.Must(d.Model())(t), load(t, "iris")).Values
	d.Network.Transforms = []layers.Transform{{At: layers.AtWeights, Layer: gates}}
	gated := predict(t, reloaded(t, testkit.Must(d.Model())(t)), load(t, "iris")).Values
	assert.InDelta(t, plain.At(0, 0)*0.1*math.Exp(0.495), gated.At(0, 0), 1e-12)
}

type refusingPruner struct{ err error }

func (r refusingPruner) Keep(context.Context, *models.Draft) (rules, inputs []int, err error) {
	return nil, nil, r.err
}

func TestAnErrorNamesItsPhaseAndKeepsItsCause(t *testing.T) {
	spec, cause := models.HTSK(), errors.New("models: no luck")
	spec.Epochs = 1
	spec.Phases = func(s models.Spec, _ models.Shape) []models.Phase {
		s.Name = ""
		return []models.Phase{{Spec: s}, {Spec: s, Pruner: refusingPruner{cause}}}
	}
	_, err := spec.Fit(t.Context(), load(t, "iris"))
	assert.EqualError(t, err, "models: phase 2: no luck")
	assert.ErrorIs(t, err, cause)
}

func TestAFileMayBeginWithAByteOrderMark(t *testing.T) {
	file := saved(t, testkit.Must(testkit.Must(models.HTSK().Prepare(load(t, "iris"), nil))(t).Model())(t))
	assert.Equal(t, file, saved(t, testkit.Must(models.Load(strings.NewReader("\uFEFF"+file)))(t)))
}
