package main

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/benchmarks/internal/workload"
)

// A row holds, for each turn, our seconds and those that they are compared with.
type row struct {
	name        string
	floor       float64 // of other / ours
	ours, other []float64
	forms       []string // of the peers, those that were the fastest in some turn
}

type table struct {
	only *regexp.Regexp // the names of the rows to measure
	rows []*row
}

func (t *table) wants(name string) bool { return t.only.MatchString(name) }

func (t *table) add(name string, floor, ours, other float64, form string) {
	if !t.wants(name) {
		return
	}
	at := slices.IndexFunc(t.rows, func(r *row) bool { return r.name == name })
	if at < 0 {
		at, t.rows = len(t.rows), append(t.rows, &row{name: name, floor: floor})
	}
	r := t.rows[at]
	r.ours, r.other = append(r.ours, ours), append(r.other, other)
	if !slices.Contains(r.forms, form) {
		r.forms = append(r.forms, form)
	}
}

// print writes the table, and reports whether every median ratio meets its floor.
func (t *table) print(w io.Writer) (met bool) {
	met = true
	text := "| Measure | Ours | Against | Ratio | Worst turn | Floor | Fastest peer |\n|---|--:|--:|--:|--:|--:|---|\n"
	for _, r := range t.rows {
		ratios := make([]float64, len(r.ours))
		for i := range ratios {
			ratios[i] = r.other[i] / r.ours[i]
		}
		ratio, verdict := workload.Median(ratios), ""
		if !(ratio >= r.floor) {
			met, verdict = false, ", **missed**"
		}
		text += fmt.Sprintf("| %s | %s | %s | %.3g | %.3g | %g%s | %s |\n", r.name,
			duration(workload.Median(r.ours)), duration(workload.Median(r.other)), ratio, slices.Min(ratios), r.floor, verdict,
			strings.Join(r.forms, ", "))
	}
	_, err := io.WriteString(w, text)
	return met && err == nil
}

func duration(seconds float64) string {
	switch {
	case seconds < 0.9995e-3:
		return fmt.Sprintf("%.3g µs", 1e6*seconds)
	case seconds < 0.9995:
		return fmt.Sprintf("%.3g ms", 1e3*seconds)
	}
	return fmt.Sprintf("%.3g s", seconds)
}
