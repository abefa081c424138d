package main

import (
	"fmt"
	"math"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/console"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// A figure is one score, with its names in JSON and in text.
type figure struct {
	key, label string
	pick       func(evaluate.Scores) float64
	format     func(float64) string
}

func figures(task datasets.Task) []figure {
	percent := func(v float64) string { return fmt.Sprintf("%.2f%%", 100*v) }
	decimals := func(v float64) string { return fmt.Sprintf("%.4f", v) }
	if task == datasets.Regression {
		return []figure{
			{"r2", "R²", evaluate.R2, decimals},
			{"rmse", "RMSE", evaluate.RMSE, func(v float64) string { return fmt.Sprintf("%.5g", v) }},
		}
	}
	return []figure{
		{"accuracy", "accuracy", evaluate.Accuracy, percent},
		{"weighted_f1", "weighted F1", evaluate.WeightedF1, percent},
		{"log_loss", "log loss", evaluate.LogLoss, decimals},
	}
}

func (f figure) text(v float64) string {
	if math.IsNaN(v) {
		return "undefined"
	}
	return f.format(v)
}

// number returns v for JSON, where an undefined score is null.
func number(v float64) any {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return v
}

// line returns a labelled value, aligned with a model's summary.
func line(label string, value any) string { return fmt.Sprintf("%-18s %v\n", label, value) }

// describeScores returns the scores of one test, with a prefix on each label of the text.
func describeScores(s evaluate.Scores, prefix string) (string, object) {
	text, result := line(prefix+"rows", s.Rows), object{"task": s.Task, "rows": s.Rows}
	for _, f := range figures(s.Task) {
		text += line(prefix+f.label, f.text(f.pick(s)))
		result[f.key] = number(f.pick(s))
	}
	if s.Task == datasets.Classification {
		result["classes"], result["confusion"] = s.Classes, s.Confusion
	}
	return text, result
}

// meanScores returns the mean and the deviation of each figure over some runs.
func meanScores(r *evaluate.Result) object {
	result := object{}
	for _, f := range figures(r.Runs[0].Task) {
		s := r.Stat(f.pick)
		result[f.key], result[f.key+"_std"] = number(s.Mean), number(s.Deviation)
	}
	return result
}

func confusionTable(s evaluate.Scores) string {
	rows := [][]string{append([]string{"true \\ predicted"}, s.Classes...)}
	for i, counts := range s.Confusion {
		row := []string{s.Classes[i]}
		for _, n := range counts {
			row = append(row, fmt.Sprint(n))
		}
		rows = append(rows, row)
	}
	return console.Table(rows)
}
