// Package short joins the rules of package mars to tables and to networks.
package short

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/mars"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

// Features returns the inputs that make each feature of the rules: one
// number, or all the indicators of a column, which are then its levels.
func Features(inputs []prep.Coding) (features [][]int) {
	for i, c := range inputs {
		if i == 0 || c.Column != inputs[i-1].Column || inputs[i-1].Numeric() {
			features = append(features, nil)
		}
		features[len(features)-1] = append(features[len(features)-1], i)
	}
	return features
}

// Fill makes a missing number count as the rounded median of a table, and a missing
// category as none. It ends clipping too, which ramps have no need of.
func Fill(e *prep.Encoder, table *datasets.Table) error {
	table, err := table.Conform(e.Schema)
	if err != nil {
		return err
	}
	for i := range e.Inputs {
		c := &e.Inputs[i]
		if c.Filled, c.Low, c.High = !c.Missing, 0, 0; !c.Numeric() {
			continue
		}
		var values, weights []float64
		for row, v := range table.Features[c.Column].Values {
			if c.IsMissing(v) {
				continue
			}
			if values = append(values, v); table.Weights != nil {
				weights = append(weights, table.Weights[row])
			}
		}
		c.Fill = mars.Median(values, weights)
	}
	return nil
}

// dataOf returns the rows of a conformed table, with the features in their own units and the targets scaled.
func dataOf(e *prep.Encoder, table *datasets.Table, link mars.Link) mars.Data {
	d := mars.Data{Link: link}
	for _, inputs := range Features(e.Inputs) {
		column := e.Inputs[inputs[0]].Column
		d.Features = append(d.Features, featureOf(e.Inputs[inputs[0]:][:len(inputs)], table.Features[column]))
	}
	for _, c := range scored(e.Outputs, link) {
		y := slices.Clone(table.Targets[c.Column].Values)
		for i, cell := range y {
			y[i] = c.Encode(cell)
		}
		d.Targets = append(d.Targets, y)
	}
	return d
}

// scored returns those of all outputs that have a score: of two classes, the second.
func scored[T any](outputs []T, link mars.Link) []T {
	if link == mars.Logit {
		return outputs[1:]
	}
	return outputs
}

func featureOf(inputs []prep.Coding, column datasets.Column) mars.Feature {
	first := &inputs[0]
	f := mars.Feature{Column: first.Column, Values: column.Values}
	if first.Numeric() && !slices.ContainsFunc(f.Values, first.IsMissing) {
		return f
	}
	if f.Values = make([]float64, len(column.Values)); first.Numeric() {
		for i, cell := range column.Values {
			f.Values[i] = first.Value(cell)
		}
		return f
	}
	f.Levels = len(inputs)
	levels := slices.Repeat([]float64{float64(f.Levels)}, len(column.Levels)+1) // that of a missing cell, then of each category
	for level, c := range inputs {
		levels[c.Level+1] = float64(level)
	}
	for i, cell := range column.Values {
		switch {
		case first.IsMissing(cell):
			f.Values[i] = levels[0]
		case column.Levels == nil:
			f.Values[i] = float64(f.Levels)
		default:
			f.Values[i] = levels[int(cell)+1]
		}
	}
	return f
}

// rescale changes the points of rules, in place, from those for outputs of one scaling to those for another.
func rescale(rules []mars.Rule, from, to []prep.Coding, link mars.Link) {
	for c := range rules[0].Points {
		ratio := from[c].Scale / to[c].Scale
		if link == mars.Log {
			rules[0].Points[c] += math.Log(ratio)
			continue
		}
		for _, r := range rules {
			r.Points[c] *= ratio
		}
		rules[0].Points[c] += (from[c].Offset - to[c].Offset) / to[c].Scale
	}
}

func unscaled(codings []prep.Coding) []prep.Coding {
	codings = slices.Clone(codings)
	for i := range codings {
		codings[i].Offset, codings[i].Scale = 0, 1
	}
	return codings
}
