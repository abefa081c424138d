package main

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// overrides are flags that change a preset only if they are given.
type overrides[T any] struct {
	set     *pflag.FlagSet
	changes map[string]func(*T)
}

// override defines a flag, with a function such as pflag's Int, and the change that it makes.
func override[T, V any](o *overrides[T], define func(string, V, string) *V, name, help string, change func(*T, V)) {
	var zero V
	value := define(name, zero, help)
	if o.changes == nil {
		o.changes = map[string]func(*T){}
	}
	o.changes[name] = func(preset *T) { change(preset, *value) }
}

func (o *overrides[T]) apply(preset *T) {
	o.set.Visit(func(f *pflag.Flag) {
		if change, ok := o.changes[f.Name]; ok {
			change(preset)
		}
	})
}

// trainingFlags are those that any network has.
type trainingFlags struct {
	overrides[models.Spec]
	classWeights []string
}

func newTrainingFlags(cmd *cobra.Command) *trainingFlags {
	type spec = models.Spec
	set := cmd.Flags()
	f := &trainingFlags{overrides: overrides[spec]{set: set}}
	o := &f.overrides
	override(o, set.Int, "rules", "the number of rules", func(s *spec, v int) { s.Rules = v })
	override(o, set.Int, "order", "the degree of the rules' polynomials", func(s *spec, v int) { s.Order = v })
	override(o, set.Int, "epochs", "the most passes over the rows", func(s *spec, v int) { s.Epochs = v })
	override(o, set.Int, "batch", "rows per step", func(s *spec, v int) { s.Batch = models.FixedBatch(v) })
	override(o, set.Float64, "lr", "the learning rate", func(s *spec, v float64) { s.Rate = models.FixedRate(v) })
	override(o, set.Uint64, "seed", "decides every random choice (default 0)", func(s *spec, v uint64) { s.Seed = v })
	override(o, set.String, "precision", "float64 or float32 (default float64)", func(s *spec, v string) { s.Precision = graph.Precision(v) })
	set.StringArrayVar(&f.classWeights, "class-weight", nil, "how much a class's rows count in training: balanced, none or `LABEL=W`; may be repeated")
	return f
}

// change applies the flags, and the limit on parameters.
func (f *trainingFlags) change(s *models.Spec, sizes *sizeFlags) error {
	f.apply(s)
	if err := cmp.Or(sizes.apply(map[string]*int{"parameters": &s.MaxParameters}), f.weighClasses(s)); err != nil {
		return err
	}
	if rate, _ := f.set.GetFloat64("lr"); f.set.Changed("lr") && !positive(rate) {
		return usagef("--lr must be positive, not %v", rate)
	}
	for _, name := range []string{"batch", "epochs"} {
		if n, _ := f.set.GetInt(name); f.set.Changed(name) && n < 1 {
			return usagef("--%s must be at least 1, not %d", name, n)
		}
	}
	return nil
}

func (f *trainingFlags) weighClasses(s *models.Spec) error {
	s.ClassWeights = map[string]float64{}
	for _, text := range f.classWeights {
		if text == "balanced" || text == "none" {
			s.Balanced = text == "balanced"
			continue
		}
		at := strings.LastIndex(text, "=") // a label may hold one, as in >=50K
		weight, err := strconv.ParseFloat(text[at+1:], 64)
		if at < 1 || err != nil || !positive(weight) {
			return usagef("--class-weight is balanced, none or LABEL=W with a positive W, not %q", text)
		}
		if _, twice := s.ClassWeights[text[:at]]; twice {
			return usagef("--class-weight names %q twice", text[:at])
		}
		s.ClassWeights[text[:at]] = weight
	}
	return nil
}

func positive(v float64) bool { return v > 0 && !math.IsInf(v, 1) }
