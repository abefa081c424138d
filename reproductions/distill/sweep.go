package main

import (
	"context"
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/distill"
	"github.com/fuzzygrad/fuzzygrad/internal/console"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/reproductions/internal/study"
)

var sweepValues = []float64{1, 2, 5, 10, 20, 100}

// An axis is one setting of the loss to vary, while the others keep the preset's values.
type axis struct {
	name, symbol string
	set          func(loss *losses.Distillation, v float64)
}

var axes = []axis{
	{"tau", "τ", func(l *losses.Distillation, v float64) { l.Tau = v }},
	{"zeta", "ζ", func(l *losses.Distillation, v float64) { l.Zeta = v }},
	{"lambda", "λ", func(l *losses.Distillation, v float64) { l.Lambda = v }},
	{"lambda/zeta", "λ/ζ, with λ+ζ fixed", func(l *losses.Distillation, v float64) {
		l.Zeta = (l.Lambda + l.Zeta) / (1 + v)
		l.Lambda = v * l.Zeta
	}},
	{"phi", "φ", func(l *losses.Distillation, v float64) { l.Phi = v }},
	{"(lambda+zeta)/phi", "(λ+ζ)/φ, by varying φ", func(l *losses.Distillation, v float64) { l.Phi = (l.Lambda + l.Zeta) / v }},
}

// sweep varies each setting of the article's DKD, and draws the accuracies at path.
func sweep(ctx context.Context, s *study.Study, path string) error {
	if len(s.Datasets) != 1 {
		return fmt.Errorf("-sweep draws one data set, not %d", len(s.Datasets))
	}
	canvas, err := newCanvas(path)
	if err != nil {
		return err
	}
	a := distill.Article()
	all := []contestant{{"article", "student", a, alone}, {"article", "student-tuned", a, tuned}}
	for _, axis := range axes {
		for _, v := range sweepValues {
			recipe := a
			axis.set(&recipe.Loss, v)
			all = append(all, contestant{"article", fmt.Sprintf("distilled %s=%v", axis.name, v), recipe, distilled})
		}
	}
	return each(ctx, s, func(data *datasets.Table) error {
		rows, err := contest(ctx, s, data, all)
		if err != nil {
			return err
		}
		for _, row := range withGains(rows) {
			s.Emit(row)
		}
		plain, tuned, curves := rows[0].Accuracy, rows[1].Accuracy, make([][]float64, len(axes))
		cells := [][]string{{data.Name}}
		for _, v := range sweepValues {
			cells[0] = append(cells[0], fmt.Sprint(v))
		}
		for i, axis := range axes {
			cells = append(cells, []string{axis.name})
			for _, row := range rows[2+i*len(sweepValues):][:len(sweepValues)] {
				curves[i], cells[1+i] = append(curves[i], row.Accuracy), append(cells[1+i], fmt.Sprintf("%.2f", row.Accuracy))
			}
		}
		s.Textf("\n%sThe student alone scores %.2f, and %.2f when tuned. These are test folds: the best\n"+
			"cell has been picked on them, and is no estimate of a gain.\n", console.Table(cells), plain, tuned)
		if err := drawSweep(canvas, data.Name, curves, plain, tuned); err != nil {
			return err
		}
		return save(canvas, path)
	})
}
