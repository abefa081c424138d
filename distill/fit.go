package distill

import (
	"cmp"
	"context"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// A Result is a student and its teacher.
type Result struct {
	Student *models.Model
	Teacher Teacher
	// Distilled is false if the guard kept the student that learnt alone.
	Distilled bool
	// Notes holds warnings that the user should hear, besides the student's own.
	Notes []string
}

// FitTeacher returns the teacher that [Recipe.Fit] would use.
func (r Recipe) FitTeacher(ctx context.Context, data *datasets.Table) (_ Teacher, err error) {
	defer guard.Recover("distill", &err)
	if err := cmp.Or(r.Validate(), checkCall(ctx, data)); err != nil {
		return nil, err
	}
	if r, data, err = r.weighRows(data); err != nil {
		return nil, err
	}
	// With the student's seed, it would draw the student's sets.
	t, err := r.Teacher.Teacher(ctx, data, ^r.Student.Seed)
	if err != nil {
		return nil, errs.Wrap(err, "distill: fitting the teacher")
	}
	if t == nil {
		return nil, errNoTeacher
	}
	return t, nil
}

// Fit makes the teacher and trains the student on the rows of data.
func (r Recipe) Fit(ctx context.Context, data *datasets.Table) (_ *Result, err error) {
	defer guard.Recover("distill", &err)
	result := &Result{Distilled: true}
	if result.Teacher, err = r.FitTeacher(ctx, data); err != nil {
		return nil, err
	}
	if t, ok := result.Teacher.(noter); ok {
		for _, note := range t.notes() {
			result.Notes = append(result.Notes, "teacher: "+note)
		}
	}
	if _, ok := result.Teacher.(lookup); ok && r.Copies > 0 {
		r.Copies = 0
		result.Notes = append(result.Notes, "there is no transfer set, as given "+answerFor(data.Schema())+"s cannot label new rows")
	}
	if _, ok := r.Teacher.(given); ok && r.weighsClasses() {
		result.Notes = append(result.Notes, "a given teacher does not heed class weights, so they will do little for its student")
	}
	if r.byTable(data) {
		result.Notes = append(result.Notes, r.tableNotes()...)
	}
	if r.Guard > 0 {
		score, err := r.trial(ctx, data)
		if err != nil { // a cause that is not just the smaller table will come up again below
			result.Notes = append(result.Notes, "there was no guard, as its trial failed: "+errs.Text(err))
		}
		if score.favoursAlone() {
			result.Distilled = false
			result.Notes = append(result.Notes, "kept the student that learnt alone: in a trial "+score.String())
		}
	}
	if result.Distilled {
		result.Student, err = r.teach(ctx, data, result.Teacher)
	} else {
		result.Student, err = r.FitAlone(ctx, data)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (r Recipe) weighsClasses() bool { return r.Student.Balanced || len(r.Student.ClassWeights) > 0 }

// weighRows moves the student's class weights, if it has any, to the rows, where
// a teacher and the scores on held-out rows heed them too.
func (r Recipe) weighRows(data *datasets.Table) (Recipe, *datasets.Table, error) {
	if !r.weighsClasses() {
		return r, data, nil
	}
	whole := r
	if r.byTable(data) { // only the weights are wanted, so the least of networks will do
		s := models.TSK()
		s.Rules, s.Order, s.Balanced, s.ClassWeights, s.MaxParameters = 1, 0, r.Student.Balanced, r.Student.ClassWeights, r.Student.MaxParameters
		whole.Student = s
	}
	whole.Student.Validation = 0
	d, p, err := whole.draft(data)
	if err != nil {
		return r, nil, err
	}
	weighted := *d.Rows()
	weighted.Weights, r.Student.Balanced, r.Student.ClassWeights = weightsOf(p), false, nil
	return r, &weighted, nil
}
