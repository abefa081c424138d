package models

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// ByGates is the [Pruner] that keeps what is behind the widest gates, as
// [layers.Gates.Select] says: at least one input, and a rule for each output or two.
type ByGates struct {
	// Inputs and Rules hold the coefficient of selection, or nothing to keep all.
	// Given several, it tries each pair on the pruned and still gated network,
	// and takes the first with the best accuracy or squared error on the
	// validation rows or, without those, on the training rows.
	Inputs, Rules []float64
	// MaxInputs and MaxRules, if positive, bound what is kept.
	MaxInputs, MaxRules int
}

// Keep implements [Pruner].
func (b ByGates) Keep(ctx context.Context, d *Draft) (rules, inputs []int, err error) {
	if err := d.check(); err != nil {
		return nil, nil, err
	}
	n := d.Network
	inputChoices, errInputs := selections(cmp.Or(n.DegreeGates, n.TermGates), b.Inputs, 1, b.MaxInputs)
	ruleChoices, errRules := selections(n.RuleGates, b.Rules, max(2, columnsOf(d.train.y)), b.MaxRules)
	if err := cmp.Or(errInputs, errRules); err != nil {
		return nil, nil, err
	}
	if len(inputChoices)*len(ruleChoices) == 1 {
		return ruleChoices[0], inputChoices[0], nil
	}
	judges, least := d.validation, math.Inf(1)
	if judges.count() == 0 {
		judges = d.train
	}
	for _, someInputs := range inputChoices {
		for _, someRules := range ruleChoices {
			misfit, err := n.misfit(someRules, someInputs, judges, d.spec.Precision)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, nil, err
			}
			if misfit < least {
				rules, inputs, least = someRules, someInputs, misfit
			}
		}
	}
	return rules, inputs, nil
}

// selections returns the distinct sets of gates that some coefficients select.
func selections(gates *layers.Gates, coefficients []float64, atLeast, atMost int) (all [][]int, err error) {
	if len(coefficients) == 0 {
		return [][]int{nil}, nil
	}
	if gates == nil {
		return nil, errors.New("models: there is a coefficient of selection for gates that the phase lacks")
	}
	for _, coefficient := range coefficients {
		kept, err := gates.Select(coefficient, atLeast)
		if atMost > 0 && len(kept) > atMost {
			kept, err = gates.Select(0, atMost)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, kept)
	}
	return slices.CompactFunc(all, slices.Equal), nil
}

// misfit returns the weight of the rows that a part of n misclassifies, or its squared error.
func (n *Network) misfit(rules, inputs []int, e examples, p graph.Precision) (sum float64, err error) {
	part, err := n.pruned(rules, inputs)
	if err != nil {
		return 0, err
	}
	outputs, err := finite(part.outputsOf(p, inputs, columnsOf(e.x)).Apply(e.x))
	if err != nil {
		return 0, err
	}
	if e.labels == nil {
		return e.squaredError(outputs), nil
	}
	for row, class := range argmax(outputs) {
		if class != e.labels[row] {
			sum += e.weights.At(row)
		}
	}
	return sum, nil
}

// outputsOf returns the network as a function of rows with some number of
// columns, of which it reads the given ones, or all for nil.
func (n *Network) outputsOf(p graph.Precision, read []int, columns int) *rowwise.Func {
	return rowwise.New(p, n.width(columns), func(x graph.Expr) graph.Expr {
		if read != nil {
			x = x.Gather(1, read)
		}
		return n.Output(x, false)
	})
}
