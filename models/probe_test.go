package models_test

import (
	"encoding/json"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

type (
	notALogarithm struct{}
	mixesRows     struct{}
	learnsAlone   struct{ q *graph.Param }
)

func (notALogarithm) LogDegree(x, centre, _ graph.Expr) graph.Expr {
	return x.Sub(centre).Square().Neg().Exp()
}
func (mixesRows) LogFiring(l graph.Expr) graph.Expr     { return l.Mean(-1).Sub(l.Mean(-1).Mean(0)) }
func (t learnsAlone) LogFiring(l graph.Expr) graph.Expr { return l.Mean(-1).Mul(l.Graph().Param(t.q)) }

func TestMistakesThatWouldTrainSilentlyAreRefused(t *testing.T) {
	type spec = models.Spec
	for want, change := range map[string]func(*spec){
		"must return its logarithm":   func(s *spec) { s.Membership = notALogarithm{} },
		"must not mix rows":           func(s *spec) { s.TNorm = mixesRows{} },
		`the parameter "q"`:           func(s *spec) { s.TNorm = learnsAlone{graph.NewParam("q", graph.Spread).Fill(1)} },
		`has the role "center"`:       func(s *spec) { s.Frozen = []graph.Role{"center"} },
		`has the role "slopes"`:       func(s *spec) { s.Penalty = map[graph.Role]float64{"slopes": 1} },
		"WeightReLU needs WeightNorm": func(s *spec) { s.WeightReLU = true },
	} {
		s := models.HTSK()
		change(&s)
		_, err := s.Fit(t.Context(), load(t, "iris"))
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorContains(t, models.Register("test.three", 3), "is no component")
}

func TestAModelThatWasNeverFittedGivesErrors(t *testing.T) {
	data := load(t, "iris")
	for _, m := range []*models.Model{nil, {}} {
		second := func(_ any, err error) error { return err }
		for _, err := range []error{
			second(m.Predict(data)), second(m.PredictRow(nil, nil)), second(m.PredictBlocks(nil, nil)), second(m.Encode(data)),
			second(m.RuleWeights(data)), second(m.RuleOutputs(data)), m.Save(io.Discard),
		} {
			assert.ErrorContains(t, err, "the model is empty")
		}
	}
}

func TestAModelInsideOtherJSON(t *testing.T) {
	spec, data := models.HTSK(), load(t, "iris")
	spec.Epochs = 2
	var sent, received struct{ Model *models.Model }
	sent.Model = fit(t, spec, data)
	require.NoError(t, json.Unmarshal(testkit.Must(json.Marshal(sent))(t), &received))
	assert.Equal(t, predict(t, sent.Model, data), predict(t, received.Model, data))
}
