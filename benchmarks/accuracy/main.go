// Command accuracy cross-validates a preset on every table in a folder, and
// prints its scores beside those that baselines.py recorded.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/datasets/download"
	"github.com/fuzzygrad/fuzzygrad/internal/console"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

const folds = 5

func main() { os.Exit(run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)) }

// A benchmark is one run of the command.
type benchmark struct {
	dir            string
	names          []string // nil for all
	spec           models.Spec
	plan           evaluate.Plan
	fixedFolds     bool
	json           bool
	stdout, stderr io.Writer
}

// run returns the exit code: 0, 1 if a table failed, or 2 for wrong usage.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	b := &benchmark{plan: evaluate.KFold(folds, 1), stdout: stdout, stderr: stderr}
	if err := b.parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	if err := b.measureAll(ctx); err != nil {
		b.say("error: " + errs.Text(err))
		return 1
	}
	return 0
}

func (b *benchmark) parse(args []string) error {
	flags := flag.NewFlagSet("accuracy", flag.ContinueOnError)
	flags.SetOutput(b.stderr)
	flags.StringVar(&b.dir, "data", "", "the `folder` of tables (default $FUZZYGRAD_DATA, else the user's cache)")
	names := flags.String("datasets", "", "the `names` of some of them, with commas between (default all)")
	preset := flags.String("model", "auto", "the `name` of the preset")
	flags.BoolVar(&b.fixedFolds, "fixed-folds", false, "put row i in fold i mod 5, test two folds from 2,500 rows, and score classes by ROC AUC")
	flags.IntVar(&b.plan.Repeats, "repeats", 1, "how often to cross-validate")
	flags.Uint64Var(&b.plan.Seed, "seed", 0, "decides every random choice")
	flags.IntVar(&b.plan.Threads, "threads", b.plan.Threads, "folds to work on at once; results do not depend on it")
	flags.BoolVar(&b.json, "json", false, "print one JSON object a table; all else goes to standard error")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *names != "" {
		b.names = strings.Split(*names, ",")
	}
	var err error
	b.spec, err = models.Preset(*preset)
	err = cmp.Or(err, b.plan.Validate())
	switch {
	case b.fixedFolds && b.plan.Repeats != 1:
		err = errors.New("-fixed-folds gives the same folds each time; leave out -repeats")
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected operand %q; name the folder with -data", flags.Arg(0))
	case err == nil && b.dir == "":
		b.dir, err = download.DefaultDir()
	}
	if err != nil {
		b.say(errs.Text(err))
	}
	return err
}

func (b *benchmark) say(text string) {
	_, _ = fmt.Fprintln(b.stderr, console.Clean(text)) // there is nowhere to report a failure
}

// measureAll goes on past a table that fails, and reports it at the end.
func (b *benchmark) measureAll(ctx context.Context) error {
	paths, err := tablesIn(b.dir, b.names)
	if err != nil {
		return err
	}
	rivals, baselines, err := readBaselines(map[bool]string{false: stratifiedBaselines, true: fixedBaselines}[b.fixedFolds])
	if err != nil {
		return err
	}
	start := time.Now()
	var results []result
	var failures []error
	for i, path := range paths {
		r, err := b.measure(ctx, path, fmt.Sprintf("%s (%d of %d)", nameOf(path), i+1, len(paths)))
		if err != nil {
			failures = append(failures, errs.Wrap(err, "%s", nameOf(path)))
			continue
		}
		r.rivals, r.baselines = rivals, baselines[r.identity]
		if results = append(results, r); b.json {
			failures = append(failures, json.NewEncoder(b.stdout).Encode(r.object(b.spec.Name)))
		}
	}
	w := b.stdout
	if b.json {
		w = b.stderr
	}
	_, err = io.WriteString(w, console.Clean(markdown(b.spec.Name, results)))
	b.say(totals(results))
	b.say(fmt.Sprintf("%s/%s, %d threads, seed %d, %.0f s", runtime.GOOS, runtime.GOARCH, b.plan.Threads, b.plan.Seed, time.Since(start).Seconds()))
	return errors.Join(append(failures, err)...)
}

func (b *benchmark) measure(ctx context.Context, path, label string) (result, error) {
	data, err := readTable(path)
	if err != nil {
		return result{}, err
	}
	bar, plan, start := console.NewBar(b.stderr, label), b.plan, time.Now()
	defer bar.Close()
	plan.Progress = bar.Set
	var r *evaluate.Result
	m, short, used := accuracy, (*shortness)(nil), cpuSeconds()
	if b.fixedFolds {
		m = rocAUC
		r, short, err = scoreFixedFolds(ctx, b.spec, data, plan)
	} else {
		r, err = evaluate.CrossValidate(ctx, b.spec, data, plan)
	}
	if data.Task() == datasets.Regression {
		m = r2
	}
	if err != nil {
		return result{}, err
	}
	id := identity{nameOf(path), data.Task(), data.Rows(), len(data.Features)}
	score := r.Stat(m.metric)
	if math.IsNaN(score.Mean) {
		return result{}, errors.New("the target does not vary within any fold")
	}
	return result{identity: id, measure: m, score: score, rules: r.Rules, shortness: short, seconds: time.Since(start).Seconds(), cpu: cpuSeconds() - used}, nil
}
