package models_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// impatient is a context that ends once it has been asked so many times.
type impatient struct {
	context.Context
	left *int
}

func (c impatient) Err() error {
	if *c.left--; *c.left < 0 {
		return context.Canceled
	}
	return nil
}

// cancelAfter returns a context that a spec's progress ends, some steps after an epoch of its last run.
func cancelAfter(t *testing.T, spec *models.Spec, epoch, steps int) context.Context {
	left := 1 << 30
	spec.Progress = func(p models.Progress) {
		if p.Stage == "" && p.Epoch == epoch {
			left = steps
		}
	}
	return impatient{t.Context(), &left}
}

func TestAResumedRunEndsTheSameBitForBit(t *testing.T) {
	data := load(t, "iris")
	for name, change := range map[string]func(*models.Spec){
		"validated, with a schedule": func(s *models.Spec) { s.Patience, s.Schedule = 400, optimizers.Cosine },
		"DropRule, batch norm, float32": func(s *models.Spec) {
			s.DropRule, s.BatchNorm, s.Precision, s.Validation = 0.3, true, graph.Float32, 0
		},
		"clipped momentum, whole batches": func(s *models.Spec) {
			s.Optimizer, s.Batch, s.Validation = optimizers.Clipped{Method: optimizers.SGD{Momentum: 0.9}, MaxNorm: 1}, models.FullBatch, 0
		},
		"hybrid": func(s *models.Spec) { *s = models.ANFIS(); s.Calibrate = false },
		"chosen": func(s *models.Spec) { *s = models.Auto() },
		"type-2": func(s *models.Spec) { *s = models.IT2TSK(); s.Validation = 0 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spec, path := models.HTSK(), filepath.Join(t.TempDir(), "run.json")
			change(&spec)
			spec.Epochs = 400
			if spec.LeastSquares != nil {
				spec.Epochs = 210
			}
			whole, stopped := fit(t, spec, data), spec
			stopped.Checkpoints = &models.Checkpoints{Save: func(c *models.Checkpoint) error { return c.SaveFile(path) }}
			m, err := stopped.Fit(cancelAfter(t, &stopped, 200, 1), data)
			require.Equal(t, []any{(*models.Model)(nil), context.Canceled}, []any{m, err})

			checkpoint := testkit.Must(models.LoadCheckpoint(path))(t)
			assert.InDelta(t, 200, checkpoint.Epochs(), 1)
			spec.Checkpoints = &models.Checkpoints{Resume: checkpoint}
			assert.Equal(t, string(testkit.Must(whole.MarshalJSON())(t)), string(testkit.Must(fit(t, spec, data).MarshalJSON())(t)))
		})
	}
}

func TestAFinishedRunCanBeMadeLonger(t *testing.T) {
	data, spec := load(t, "iris"), models.HTSK()
	spec.Epochs, spec.Patience = 40, 40
	whole := fit(t, spec, data)
	var saved []*models.Checkpoint
	spec.Epochs, spec.Checkpoints = 20, &models.Checkpoints{Every: 8, Save: func(c *models.Checkpoint) error { saved = append(saved, c); return nil }}
	fit(t, spec, data)
	require.Len(t, saved, 3)
	for i, c := range saved {
		assert.Equal(t, []int{8, 16, 20}[i], c.Epochs())
		spec.Epochs, spec.Checkpoints = 40, &models.Checkpoints{Resume: c}
		assert.Equal(t, whole.Parts(), fit(t, spec, data).Parts())
	}
}

func TestAWrongCheckpointIsRefused(t *testing.T) {
	data, spec, path := load(t, "iris"), models.HTSK(), filepath.Join(t.TempDir(), "run.json")
	spec.Epochs, spec.Checkpoints = 3, &models.Checkpoints{Save: func(c *models.Checkpoint) error { return c.SaveFile(path) }}
	fit(t, spec, data)
	text := string(testkit.Must(os.ReadFile(path))(t))
	resume := func(spec models.Spec, text string) error {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		c, err := models.LoadCheckpoint(path)
		if spec.Checkpoints = (&models.Checkpoints{Resume: c}); err == nil {
			_, err = spec.Fit(t.Context(), data)
		}
		return err
	}
	require.NoError(t, resume(spec, text))
	assert.ErrorContains(t, resume(spec, text[:len(text)/2]), "not a whole checkpoint")
	assert.ErrorContains(t, resume(spec, strings.Replace(text, `"order":[`, `"order":[999`, 1)), "damaged")
	for want, change := range map[string]func(*models.Spec){
		"other rows":      func(s *models.Spec) { s.Validation = 0.2 },
		"another network": func(s *models.Spec) { s.Membership = models.ADPTSK().Membership },
		"other settings":  func(s *models.Spec) { s.Penalty = map[graph.Role]float64{graph.Slope: 1} },
		"or other settings": func(s *models.Spec) {
			s.Initialiser = layers.KMeans{Iterations: 1, Spread: layers.SpreadPolicy{Scale: 2}}
		},
		"the run has only 6": func(s *models.Spec) { s.Epochs = 2 },
	} {
		other := spec
		change(&other)
		assert.ErrorContains(t, resume(other, text), want)
	}
	spec.Schedule = optimizers.Linear
	fit(t, spec, data)
	spec.Schedule = optimizers.Cosine
	assert.ErrorContains(t, resume(spec, string(testkit.Must(os.ReadFile(path))(t))), "other settings")
	full := errors.New("the disk is full")
	spec.Checkpoints.Save = func(*models.Checkpoint) error { return full }
	assert.ErrorIs(t, errorOf(spec.Fit(t.Context(), data)), full)
}

func TestCancellingCanHandBackTheBestModel(t *testing.T) {
	data, spec := load(t, "iris"), models.HTSK()
	spec.Rate, spec.Patience, spec.BestOnCancel = models.FixedRate(0.3), 200, true
	m, err := spec.Fit(cancelAfter(t, &spec, 30, 1), data)
	require.ErrorIs(t, err, context.Canceled)
	assert.Contains(t, strings.Join(m.Summary().Notes, ""), "stopped early")
	spec.Epochs, spec.Progress = 30, nil
	assert.Equal(t, fit(t, spec, data).Parts(), m.Parts())

	ctx, cancel := context.WithCancel(t.Context())
	spec = models.Dense()
	spec.BestOnCancel, spec.Progress = true, func(p models.Progress) {
		if p.Done > 0.5 {
			cancel()
		}
	}
	m, err = spec.Fit(ctx, data)
	require.ErrorIs(t, err, context.Canceled)
	assert.Contains(t, strings.Join(m.Summary().Notes, ""), "the best trial")
	assert.Greater(t, m.Summary().TrainingScore, 0.9)
	m, err = spec.Fit(ctx, data)
	assert.Equal(t, []any{(*models.Model)(nil), context.Canceled}, []any{m, err})
}
