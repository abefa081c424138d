// Command speed times fuzzygrad beside JAX and PyTorch, beside another version of
// itself, and on two cores beside one, and prints the ratios as a Markdown table.
// It exits with 1 if a floor is missed. Run it from the root of the repository,
// on a quiet machine.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

func main() {
	log.SetFlags(0)
	s := steps{slow: map[string][]string{}}
	t := table{only: regexp.MustCompile("")}
	flag.StringVar(&s.python, "python", "python3", "a Python that has JAX, Optax and PyTorch; torch.compile also needs a C++ compiler")
	flag.IntVar(&s.core, "core", 0, "the core that steps are pinned to")
	flag.TextVar(t.only, "only", t.only, "measure only the rows whose names match this `regexp`")
	baseline := flag.String("baseline", "", "a `folder` with a checkout of another version to compare with")
	turns := flag.Int("turns", 3, "how often the sides take turns")
	flag.Parse()
	if *turns < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := measure(&t, &s, *baseline, *turns); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, %s/%s, %s back end, medians of %d turns\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, graph.Backend(), *turns)
	if !t.print(os.Stdout) {
		os.Exit(1)
	}
}

func measure(t *table, s *steps, baseline string, turns int) (err error) {
	folder, err := os.MkdirTemp("", "speed")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	if s.ours, err = buildTimer(".", folder, "ours"); err != nil {
		return err
	}
	if baseline != "" {
		if s.baseline, err = buildTimer(baseline, folder, "baseline"); err != nil {
			return err
		}
	}
	for turn := range turns {
		log.Printf("turn %d of %d", turn+1, turns)
		for _, compare := range []func(*table) error{s.comparePeers, s.compareOurs, predictOneRow, compareCores} {
			if err := compare(t); err != nil {
				return err
			}
		}
	}
	if len(t.rows) == 0 {
		return fmt.Errorf("no row matches %q", t.only)
	}
	return nil
}
