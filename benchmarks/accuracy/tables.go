package main

import (
	"cmp"
	_ "embed"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// nameOf returns the name of a file's table, or "" if it does not hold one.
func nameOf(path string) string {
	base := strings.TrimSuffix(filepath.Base(path), ".gz")
	if ext := filepath.Ext(base); slices.Contains([]string{".csv", ".tsv", ".arff"}, ext) {
		return strings.TrimSuffix(base, ext)
	}
	return ""
}

// tablesIn returns the paths of the named tables in a folder or, for nil, of all.
func tablesIn(dir string, names []string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var paths, found []string
	for _, entry := range entries {
		name := nameOf(entry.Name())
		if name != "" && !slices.Contains(found, name) && (names == nil || slices.Contains(names, name)) {
			paths, found = append(paths, filepath.Join(dir, entry.Name())), append(found, name)
		}
	}
	for _, name := range names {
		if !slices.Contains(found, name) {
			return nil, fmt.Errorf("%s has no table %q", dir, name)
		}
	}
	if paths == nil {
		return nil, fmt.Errorf("%s has no CSV, TSV or ARFF file; name a folder with -data", dir)
	}
	return paths, nil
}

// readTable reads a table whose last column is the target. As in baselines.py,
// the names class and target settle the task: a count of rings is no class.
func readTable(path string) (*datasets.Table, error) {
	data, err := datasets.ReadFile(path)
	if err != nil {
		return nil, err
	}
	named := map[string]datasets.Task{"class": datasets.Classification, "target": datasets.Regression}
	if task := cmp.Or(named[data.Targets[0].Name], data.Task()); task != data.Task() {
		return datasets.ReadFile(path, datasets.WithTask(task))
	}
	return data, nil
}

// An identity tells whether a table is one that the baselines were recorded on.
type identity struct {
	name           string
	task           datasets.Task
	rows, features int
}

// The rivals' scores on stratified folds, and on the fixed ones.
var (
	//go:embed baselines.csv
	stratifiedBaselines string
	//go:embed table_baselines.csv
	fixedBaselines string
)

// readBaselines returns the rivals' names, and their scores: accuracy in percent, ROC AUC or R².
func readBaselines(text string) (rivals []string, all map[identity][]float64, err error) {
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		return nil, nil, err
	}
	rivals, all = records[0][4:], map[identity][]float64{}
	for _, record := range records[1:] {
		id, scores := identity{}, make([]float64, len(rivals))
		cells := []any{&id.name, &id.task, &id.rows, &id.features}
		for i := range scores {
			cells = append(cells, &scores[i])
		}
		if _, err := fmt.Sscan(strings.Join(record, " "), cells...); err != nil {
			return nil, nil, fmt.Errorf("the baselines of %s: %w", record[0], err)
		}
		all[id] = scores
	}
	return rivals, all, nil
}
