package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/split"
)

// A Plan says how to split rows into training and test parts, again and again.
// Splits never part the rows of a group (see [datasets.Table]), and keep the
// share of each class as far as the groups allow.
//
// If the rows have times, a holdout is the latest ones. For k folds they are cut into
// k + 1 parts, and each but the first is tested by a model of all the parts before it.
type Plan struct {
	// Each repeat has Folds splits or, if Folds is 0, one with the share Holdout
	// of the rows as its test part. Repeated holdouts test all rows about equally often.
	Folds   int
	Holdout float64
	Repeats int
	Seed    uint64
	// Threads is the number of splits worked on at once. Results do not depend on it.
	Threads int
	// Progress, unless nil, is called at the start and after each split, by one
	// goroutine at a time.
	Progress func(done, total int)
}

// KFold returns the plan of repeated k-fold cross-validation, on all processors.
func KFold(folds, repeats int) Plan {
	return Plan{Folds: folds, Repeats: repeats, Threads: runtime.GOMAXPROCS(0)}
}

// Holdout returns the plan of repeated random splits, on all processors.
func Holdout(share float64, repeats int) Plan {
	return Plan{Holdout: share, Repeats: repeats, Threads: runtime.GOMAXPROCS(0)}
}

// A Split is one division of a table's rows.
type Split struct {
	Train, Test  []int
	Repeat, Fold int // from 0
	// Seed is for whatever is fitted on this split. It follows from the plan's.
	Seed uint64
}

// maxRows bounds the row numbers that all the splits of a plan hold together.
const maxRows = 1 << 28

// Validate reports the first setting that makes no sense.
func (p Plan) Validate() error {
	switch {
	case p.Folds != 0 && p.Holdout != 0:
		return errors.New("evaluate: a plan has folds or a holdout, not both")
	case p.Holdout == 0 && p.Folds < 2:
		return fmt.Errorf("evaluate: there must be at least 2 folds, not %d", p.Folds)
	case p.Folds == 0 && !(p.Holdout > 0 && p.Holdout < 1):
		return fmt.Errorf("evaluate: the holdout must be between 0 and 1, not %v", p.Holdout)
	case p.Repeats < 1:
		return fmt.Errorf("evaluate: there must be at least one repeat, not %d", p.Repeats)
	case p.Threads < 1:
		return fmt.Errorf("evaluate: there must be at least one thread, not %d", p.Threads)
	}
	return nil
}

// Splits returns the plan's splits of a table, repeat by repeat.
func (p Plan) Splits(data *datasets.Table) ([]Split, error) {
	if err := cmp.Or(p.Validate(), checkTable(data)); err != nil {
		return nil, err
	}
	rows, unit := data.Rows(), "row"
	if data.Groups != nil {
		unit = "group"
	}
	all := split.Rows{Count: rows, Labels: data.Labels(), Groups: data.Groups}
	if data.Times != nil {
		return p.splitsInTime(split.Rows{Count: rows, Times: data.Times})
	}
	if p.Folds > all.Units() {
		return nil, fmt.Errorf("evaluate: %d %ss are too few for %d folds", all.Units(), unit, p.Folds)
	}
	if p.Repeats > maxRows/rows/max(1, p.Folds) {
		return nil, fmt.Errorf("evaluate: %d repeats on %d rows are too many for one plan; spread them over several seeds", p.Repeats, rows)
	}
	var tests [][]int
	rng := rand.New(rand.NewPCG(p.Seed, 0))
	if p.Folds == 0 {
		tests = all.Holdouts(p.Holdout, p.Repeats, rng)
	}
	for len(tests) < p.Folds*p.Repeats {
		tests = append(tests, all.Folds(p.Folds, rng)...)
	}
	splits, folds := make([]Split, len(tests)), max(1, p.Folds)
	for i, test := range tests {
		if len(test) == 0 {
			return nil, fmt.Errorf("evaluate: no %s can be held out, as each class must keep one for training", unit)
		}
		splits[i] = Split{split.Rest(rows, test), test, i / folds, i % folds, rng.Uint64()}
	}
	return splits, nil
}

func (p Plan) splitsInTime(rows split.Rows) (splits []Split, err error) {
	if p.Repeats > 1 {
		return nil, errors.New("evaluate: splits in time order are always the same, so they cannot be repeated")
	}
	rng := rand.New(rand.NewPCG(p.Seed, 0))
	for fold := range max(1, p.Folds) {
		from, to := float64(fold+1)/float64(p.Folds+1), float64(fold+2)/float64(p.Folds+1)
		if p.Folds == 0 {
			from, to = 1-p.Holdout, 1
		}
		train, test := rows.Cut(from, to)
		if test == nil {
			return nil, fmt.Errorf("evaluate: the rows have %d different times, too few or too uneven for %d splits in time order", rows.Units(), max(1, p.Folds))
		}
		splits = append(splits, Split{train, test, 0, fold, rng.Uint64()})
	}
	return splits, nil
}

func checkTable(data *datasets.Table) error { return errs.Wrap(data.Validate(), "evaluate") }

// Notes returns warnings about the plan's splits of a table, and none if it is not valid.
func (p Plan) Notes(data *datasets.Table) (notes []string) {
	if data.Validate() != nil {
		return nil
	}
	rows, groups := map[int]int{}, map[int][]string{}
	for row, label := range data.Labels() {
		if rows[label]++; data.Groups != nil {
			groups[label] = append(groups[label], data.Groups[row])
		}
	}
	for label, class := range data.Classes() {
		units, unit := split.Rows{Count: rows[label], Groups: groups[label]}.Units(), "rows"
		if data.Groups != nil {
			unit = "groups"
		}
		if units > 0 && units < p.Folds && data.Times == nil {
			notes = append(notes, fmt.Sprintf("class %q is tested in only %d of the %d folds, as it has no more %s", class, units, p.Folds, unit))
		}
	}
	splits, err := p.Splits(data)
	if err != nil {
		return notes
	}
	for _, note := range repeatNotes(splits, data) {
		if p.Folds > 0 { // a search and its estimate have different folds, and so different shares
			note = fmt.Sprintf("in %d folds, %s", p.Folds, note)
		}
		notes = append(notes, note)
	}
	return notes
}
