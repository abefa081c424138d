// Package study holds what the reproductions share: their flags, their data
// and the way they print results.
package study

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets/download"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// A Command reproduces one article.
type Command struct {
	Title    string
	Datasets []string // the article's
	// Repeats is the default of -repeats. With 0, the protocol fills in that of each plan.
	Repeats int
	// Flags, unless nil, adds the command's own flags.
	Flags    func(*flag.FlagSet)
	Protocol func(context.Context, *Study) error
}

// A Study is one run of a command.
type Study struct {
	// Datasets names the sets and files to run on.
	Datasets []string
	Seed     uint64
	// Last is the model whose summary ends the output.
	Last *models.Model

	repeats, threads int
	json             bool
	source           *download.Source
	stdout, stderr   io.Writer
	headed           bool
	warned           []string
	problems         []error // that do not stop the run
}

// Main runs the command as a program.
func (c Command) Main() { os.Exit(c.Run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)) }

// Run returns the exit code: 0, 1 for a failure or a missing set, or 2 for wrong usage.
func (c Command) Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	s := &Study{stdout: stdout, stderr: stderr}
	if err := c.parse(s, args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	start := time.Now()
	s.Printf("%s\n", c.Title)
	if err := c.Protocol(ctx, s); err != nil {
		s.problems = append(s.problems, err)
	}
	if s.Last != nil {
		s.Printf("\nThe last model\n%v", s.Last.Summary())
	}
	s.Printf("\n%s, %d threads, seed %d, %.0f s\n", machine(), s.threads, s.Seed, time.Since(start).Seconds())
	for _, err := range s.problems {
		s.say("error: " + errs.Text(err))
	}
	return min(1, len(s.problems))
}

func (c Command) parse(s *Study, args []string) error {
	flags := flag.NewFlagSet(c.Title, flag.ContinueOnError)
	flags.SetOutput(s.stderr)
	flags.Usage = func() {
		s.say(c.Title + "\n\nFlags:")
		flags.PrintDefaults()
	}
	dir := flags.String("data", "", "the `folder` of data sets (default $FUZZYGRAD_DATA, else the user's cache)")
	names := flags.String("datasets", strings.Join(c.Datasets, ","), "known sets or files, with commas between")
	flags.IntVar(&s.repeats, "repeats", c.Repeats, "how often to repeat the protocol, if not as in the article")
	flags.Uint64Var(&s.Seed, "seed", 0, "decides every random choice")
	flags.IntVar(&s.threads, "threads", runtime.GOMAXPROCS(0), "folds to work on at once; results do not depend on it")
	flags.BoolVar(&s.json, "json", false, "print one JSON object a result; all else goes to standard error")
	if c.Flags != nil {
		c.Flags(flags)
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	s.Datasets = strings.FieldsFunc(*names, func(r rune) bool { return r == ',' })

	var err error
	switch {
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected operand %q; name data sets with -datasets", flags.Arg(0))
	case s.repeats < min(1, c.Repeats) || s.threads < 1 || len(s.Datasets) == 0:
		err = errors.New("there must be at least one repeat, one thread and one data set")
	case *dir == "":
		*dir, err = download.DefaultDir()
	}
	if err != nil {
		s.say(err.Error())
		return err
	}
	s.source = download.New(*dir)
	s.source.Log = s.say
	return nil
}

// KFold returns the plan of repeated cross-validation that the flags ask for.
func (s *Study) KFold(folds int) evaluate.Plan {
	return evaluate.Plan{Folds: folds, Repeats: s.repeats, Seed: s.Seed, Threads: s.threads}
}

// Holdout returns the plan of repeated splits that the flags ask for.
func (s *Study) Holdout(share float64) evaluate.Plan {
	return evaluate.Plan{Holdout: share, Repeats: s.repeats, Seed: s.Seed, Threads: s.threads}
}
