package models

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
)

// A Problem is what a [Trainer] minimises.
type Problem struct {
	// Name describes the loss in a model's summary. OnLogits tells that it reads
	// the outputs as logits, so that they need no calibration. Whoever replaces a
	// draft's loss should set both.
	Name     string
	OnLogits bool
	// Data holds matrices with one row per example: the inputs, then targets or
	// whatever else the loss needs. Validation, if not nil, holds the same.
	Data, Validation []*mat.Dense
	// Loss builds the mean loss of a batch, which has an expression for each
	// matrix. It is called once for each size of batch, and must use the same
	// parameters each time. For validation rows, training is false.
	Loss func(batch []graph.Expr, training bool) graph.Expr
	// Sampler, unless nil, chooses the rows of each batch, in place of a pass
	// over all rows in random order.
	Sampler *Sampler
	// Fixed lists parameters that the optimizer leaves alone. AfterEpoch, unless
	// nil, may change those; it is called before the validation rows are judged.
	Fixed      []*graph.Param
	AfterEpoch func(context.Context) error

	maxValues int            // in one array of a step; 0 for no limit
	owned     []*graph.Param // unless nil, all that may be trained
	packed    *prep.Matrix   // unless nil, the first matrices hold cells of its kind
}

// expanded returns the rows that the loss gets of Data or Validation.
func (p Problem) expanded(group []*mat.Dense) (all []rowwise.Matrix) {
	for _, m := range group {
		all = append(all, m)
	}
	if p.packed != nil && all != nil {
		all[0] = p.packed.With(group[0])
	}
	return all
}

// A Sampler draws batches.
type Sampler struct {
	// Rows is the number of rows that the settings are given and that make an
	// epoch. The data may have more.
	Rows int
	// Draw appends the rows of one batch to dst: size of them, or more.
	Draw func(dst []int, size int, rng *rand.Rand) []int
}

// Shape returns what the settings are given: the first matrix holds the inputs,
// and the second the outputs.
func (p Problem) Shape() Shape {
	if len(p.Data) == 0 || slices.Contains(p.Data, nil) {
		return Shape{}
	}
	s := Shape{Rows: rowsOf(p.Data[0]), Inputs: columnsOf(p.expanded(p.Data)[0])}
	if len(p.Data) > 1 {
		s.Outputs = columnsOf(p.Data[1])
	}
	if p.Sampler != nil {
		s.Rows = p.Sampler.Rows
	}
	return s
}

func (p Problem) validate() error {
	if p.Loss == nil || len(p.Data) == 0 {
		return errors.New("models: a problem needs data and a loss")
	}
	if s := p.Sampler; s != nil && (s.Rows < 1 || s.Draw == nil) {
		return errors.New("models: a sampler needs rows and a way to draw them")
	}
	if p.Validation != nil && len(p.Validation) != len(p.Data) {
		return fmt.Errorf("models: there are %d matrices of data but %d of validation", len(p.Data), len(p.Validation))
	}
	for _, group := range [][]*mat.Dense{p.Data, p.Validation} {
		for i, m := range group {
			switch {
			case m == nil || m.IsEmpty():
				return fmt.Errorf("models: matrix %d of the problem is empty", i)
			case rowsOf(m) != rowsOf(group[0]):
				return fmt.Errorf("models: matrix %d of the problem has %d rows, and the first %d", i, rowsOf(m), rowsOf(group[0]))
			case prep.FirstNonFinite(m) >= 0:
				return fmt.Errorf("models: row %d of matrix %d of the problem is not finite", prep.FirstNonFinite(m), i)
			}
		}
	}
	return nil
}
