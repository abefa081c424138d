package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// A measure is a metric, and the way it is written.
type measure struct {
	metric   evaluate.Metric
	title    string
	unit     float64
	decimals int
}

var (
	accuracy = measure{evaluate.Accuracy, "Accuracy, %", 100, 2}
	rocAUC   = measure{evaluate.ROCAUC, "ROC AUC", 1, 4}
	r2       = measure{evaluate.R2, "R²", 1, 3}
)

// A result is how the model did on one table.
type result struct {
	identity
	measure      measure
	score        evaluate.Stat
	rules        float64
	*shortness   // on fixed folds
	seconds, cpu float64
	rivals       []string
	baselines    []float64 // nil if none were recorded
}

// scores returns the model's score and then the rivals'.
func (r result) scores() []float64 {
	return append([]float64{r.measure.unit * r.score.Mean}, r.baselines...)
}

// object returns the result for -json, with the keys that the reproductions have.
func (r result) object(model string) map[string]any {
	m := r.measure
	o := map[string]any{
		"dataset": r.name, "model": model, "setting": "", "article": nil, "task": r.task, "rules": r.rules,
		string(m.metric): m.unit * r.score.Mean, "std": m.unit * r.score.Deviation, "seconds": r.seconds,
	}
	if r.shortness != nil {
		o["conditions"], o["short"] = r.conditions, r.share
	}
	for i, score := range r.baselines {
		o[r.rivals[i]] = score
	}
	return o
}

// totals returns the mean size of the models, and the processor time that all took.
func totals(results []result) string {
	var rules, conditions, cpu float64
	short := 0
	for _, r := range results {
		if rules, cpu = rules+r.rules/float64(len(results)), cpu+r.cpu; r.shortness != nil {
			conditions, short = conditions+r.conditions/float64(len(results)), short+int(math.Round(r.share-0.05))
		}
	}
	text := fmt.Sprintf("on average %.1f rules", rules)
	if conditions > 0 {
		text += fmt.Sprintf(" and %.1f conditions; short rules on most folds of %d tables", conditions, short)
	}
	if cpu > 0 {
		text += fmt.Sprintf("; %.1f s of CPU time in all", cpu)
	}
	return text
}

// markdown returns a table for each measure.
func markdown(model string, results []result) string {
	var b strings.Builder
	for _, m := range []measure{accuracy, rocAUC, r2} {
		if ours := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.measure != m }); len(ours) > 0 {
			m.table(&b, model, ours)
		}
	}
	return b.String()
}

// table has columns for the rivals if any result has their scores.
func (m measure) table(b *strings.Builder, model string, results []result) {
	heads, rivals := []string{model}, results[0].rivals
	if slices.ContainsFunc(results, func(r result) bool { return r.baselines != nil }) {
		heads = slices.Concat(heads, rivals, []string{model + " − " + rivals[len(rivals)-1]})
	}
	fmt.Fprintf(b, "| %s | Rows | Features | %s |\n", m.title, strings.Join(heads, " | "))
	b.WriteString("|---|" + strings.Repeat("--:|", 2+len(heads)) + "\n")
	sums, complete := make([]float64, 1+len(rivals)), true
	for _, r := range results {
		scores := r.scores()
		fmt.Fprintf(b, "| %s | %d | %d | %s |\n", r.name, r.rows, r.features, m.cells(scores, len(heads)))
		floats.Add(sums[:len(scores)], scores)
		complete = complete && r.baselines != nil
	}
	if floats.Scale(1/float64(len(results)), sums); !complete {
		sums = sums[:1]
	}
	fmt.Fprintf(b, "| **mean of %d** | | | %s |\n\n", len(results), m.cells(sums, len(heads)))
}

// cells writes the model's score and, if they follow it, the rivals' and its lead over the last.
func (m measure) cells(scores []float64, columns int) string {
	cells := make([]string, columns)
	for i, score := range scores {
		cells[i] = fmt.Sprintf("%.*f", m.decimals, score)
	}
	if len(scores) > 1 {
		cells[len(scores)] = fmt.Sprintf("%+.*f", m.decimals, scores[0]-scores[len(scores)-1])
	}
	return strings.Join(cells, " | ")
}
