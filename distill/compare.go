package distill

import (
	"cmp"
	"context"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// A Comparison holds the scores, on the same test rows, of the teacher, of the
// student as [Recipe.FitAlone] and [Recipe.FitTuned] train it, and of the
// recipe's result.
type Comparison struct {
	Teacher, Alone, Tuned, Distilled evaluate.Result
	// Notes holds warnings about the comparison itself.
	Notes []string
}

func (c *Comparison) results() []*evaluate.Result {
	return []*evaluate.Result{&c.Teacher, &c.Alone, &c.Tuned, &c.Distilled}
}

// Compare cross-validates a recipe, making the teacher anew in each split.
// The split's seed is added to the student's.
func (r Recipe) Compare(ctx context.Context, data *datasets.Table, p evaluate.Plan) (*Comparison, error) {
	if err := cmp.Or(r.Validate(), checkCall(ctx, data)); err != nil {
		return nil, err
	}
	splits, err := evaluate.Run(ctx, data, p, func(ctx context.Context, train, test *datasets.Table, s evaluate.Split) (*Comparison, error) {
		r := r
		r.Student.Seed += s.Seed
		return r.CompareOn(ctx, train, test)
	})
	if err != nil {
		return nil, err
	}
	c := &Comparison{Notes: slices.Concat(p.Notes(data), splits[0].Notes)}
	for i, all := range c.results() {
		for _, s := range splits {
			one := s.results()[i]
			all.Runs, all.Last = append(all.Runs, one.Runs...), one.Last
			all.Rules += one.Rules
		}
		all.Repeats, all.Rules = p.Repeats, all.Rules/float64(len(splits))
	}
	return c, nil
}

// CompareOn is [Recipe.Compare] for one given split.
func (r Recipe) CompareOn(ctx context.Context, train, test *datasets.Table) (_ *Comparison, err error) {
	defer guard.Recover("distill", &err)
	if err := checkTargets(test); err != nil {
		return nil, errs.Wrap(err, "distill: the test rows")
	}
	result, err := r.Fit(ctx, train)
	if err != nil {
		return nil, err
	}
	alone, err := r.FitAlone(ctx, train)
	if err != nil {
		return nil, err
	}
	tuned, err := r.FitTuned(ctx, train)
	if err != nil {
		return nil, err
	}
	teacher, err := Score(result.Teacher, test)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Teacher: evaluate.Result{Runs: []evaluate.Scores{teacher}, Repeats: 1}}
	for i, m := range []*models.Model{alone, tuned, result.Student} {
		s, err := evaluate.Score(m, test)
		if err != nil {
			return nil, err
		}
		*c.results()[1+i] = evaluate.Result{Runs: []evaluate.Scores{s}, Repeats: 1, Rules: float64(m.Summary().Rules), Last: m}
	}
	if _, ok := r.Teacher.(given); ok {
		c.Notes = []string{"the teacher was not refitted: if it has seen the test rows, its score and the distilled student's are too good"}
	}
	return c, nil
}

// Score scores a teacher on the labelled rows of data.
func Score(t Teacher, data *datasets.Table) (_ evaluate.Scores, err error) {
	defer guard.Recover("distill", &err)
	if t == nil {
		return evaluate.Scores{}, errNoTeacher
	}
	if err := checkTargets(data); err != nil {
		return evaluate.Scores{}, err
	}
	if classes := t.Classes(); len(classes) > 0 && data.Task() == datasets.Classification { // the rows may lack some
		logits, err := ask(t, data, datasets.Schema{Targets: []datasets.Field{{Levels: classes}}})
		if err != nil {
			return evaluate.Scores{}, err
		}
		return evaluate.ScoreLogits(logits, classes, data)
	}
	values, err := ask(t, data, data.Schema())
	if err != nil {
		return evaluate.Scores{}, err
	}
	return evaluate.ScoreValues(values, data)
}
