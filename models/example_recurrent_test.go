package models_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// Recurrent runs one TSK cell along a row's inputs, the oldest first: state = Cell(input, state).
type Recurrent struct{ Cell *layers.TSK }

func (r Recurrent) Output(x graph.Expr) graph.Expr {
	state := x.Graph().Zeros(x.Dim(0), 1)
	for step := range x.Dim(1) {
		state = r.Cell.Output(x.Slice(1, step, step+1).Concat(1, state))
	}
	return state
}

// The plant y' = 0.7 y + sin(2u) is identified from its last ten inputs u alone.
func Example_recurrentCell() {
	const window = 10
	rng, text := rand.New(rand.NewPCG(1, 1)), "u9,u8,u7,u6,u5,u4,u3,u2,u1,u0,y\n"
	var inputs []string
	for step, y := 0, 0.0; step < 800; step++ {
		u := 2*rng.Float64() - 1
		y, inputs = 0.7*y+math.Sin(2*u), append(inputs, fmt.Sprint(u))
		if step >= window {
			text += fmt.Sprint(strings.Join(inputs[step+1-window:], ","), ",", y, "\n")
		}
	}
	series := must(datasets.Read(strings.NewReader(text)))
	var past, future []int
	for row := range series.Rows() {
		if row < 600 {
			past = append(past, row)
		} else {
			future = append(future, row)
		}
	}

	spec := models.Custom(func(s models.Setup) (layers.Module, error) {
		// The sets are placed on pairs of the newest input and the target, which the state is to become.
		var pairs mat.Dense
		pairs.Augment(s.Data.X.ColView(s.Inputs-1), s.Data.Y)
		cell, err := s.Config.TSK(layers.Examples{X: &pairs}, 1, s.Rand)
		return Recurrent{cell}, err
	})
	spec.Rules, spec.Batch = 4, models.FixedBatch(64)
	model := must(spec.Fit(context.Background(), series.Subset(past)))
	scores := must(evaluate.Score(model, series.Subset(future)))
	fmt.Println(model.Summary().Rules, "rules; R² on later rows above 0.99:", scores.R2 > 0.99)
	// Output: 4 rules; R² on later rows above 0.99: true
}
