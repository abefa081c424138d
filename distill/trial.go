package distill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/split"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// A tally sums, over weighted held-out rows, by how much the student alone has the
// smaller error, and by how much the distilled one does.
type tally struct {
	alone, taught float64
	squares       float64 // of all those differences
	squared       bool    // the errors are squared ones, and not 0 or 1
}

// favoursAlone is a paired test at one standard deviation: for errors of 0 or 1, a sign test.
func (t tally) favoursAlone() bool { return t.alone-t.taught > math.Sqrt(t.squares) }

func (t tally) String() string {
	if t.squared {
		return fmt.Sprintf("its squared error on held-out rows was less than the distilled one's, by %.2g standard errors", (t.alone-t.taught)/math.Sqrt(t.squares))
	}
	return fmt.Sprintf("it won %.5g held-out rows from the distilled one and lost %.5g", t.alone, t.taught)
}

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
	t.squared = r.byTable(data)
	a, err := rowErrors(plain, test, t.squared)
	if err != nil {
		return t, err
	}
	b, err := rowErrors(result.Student, test, t.squared)
	if err != nil {
		return t, err
	}
	for row := range a {
		lead := b[row] - a[row]
		if test.Weights != nil {
			lead *= test.Weights[row]
		}
		t.alone, t.taught, t.squares = t.alone+max(0, lead), t.taught+max(0, -lead), t.squares+lead*lead
	}
	return t, nil
}

// rowErrors returns 1 for each wrong class, or else the squared errors of the probabilities or of the standardised values.
func rowErrors(m *models.Model, test *datasets.Table, squared bool) ([]float64, error) {
	p, err := m.Predict(test)
	if err != nil {
		return nil, err
	}
	all, classes := make([]float64, test.Rows()), test.Classes()
	for row, label := range test.Labels() {
		if !squared && p.Labels[row] != classes[label] {
			all[row] = 1
		}
		for c := 0; squared && c < len(m.Classes()); c++ {
			miss := p.Probabilities.At(row, c)
			if m.Classes()[c] == classes[label] {
				miss--
			}
			all[row] += miss * miss
		}
	}
	for j := 0; classes == nil && j < len(test.Targets); j++ {
		truth := test.Targets[j].Values
		variance := cmp.Or(stat.PopVariance(truth, nil), 1)
		for row, y := range truth {
			all[row] += math.Pow(p.Values.At(row, j)-y, 2) / variance
		}
	}
	return all, nil
}

func labelledRows(data *datasets.Table) (rows []int) {
	for row := range data.Rows() {
		if !slices.ContainsFunc(data.Targets, func(c datasets.Column) bool { return math.IsNaN(c.Values[row]) }) {
			rows = append(rows, row)
		}
	}
	return rows
}

// holdOut splits the labelled rows.
func (r Recipe) holdOut(data *datasets.Table, share float64) (train, test *datasets.Table) {
	data = data.Subset(labelledRows(data))
	held := split.Rows{Count: data.Rows(), Labels: data.Labels(), Groups: data.Groups, Times: data.Times}.Holdout(share, rand.New(rand.NewPCG(r.Student.Seed, streamHoldout)))
	return data.Subset(split.Rest(data.Rows(), held)), data.Subset(held)
}
