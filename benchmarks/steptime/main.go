// Command steptime times one step of the training loop behind Fit: the forward
// pass, the backward pass and Adam. Its arguments name workloads; with none, it
// times them all.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"

	"github.com/fuzzygrad/fuzzygrad/benchmarks/internal/workload"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
)

type result struct {
	Workload  string          `json:"workload"`
	Precision graph.Precision `json:"precision"`
	Seconds   float64         `json:"seconds"`
}

// A timer returns the seconds of one step.
type timer func(workload.Workload, graph.Precision) (float64, error)

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr, workload.Workload.StepSeconds)) }

// run returns the exit code: 0, 1 for a failure, or 2 for wrong usage.
func run(args []string, stdout, stderr io.Writer, step timer) int {
	flags := flag.NewFlagSet("steptime", flag.ContinueOnError)
	flags.SetOutput(stderr)
	threads := flags.Int("threads", 1, "processors that a step may use")
	asJSON := flags.Bool("json", false, "print one JSON object a line")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		return 2
	case *threads < 1:
		flags.Usage()
		return 2
	}
	var chosen []workload.Workload
	for _, name := range flags.Args() {
		w, err := workload.Named(name)
		if err != nil {
			log.New(stderr, "", 0).Print(err)
			return 2
		}
		chosen = append(chosen, w)
	}
	if chosen == nil {
		chosen = workload.All()
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(*threads))

	for _, w := range chosen {
		for _, precision := range []graph.Precision{graph.Float64, graph.Float32} {
			seconds, err := step(w, precision)
			switch {
			case err != nil:
			case *asJSON:
				err = json.NewEncoder(stdout).Encode(result{w.Name, precision, seconds})
			default:
				_, err = fmt.Fprintf(stdout, "%-13s %s %8.3f ms\n", w.Name, precision, 1e3*seconds)
			}
			if err != nil {
				log.New(stderr, "", 0).Print(errs.Wrap(err, "%s", w.Name))
				return 1
			}
		}
	}
	return 0
}
