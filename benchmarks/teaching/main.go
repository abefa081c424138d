// Command teaching measures what a dense teacher does for short rules, on the small tables in a folder.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/distill"
	"github.com/fuzzygrad/fuzzygrad/internal/console"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

const folds, manyRows = 5, 1000

// The first is the baseline, and the last the teacher.
var contestants = []string{"alone", "φ = 0.1", "φ = 1", "φ = 1, more rules", "dense"}

func main() {
	dir := flag.String("data", ".", "the `folder` of CSV files, whose last column is named class or target")
	flag.Parse()
	if err := run(context.Background(), *dir, os.Stdout); err != nil {
		_, _ = fmt.Fprintln(os.Stderr, console.Clean(err.Error())) // there is nowhere to report a failure
		os.Exit(1)
	}
}

// A result holds each contestant's means over the folds of a table. The score is ROC AUC or R².
type result struct {
	task                      datasets.Task
	scores, rules, conditions [5]float64
}

func run(ctx context.Context, dir string, w io.Writer) error {
	paths, err := filepath.Glob(filepath.Join(dir, "*.csv*"))
	if err != nil {
		return err
	}
	var results []result
	table := [][]string{append([]string{"table"}, contestants...)}
	for _, path := range paths {
		data, err := datasets.ReadFile(path)
		if err == nil && data.Rows() >= manyRows {
			continue
		}
		if err == nil {
			task := map[string]datasets.Task{"class": datasets.Classification, "target": datasets.Regression}[data.Targets[0].Name]
			if task != "" && task != data.Task() {
				data, err = datasets.ReadFile(path, datasets.WithTask(task))
			}
		}
		r := result{task: data.Task()}
		for fold := 0; fold < folds && err == nil; fold++ {
			err = r.addFold(ctx, data, fold)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		row := []string{name}
		for _, score := range r.scores {
			row = append(row, fmt.Sprintf("%.4f", score))
		}
		results, table = append(results, r), append(table, row)
	}
	if results == nil {
		return errors.New("the folder has no CSV file of under 1,000 rows; name one with -data")
	}
	_, err = io.WriteString(w, console.Clean(console.Table(table)+means(results, datasets.Classification)+means(results, datasets.Regression)))
	return err
}

// addFold tests on the rows i with i mod 5 = fold. All the students have the same teacher, and no guard.
func (r *result) addFold(ctx context.Context, data *datasets.Table, fold int) error {
	rows := map[bool][]int{}
	for i := range data.Rows() {
		rows[i%folds == fold] = append(rows[i%folds == fold], i)
	}
	train, test := data.Subset(rows[false]), data.Subset(rows[true])
	recipe := distill.Recommended()
	recipe.Teacher, recipe.Student, recipe.Guard = distill.TSK{Spec: models.Dense()}, models.Short(), 0
	teacher, err := recipe.FitTeacher(ctx, train)
	if err != nil {
		return err
	}
	alone, err := recipe.FitAlone(ctx, train)
	if err != nil {
		return err
	}
	fitted := []*models.Model{alone}
	for i, phi := range []float64{0.1, 1, 1} {
		recipe.Teacher, recipe.Loss.Phi, recipe.MoreRules = distill.Given(teacher), phi, i == 2
		taught, err := recipe.Fit(ctx, train)
		if err != nil {
			return err
		}
		fitted = append(fitted, taught.Student)
	}
	for i, m := range append(fitted, distill.ModelOf(teacher)) {
		s, err := evaluate.Score(m, test)
		if err != nil {
			return err
		}
		r.scores[i] += map[datasets.Task]float64{datasets.Classification: s.ROCAUC, datasets.Regression: s.R2}[r.task] / folds
		if summary := m.Summary(); summary.Conditions != nil {
			r.rules[i] += float64(summary.Rules) / folds
			r.conditions[i] += float64(*summary.Conditions) / folds
		}
	}
	return nil
}

// means returns a table of those over the results of one task, with the gains over the first contestant.
func means(results []result, task datasets.Task) string {
	table := [][]string{{string(task), "score", "gain ± standard error", "tables won", "rules", "conditions"}}
	for i, name := range contestants {
		var scores, gains, rules, conditions []float64
		for _, r := range results {
			if r.task == task {
				scores, gains = append(scores, r.scores[i]), append(gains, r.scores[i]-r.scores[0])
				rules, conditions = append(rules, r.rules[i]), append(conditions, r.conditions[i])
			}
		}
		if scores == nil {
			return ""
		}
		gain, deviation := stat.MeanStdDev(gains, nil)
		table = append(table, []string{
			name, fmt.Sprintf("%.4f", stat.Mean(scores, nil)), fmt.Sprintf("%+.4f ± %.4f", gain, stat.StdErr(deviation, float64(len(gains)))),
			fmt.Sprintf("%d of %d", floats.Count(func(g float64) bool { return g > 0 }, gains), len(gains)),
			fmt.Sprintf("%.1f", stat.Mean(rules, nil)), fmt.Sprintf("%.1f", stat.Mean(conditions, nil)),
		})
	}
	return "\n" + console.Table(table)
}
