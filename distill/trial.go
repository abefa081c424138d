package distill

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/split"
)

// A tally counts, by their weights, the held-out rows that only the student alone
// gets right, and those that only the distilled one does.
type tally struct {
	alone, taught float64
	squares       float64 // of all those weights
}

// favoursAlone is a sign test, at one standard deviation.
func (t tally) favoursAlone() bool { return t.alone-t.taught > math.Sqrt(t.squares) }

// trial trains the student with and without the teacher, and compares them on held-out rows.
func (r Recipe) trial(ctx context.Context, data *datasets.Table) (t tally, err error) {
	if r, data, err = r.weighRows(data); err != nil {
		return t, err
	}
	train, test := r.holdOut(data, r.Guard)
	if test.Rows() == 0 {
		return t, errors.New("no row can be held out")
	}
	r.Guard = 0
	result, err := r.Fit(ctx, train)
	if err != nil {
		return t, err
	}
	plain, err := r.FitAlone(ctx, train)
	if err != nil {
		return t, err
	}
	a, err := plain.Predict(test)
	if err != nil {
		return t, err
	}
	b, err := result.Student.Predict(test)
	if err != nil {
		return t, err
	}
	classes := test.Classes()
	for row, label := range test.Labels() {
		weight := 1.0
		if test.Weights != nil {
			weight = test.Weights[row]
		}
		switch {
		case a.Labels[row] == b.Labels[row]:
		case a.Labels[row] == classes[label]:
			t.alone, t.squares = t.alone+weight, t.squares+weight*weight
		case b.Labels[row] == classes[label]:
			t.taught, t.squares = t.taught+weight, t.squares+weight*weight
		}
	}
	return t, nil
}

// holdOut splits the labelled rows.
func (r Recipe) holdOut(data *datasets.Table, share float64) (train, test *datasets.Table) {
	data = data.Subset(labelledRows(data))
	held := split.Rows{Count: data.Rows(), Labels: data.Labels(), Groups: data.Groups, Times: data.Times}.Holdout(share, rand.New(rand.NewPCG(r.Student.Seed, streamHoldout)))
	return data.Subset(split.Rest(data.Rows(), held)), data.Subset(held)
}
