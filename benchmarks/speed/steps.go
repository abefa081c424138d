package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

var precisions = []graph.Precision{graph.Float64, graph.Float32}

// steps times training steps, each side in a process of its own on the same core.
type steps struct {
	python         string
	core           int
	ours, baseline string              // builds of benchmarks/steptime
	slow           map[string][]string // for each workload, the peers' forms that need not run again
}

// A timing is a line that steptime or a peer prints.
type timing struct {
	Precision graph.Precision
	Form      string
	Seconds   float64
	Losses    []float64
}

// buildTimer builds this checkout's steptime and workloads on the library of any checkout, which it leaves unchanged.
func buildTimer(checkout, folder, name string) (program string, err error) {
	if checkout, err = filepath.Abs(checkout); err != nil {
		return "", err
	}
	replace := map[string]string{}
	for _, file := range []string{"steptime/main.go", "internal/workload/workload.go", "internal/workload/formulas.go"} {
		if replace[filepath.Join(checkout, "benchmarks", file)], err = filepath.Abs(filepath.Join("benchmarks", file)); err != nil {
			return "", err
		}
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	program = filepath.Join(folder, name+".exe")
	if err := os.WriteFile(program+".json", overlay, 0o600); err != nil {
		return "", err
	}
	cmd := exec.Command("go", "build", "-C", checkout, "-overlay", program+".json", "-o", program, "./benchmarks/steptime")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building in %s: %w; run this from the root of the repository\n%s", checkout, err, out)
	}
	return program, nil
}

var canPin = sync.OnceValue(func() bool {
	_, err := exec.LookPath("taskset")
	if err != nil {
		log.Print("there is no taskset, so nothing is pinned and JAX may use several cores")
	}
	return err == nil
})

// run returns the timings that a command prints.
func (s *steps) run(input []byte, args ...string) ([]timing, error) {
	if canPin() {
		args = append([]string{"taskset", "-c", strconv.Itoa(s.core)}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w", cmd, err)
	}
	var all []timing
	for line := range bytes.Lines(out) {
		var t timing
		if err := json.Unmarshal(line, &t); err != nil {
			return nil, fmt.Errorf("%v printed %q: %w", cmd, line, err)
		}
		all = append(all, t)
	}
	return all, nil
}

// fastest returns the least timing in a precision, among the forms whose names have a prefix.
func fastest(all []timing, precision graph.Precision, prefix string) (best timing, err error) {
	for _, t := range all {
		if t.Precision == precision && strings.HasPrefix(t.Form, prefix) && (best.Seconds == 0 || t.Seconds < best.Seconds) {
			best = t
		}
	}
	if best.Seconds == 0 {
		err = fmt.Errorf("there is no time in %s among %v", precision, all)
	}
	return best, err
}

// A comparison is a row in each precision.
type comparison struct {
	workload, against string
	floor             float64
}

func (c comparison) name(precision graph.Precision) string {
	return fmt.Sprintf("Step, %s, %s, against %s", c.workload, precision, c.against)
}

func (c comparison) wantedBy(t *table) bool {
	return t.wants(c.name(graph.Float64)) || t.wants(c.name(graph.Float32))
}

// addTo compares our timings with the fastest of the others whose forms have a prefix.
func (c comparison) addTo(t *table, ours, others []timing, prefix string) error {
	for _, precision := range precisions {
		our, err := fastest(ours, precision, "")
		if err != nil {
			return err
		}
		other, err := fastest(others, precision, prefix)
		if err != nil {
			return err
		}
		t.add(c.name(precision), c.floor, our.Seconds, other.Seconds, other.Form)
	}
	return nil
}

// compareOurs times a user's Gaussian beside the built-in one, and other formulas beside the baseline.
func (s *steps) compareOurs(t *table) error {
	compare := func(c comparison, program, workload string) error {
		if program == "" || !c.wantedBy(t) {
			return nil
		}
		ours, err := s.run(nil, s.ours, "-json", c.workload)
		if err != nil {
			return err
		}
		others, err := s.run(nil, program, "-json", workload)
		if err != nil {
			return err
		}
		return c.addTo(t, ours, others, "")
	}
	if err := compare(comparison{"user-gaussian", "the built-in Gaussian", 0.5}, s.ours, "biodeg"); err != nil {
		return err
	}
	for _, workload := range []string{"user-tnorm", "bell", "triangle", "dombi"} {
		if err := compare(comparison{workload, "the baseline", 4}, s.baseline, workload); err != nil {
			return err
		}
	}
	return nil
}
