// Command speed times fuzzygrad beside PyTorch, and on two cores beside one, and
// prints the ratios as a Markdown table. It exits with 1 if a floor is missed.
// Run it from the root of the repository, on a quiet machine.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/benchmarks/internal/workload"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

func main() {
	log.SetFlags(0)
	python := flag.String("python", "python3", "a Python that has PyTorch; torch.compile also needs a C++ compiler")
	turns := flag.Int("turns", 3, "how often the two sides take turns")
	flag.Parse()
	if *turns < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	var t table
	for turn := range *turns {
		log.Printf("turn %d of %d", turn+1, *turns)
		for _, measure := range []func(*table) error{peer{*python}.compare, compareCores, predictOneRow} {
			if err := measure(&t); err != nil {
				log.Fatal(err)
			}
		}
	}
	fmt.Printf("%s, %s/%s, %s back end, medians of %d turns\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, graph.Backend(), *turns)
	if !t.print(os.Stdout) {
		os.Exit(1)
	}
}

// A row holds, for each turn, our seconds and those that they are compared with.
type row struct {
	name        string
	floor       float64 // of other / ours
	ours, other []float64
}

type table []*row

func (t *table) add(name string, floor, ours, other float64) {
	at := slices.IndexFunc(*t, func(r *row) bool { return r.name == name })
	if at < 0 {
		at, *t = len(*t), append(*t, &row{name: name, floor: floor})
	}
	r := (*t)[at]
	r.ours, r.other = append(r.ours, ours), append(r.other, other)
}

// print writes the table, and reports whether every median ratio meets its floor.
func (t table) print(w io.Writer) (met bool) {
	met = true
	text := "| Measure | Ours | Against | Ratio | Worst turn | Floor |\n|---|--:|--:|--:|--:|--:|\n"
	for _, r := range t {
		ratios := make([]float64, len(r.ours))
		for i := range ratios {
			ratios[i] = r.other[i] / r.ours[i]
		}
		ratio, verdict := workload.Median(ratios), ""
		if !(ratio >= r.floor) {
			met, verdict = false, ", **missed**"
		}
		text += fmt.Sprintf("| %s | %s | %s | %.3g | %.3g | %g%s |\n", r.name,
			duration(workload.Median(r.ours)), duration(workload.Median(r.other)), ratio, slices.Min(ratios), r.floor, verdict)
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
