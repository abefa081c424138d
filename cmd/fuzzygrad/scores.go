package main

import (
	"fmt"
	"math"
	"strconv"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/console"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// A figure is the way in which a score is written.
type figure struct {
	label, format string
	unit          float64
}

var figures = map[evaluate.Metric]figure{
	evaluate.Accuracy:         {"accuracy", "%.2f%%", 100},
	evaluate.BalancedAccuracy: {"balanced accuracy", "%.2f%%", 100},
	evaluate.WeightedF1:       {"weighted F1", "%.2f%%", 100},
	evaluate.MacroF1:          {"macro F1", "%.2f%%", 100},
	evaluate.ROCAUC:           {"ROC AUC", "%.4f", 1},
	evaluate.LogLoss:          {"log loss", "%.4f", 1},
	evaluate.R2:               {"R²", "%.4f", 1},
	evaluate.RMSE:             {"RMSE", "%.5g", 1},
	evaluate.MAE:              {"MAE", "%.5g", 1},
}

func (f figure) text(v float64) string {
	if math.IsNaN(v) {
		return "undefined"
	}
	return fmt.Sprintf(f.format, f.unit*v)
}

// spread returns a mean with its deviation.
func (f figure) spread(s evaluate.Stat) string {
	if math.IsNaN(s.Mean) {
		return f.text(s.Mean)
	}
	return f.text(s.Mean) + " ± " + f.text(s.Deviation)
}

// describeScores returns the scores of one test, with a prefix on each label of the text.
func describeScores(s evaluate.Scores, prefix string) (string, object) {
	result := object{"task": s.Task, "rows": s.Rows}
	rows := [][]string{{prefix + "rows", strconv.Itoa(s.Rows)}}
	for _, m := range evaluate.Metrics(s.Task) {
		rows = append(rows, []string{prefix + figures[m].label, figures[m].text(m.Of(s))})
		result[string(m)] = number(m.Of(s))
	}
	return console.Table(rows) + describeParts(s, result), result
}

// meanScores returns the mean of each metric over some runs and, if there are several, its deviation.
func meanScores(r *evaluate.Result) object {
	result := object{}
	for _, m := range evaluate.Metrics(r.Runs[0].Task) {
		s := r.Stat(m)
		if result[string(m)] = number(s.Mean); len(r.Runs) > 1 {
			result[string(m)+"_std"] = number(s.Deviation)
		}
	}
	return result
}

// sideBySide returns a table with the metrics of each result in a column.
func sideBySide(header []string, results ...*evaluate.Result) string {
	var rows [][]string
	if header != nil {
		rows = append(rows, header)
	}
	for _, m := range evaluate.Metrics(results[0].Runs[0].Task) {
		row := []string{figures[m].label}
		for _, r := range results {
			row = append(row, figures[m].spread(r.Stat(m)))
		}
		rows = append(rows, row)
	}
	return console.Table(rows)
}

// describeParts adds the scores of each class or target to result, and returns them as tables.
func describeParts(s evaluate.Scores, result object) string {
	if s.Task == datasets.Regression {
		return describeTargets(s, result) + describeQuantiles(s.Quantiles, result)
	}
	share, area := figures[evaluate.Accuracy].text, figures[evaluate.ROCAUC].text
	rows := [][]string{{"class", "precision", "recall", "F1", "ROC AUC", "support"}}
	var labels []string
	classes := object{}
	for _, c := range s.Classes {
		labels = append(labels, c.Label)
		rows = append(rows, []string{c.Label, share(c.Precision), share(c.Recall), share(c.F1), area(c.ROCAUC), tally(c.Support)})
		classes[c.Label] = object{
			"precision": number(c.Precision), "recall": number(c.Recall), "f1": number(c.F1),
			"roc_auc": number(c.ROCAUC), "support": c.Support,
		}
	}
	result["classes"], result["per_class"], result["confusion"] = labels, classes, s.Confusion
	return "\n" + console.Table(rows) + "\n" + confusionTable(labels, s.Confusion)
}

func describeTargets(s evaluate.Scores, result object) string {
	r2, rmse, mae := figures[evaluate.R2], figures[evaluate.RMSE], figures[evaluate.MAE]
	rows, targets := [][]string{{"target", r2.label, rmse.label, mae.label}}, object{}
	for _, t := range s.Targets {
		rows = append(rows, []string{t.Name, r2.text(t.R2), rmse.text(t.RMSE), mae.text(t.MAE)})
		targets[t.Name] = object{"r2": number(t.R2), "rmse": number(t.RMSE), "mae": number(t.MAE)}
	}
	if result["per_target"] = targets; len(targets) == 1 {
		return ""
	}
	return "\n" + console.Table(rows)
}

func describeQuantiles(q *evaluate.QuantileScores, result object) string {
	if q == nil {
		return ""
	}
	result["pinball"], result["coverage"], result["nominal_coverage"] = number(q.Pinball), q.Coverage, q.Nominal
	share := figures[evaluate.Accuracy].text
	return "\n" + console.Table([][]string{
		{"pinball loss", figures[evaluate.MAE].text(q.Pinball)}, {"coverage", share(q.Coverage)}, {"nominal coverage", share(q.Nominal)},
	})
}

func confusionTable(labels []string, confusion [][]float64) string {
	const mostClasses = 50
	if len(labels) > mostClasses {
		return "The confusion matrix is too wide to show; --json has it.\n"
	}
	rows := [][]string{append([]string{"true \\ predicted"}, labels...)}
	for i, counts := range confusion {
		row := []string{labels[i]}
		for _, n := range counts {
			row = append(row, tally(n))
		}
		rows = append(rows, row)
	}
	return console.Table(rows)
}

// tally writes a number of rows, or their total weight.
func tally(n float64) string {
	if n >= 1000 {
		return fmt.Sprintf("%.0f", n)
	}
	return fmt.Sprintf("%.4g", n)
}
