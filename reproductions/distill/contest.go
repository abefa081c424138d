package main

import (
	"context"
	"strings"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/distill"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
	"github.com/fuzzygrad/fuzzygrad/reproductions/internal/study"
)

// A contestant is a way to get a classifier from training rows.
type contestant struct {
	setting, model string
	recipe         distill.Recipe
	fit            method
}

// A method uses some part of a recipe. A classifier is whatever gives logits,
// so it returns one as a teacher.
type method func(context.Context, distill.Recipe, *datasets.Table) (distill.Teacher, error)

func classifier(m *models.Model, err error) (distill.Teacher, error) {
	if err != nil {
		return nil, err
	}
	return distill.FromModel(m)
}

func teacher(ctx context.Context, r distill.Recipe, train *datasets.Table) (distill.Teacher, error) {
	return r.FitTeacher(ctx, train)
}

func alone(ctx context.Context, r distill.Recipe, train *datasets.Table) (distill.Teacher, error) {
	return classifier(r.FitAlone(ctx, train))
}

func tuned(ctx context.Context, r distill.Recipe, train *datasets.Table) (distill.Teacher, error) {
	return classifier(r.FitTuned(ctx, train))
}

func distilled(ctx context.Context, r distill.Recipe, train *datasets.Table) (distill.Teacher, error) {
	result, err := r.Fit(ctx, train)
	if err != nil {
		return nil, err
	}
	return classifier(result.Student, nil)
}

// solved gives the student's sets polynomials of some order, by the Least
// Learning Machine on one-hot targets.
func solved(order int) method {
	return func(ctx context.Context, r distill.Recipe, train *datasets.Table) (distill.Teacher, error) {
		spec := r.Student
		spec.Order, spec.LeastSquares = order, &models.LeastSquares{Ridges: []float64{0.01}, MaxSize: 4000}
		spec.Calibrate = false
		return classifier(spec.Fit(ctx, train))
	}
}

// with returns a recipe with another form of loss and, unless nil, another teacher.
func with(r distill.Recipe, form losses.Form, source distill.Source) distill.Recipe {
	if r.Loss.Form = form; source != nil {
		r.Teacher = source
	}
	return r
}

// An outcome is how one contestant did on one split.
type outcome struct {
	scores evaluate.Scores
	model  *models.Model // only from the last split
	rules  int
	took   time.Duration
}

// contest cross-validates the contestants on the same folds. A row's time is
// that of fitting, teacher included, summed over the folds.
func contest(ctx context.Context, s *study.Study, data *datasets.Table, contestants []contestant) ([]study.Row, error) {
	plan := s.KFold(10)
	s.Warn(data.Name, plan.Notes(data))
	defer s.Track(&plan, data.Name)()
	splits, err := evaluate.Run(ctx, data, plan, func(ctx context.Context, train, test *datasets.Table, split evaluate.Split) ([]outcome, error) {
		staff, outcomes := &staff{hired: map[string]hire{}}, make([]outcome, len(contestants))
		for i, c := range contestants {
			c.recipe.Student.Seed, c.recipe.Teacher = split.Seed, staff.share(c.recipe.Teacher, c.setting)
			start := time.Now()
			fitted, err := c.fit(ctx, c.recipe, train)
			o := &outcomes[i]
			if o.took = time.Since(start) + staff.saved(); err == nil {
				o.scores, err = distill.Score(fitted, test)
			}
			if err != nil {
				return nil, errs.Wrap(err, "%s %s", c.setting, c.model)
			}
			m := distill.ModelOf(fitted)
			if m != nil {
				o.rules = m.Summary().Rules
			}
			if split.Repeat == plan.Repeats-1 && split.Fold == plan.Folds-1 {
				o.model = m
			}
		}
		return outcomes, nil
	})
	if err != nil {
		return nil, err
	}
	rows := make([]study.Row, len(contestants))
	for i, c := range contestants {
		r, took := &evaluate.Result{Repeats: plan.Repeats}, time.Duration(0)
		for _, outcomes := range splits {
			o := outcomes[i]
			r.Runs, r.Last, r.Rules, took = append(r.Runs, o.scores), o.model, r.Rules+float64(o.rules), took+o.took
		}
		r.Rules /= float64(len(splits))
		rows[i] = study.NewRow(study.Key{Dataset: data.Name, Model: c.model, Setting: c.setting}, r, took)
		if strings.HasPrefix(c.model, "distilled") {
			s.Last = r.Last
		}
	}
	return rows, nil
}
