// Command fuzzygrad trains, applies and scores TSK fuzzy networks on tables.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fuzzygrad/fuzzygrad/internal/console"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// An app holds what all commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	json           bool
	threads        int
	started        bool // the command line has been parsed
	warned         []string
}

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// usage marks an error, which may be nil, as a mistake on the command line.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// run returns the exit code: 0, 1 for a failure, or 2 for wrong usage.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:   "fuzzygrad",
		Short: "Train readable Takagi-Sugeno-Kang fuzzy networks on tables",
		Long: "Train readable Takagi-Sugeno-Kang fuzzy networks on tables.\n\n" +
			"DATA is a CSV, TSV or ARFF file, - for standard input, or the name of a known set.\n" +
			"The sets iris, wine, wdbc and diabetes are built in.",
		Example:       "  fuzzygrad train wine --holdout 0.25 --out wine.json\n  fuzzygrad predict wine.json wine --proba",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if a.threads < 1 {
				return fmt.Errorf("--threads must be at least 1, not %d", a.threads)
			}
			err := cmd.ValidateFlagGroups()
			a.started = err == nil
			return err
		},
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as one JSON object")
	root.PersistentFlags().IntVar(&a.threads, "threads", runtime.GOMAXPROCS(0), "folds to work on at once; results do not depend on it")
	root.AddCommand(a.train(), a.predict(), a.eval(), a.cv(), a.distill())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		a.say("interrupted")
	case !a.started || errors.As(err, &usageError{}):
		a.say(fmt.Sprintf("%v\nSee '%s --help'.", err, cmd.CommandPath()))
		return 2
	default:
		a.say(err.Error())
	}
	return 1
}

// operands checks that a command has the operands that its usage line names.
func operands(cmd *cobra.Command, args []string) error {
	if names := strings.Fields(cmd.Use)[1:]; len(args) != len(names) {
		return fmt.Errorf("%s takes %s, but was given %d operands", cmd.Name(), strings.Join(names, " and "), len(args))
	}
	return nil
}

// say writes a line to standard error.
func (a *app) say(text string) {
	_, _ = fmt.Fprintln(a.stderr, "fuzzygrad:", console.Clean(text)) // there is nowhere to report a failure
}

// warn says each note, once.
func (a *app) warn(notes []string) {
	for _, note := range notes {
		if !slices.Contains(a.warned, note) {
			a.warned = append(a.warned, note)
			a.say("warning: " + note)
		}
	}
}

// An object is a result as --json prints it.
type object = map[string]any

// print writes a result to standard output, as text or as JSON.
func (a *app) print(text string, result object) error {
	if a.json {
		return json.NewEncoder(a.stdout).Encode(result)
	}
	_, err := io.WriteString(a.stdout, console.Clean(text))
	return err
}
