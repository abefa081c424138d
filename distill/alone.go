package distill

import (
	"context"
	"maps"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// FitAlone trains the recipe's student with no teacher: on plain cross-entropy or,
// if it would be taught through its rows, as [models.Spec.Fit] does.
func (r Recipe) FitAlone(ctx context.Context, data *datasets.Table) (_ *models.Model, err error) {
	defer guard.Recover("distill", &err)
	if err := checkCall(ctx, data); err != nil {
		return nil, err
	}
	return r.regularised(ctx, data, remedy{})
}

// A remedy is an ordinary way to keep a student from overfitting.
type remedy struct {
	penalty      float64 // on the sum of the squared slopes
	smoothing    float64 // of the labels
	frozenSets   bool
	oneCondition bool // in each short rule
}

// remedies returns those that suit the student, after none at all.
func (r Recipe) remedies(data *datasets.Table) []remedy {
	switch s := r.Student; {
	case !r.byTable(data):
		return []remedy{{}, {penalty: 0.01}, {smoothing: 0.1}, {penalty: 0.001, frozenSets: true}}
	case growsRules(s):
		return []remedy{{}, {oneCondition: true}}
	case s.Choose != nil || s.Simpler != nil || s.LeastSquares != nil:
		return []remedy{{}}
	}
	return []remedy{{}, {penalty: 0.01}, {penalty: 0.001, frozenSets: true}}
}

// FitTuned trains the student with no teacher, in whichever of four ways does
// best on a held-out quarter of data: plainly; with a penalty of 0.01 on the
// squared slopes; with labels smoothed by 0.1; or with frozen sets and a penalty
// of 0.001. Much of what distillation gains is regularisation, so this is the
// fair baseline. Short rules try one condition each instead, and a student that
// makes its own choices is left to them.
func (r Recipe) FitTuned(ctx context.Context, data *datasets.Table) (_ *models.Model, err error) {
	defer guard.Recover("distill", &err)
	if err := checkCall(ctx, data); err != nil {
		return nil, err
	}
	best, err := r.bestRemedy(ctx, data)
	if err != nil {
		return nil, err
	}
	return r.regularised(ctx, data, best)
}

func (r Recipe) bestRemedy(ctx context.Context, data *datasets.Table) (best remedy, err error) {
	if r, data, err = r.weighRows(data); err != nil {
		return best, err
	}
	train, test := r.holdOut(data, 0.25)
	remedies := r.remedies(data)
	if canJudge := test.Validate() == nil; len(remedies) == 1 || !canJudge {
		return best, nil
	}
	var top evaluate.Scores
	for i, candidate := range remedies {
		m, err := r.regularised(ctx, train, candidate)
		if err != nil && i == 0 { // too few rows are left; any other cause will come up again
			return best, ctx.Err()
		}
		if err != nil { // it does not suit this network
			continue
		}
		s, err := evaluate.Score(m, test)
		if err != nil {
			return best, err
		}
		if i == 0 || better(s, top) {
			best, top = candidate, s
		}
	}
	return best, nil
}

func better(s, than evaluate.Scores) bool {
	if s.Task == datasets.Regression {
		return s.R2 > than.R2
	}
	return s.Accuracy > than.Accuracy || s.Accuracy == than.Accuracy && s.LogLoss < than.LogLoss
}

func (r Recipe) regularised(ctx context.Context, data *datasets.Table, with remedy) (*models.Model, error) {
	if with.frozenSets {
		r.Student.Frozen = slices.Concat(r.Student.Frozen, []graph.Role{graph.Centre, graph.Spread})
	}
	if s := r.Student; r.byTable(data) {
		if with.oneCondition {
			s.Conditions = 1
		}
		if with.penalty > 0 { // a spec's penalty is divided by 2N
			s.Penalty = map[graph.Role]float64{}
			maps.Copy(s.Penalty, r.Student.Penalty)
			s.Penalty[graph.Slope] += 2 * float64(data.Rows()) * with.penalty
		}
		return s.Fit(ctx, data)
	}
	d, p, err := r.draft(data)
	if err != nil {
		return nil, err
	}
	plain := p.Loss
	p.Loss = func(batch []graph.Expr, training bool) graph.Expr {
		if !training {
			return plain(batch, false)
		}
		x, y := batch[0], batch[1]
		if with.smoothing > 0 {
			y = y.Scale(1 - with.smoothing).Shift(with.smoothing / float64(y.Dim(1)))
		}
		loss := losses.CrossEntropy{}.Of(d.Module().Output(x), y)
		for _, p := range graph.ParamsOf(d.Module()) {
			if with.penalty > 0 && p.Role == graph.Slope {
				loss = loss.Add(x.Graph().Param(p).Square().SumAll().Scale(with.penalty))
			}
		}
		return loss
	}
	return d.Fit(ctx, p)
}
