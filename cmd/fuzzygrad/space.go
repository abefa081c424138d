package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/suggest"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// spaceFlags are the model flags, and those that say which of them to search.
// A candidate is a command line: it is parsed and checked as train would.
type spaceFlags struct {
	set    *pflag.FlagSet
	axes   []string
	trials int
}

func newSpaceFlags(cmd *cobra.Command) *spaceFlags {
	newModelFlags(cmd)
	f := &spaceFlags{set: cmd.Flags()}
	f.set.StringArrayVar(&f.axes, "grid", nil, "a model flag and its values, as `FLAG=A,B,C`, FLAG=LOW..HIGH or FLAG=LOW..HIGH:log; may be repeated")
	f.set.IntVar(&f.trials, "trials", 0, "try this many random candidates (default: every combination, or 20 if there is a range)")
	return f
}

func (f *spaceFlags) seed() uint64 {
	seed, _ := f.set.GetUint64("seed") // newModelFlags has defined it
	return seed
}

// sets reports whether a model flag is given or searched.
func (f *spaceFlags) sets(name string) bool {
	return f.set.Changed(name) || slices.ContainsFunc(f.axes, func(axis string) bool { return strings.HasPrefix(axis, name+"=") })
}

func (f *spaceFlags) candidates(sizes *sizeFlags) (candidates []evaluate.Candidate, err error) {
	if len(f.axes) == 0 {
		return nil, usagef("there is nothing to search; give a --grid, such as --grid rules=3,5,10")
	}
	axes, trials := make([]evaluate.Axis, len(f.axes)), 0
	for i, text := range f.axes {
		var ranges bool
		if axes[i], ranges, err = f.axis(text); err != nil {
			return nil, usage(errs.Wrap(err, "--grid %s", text))
		} else if ranges {
			trials = 20
		}
	}
	switch {
	case f.set.Changed("trials"):
		candidates, err = evaluate.Sample(models.Spec{}, f.trials, f.seed(), axes...)
	case trials > 0:
		candidates, err = evaluate.Sample(models.Spec{}, trials, f.seed(), axes...)
	default:
		candidates, err = evaluate.Grid(models.Spec{}, axes...)
	}
	for i := range candidates {
		if candidates[i].Spec, err = f.spec(candidates[i].Settings, sizes); err != nil {
			return nil, usage(errs.Wrap(err, "the candidate %v", candidates[i]))
		}
	}
	return candidates, usage(err)
}

// later is the setter of every axis, as a spec is made from all its flags at once.
func later[T any](*models.Spec, T) {}

// axis parses the value of a --grid, and reports whether it is a range.
func (f *spaceFlags) axis(text string) (_ evaluate.Axis, ranges bool, err error) {
	var names []string
	newModelFlags(&cobra.Command{}).set.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	name, values, _ := strings.Cut(text, "=")
	switch {
	case !slices.Contains(names, name):
		return evaluate.Axis{}, false, fmt.Errorf("the model flags are %s%s", strings.Join(names, ", "), suggest.Hint(name, names))
	case f.set.Changed(name):
		return evaluate.Axis{}, false, fmt.Errorf("--%s is also given; either fix it or search it", name)
	case values == "":
		return evaluate.Axis{}, false, fmt.Errorf("there are no values; write %s=A,B,C", name)
	}
	switch f.set.Lookup(name).Value.Type() {
	case "int":
		return numericAxis(name, values, strconv.Atoi)
	case "float64":
		return numericAxis(name, values, func(s string) (float64, error) { return strconv.ParseFloat(s, 64) })
	case "uint64":
		return listAxis(name, values, func(s string) (uint64, error) { return strconv.ParseUint(s, 10, 64) })
	case "bool":
		return listAxis(name, values, strconv.ParseBool)
	}
	return listAxis(name, values, func(s string) (string, error) { return s, nil })
}

func listAxis[T any](name, values string, parse func(string) (T, error)) (_ evaluate.Axis, ranges bool, err error) {
	list, err := parseAll(strings.Split(values, ","), parse)
	return evaluate.List(name, later, list...), false, err
}

func numericAxis[T int | float64](name, values string, parse func(string) (T, error)) (_ evaluate.Axis, ranges bool, err error) {
	low, high, ranges := strings.Cut(values, "..")
	if !ranges {
		return listAxis(name, values, parse)
	}
	high, logarithmic := strings.CutSuffix(high, ":log")
	ends, err := parseAll([]string{low, high}, parse)
	switch {
	case err != nil:
		return evaluate.Axis{}, true, err
	case logarithmic:
		return evaluate.LogRange(name, later, ends[0], ends[1]), true, nil
	}
	return evaluate.Range(name, later, ends[0], ends[1]), true, nil
}

func parseAll[T any](words []string, parse func(string) (T, error)) (values []T, err error) {
	values = make([]T, len(words))
	for i, word := range words {
		if values[i], err = parse(strings.TrimSpace(word)); err != nil {
			return nil, fmt.Errorf("%q is no %T; write A,B,C or, for a quantity, LOW..HIGH or LOW..HIGH:log", word, values[i])
		}
	}
	return values, nil
}

// spec returns the spec of the model flags that were given, together with some more.
func (f *spaceFlags) spec(settings []evaluate.Setting, sizes *sizeFlags) (models.Spec, error) {
	model := newModelFlags(&cobra.Command{})
	f.set.Visit(func(given *pflag.Flag) {
		if model.set.Lookup(given.Name) == nil {
			return
		}
		values := []string{given.Value.String()}
		if list, ok := given.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			settings = append(settings, evaluate.Setting{Name: given.Name, Value: value})
		}
	})
	for _, s := range settings {
		if err := model.set.Set(s.Name, fmt.Sprint(s.Value)); err != nil {
			return models.Spec{}, err
		}
	}
	return model.spec(sizes)
}
