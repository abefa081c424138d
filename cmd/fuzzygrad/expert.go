package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fuzzygrad/fuzzygrad/models"
)

// expertFlags hold what a person knows of the problem: limits on the rules, directions of effects, and costs.
type expertFlags struct {
	overrides[models.Spec]
	cost string
}

func newExpertFlags(cmd *cobra.Command) *expertFlags {
	type spec = models.Spec
	set := cmd.Flags()
	f := &expertFlags{overrides: overrides[spec]{set: set}}
	o := &f.overrides
	override(o, set.Int, "conditions", "the most conditions in a short rule (default 3)", func(s *spec, v int) { s.Conditions = v })
	override(o, set.StringArray, "increasing", "a `column` whose rise must never lower the value, or the probability of --positive; may be repeated",
		func(s *spec, v []string) { s.Increasing = v })
	override(o, set.StringArray, "decreasing", "a `column` whose rise must never raise them; may be repeated", func(s *spec, v []string) { s.Decreasing = v })
	override(o, set.String, "positive", "the `class` that --increasing, --decreasing, --recall and --cost are about (default: the second of two)",
		func(s *spec, v string) { s.Positive = v })
	override(o, set.Float64, "recall", "predict --positive from the threshold that finds this `share` of its rows", func(s *spec, v float64) { s.Recall = v })
	set.StringVar(&f.cost, "cost", "", "predict --positive from the threshold of least cost, given as `MISS:FALSE_ALARM`")
	cmd.MarkFlagsMutuallyExclusive("recall", "cost")
	return f
}

func (f *expertFlags) change(s *models.Spec) error {
	f.apply(s)
	if f.set.Changed("cost") {
		miss, falseAlarm, _ := strings.Cut(f.cost, ":")
		s.Cost.Miss, _ = strconv.ParseFloat(miss, 64) // a failure gives 0 or an infinity
		s.Cost.FalseAlarm, _ = strconv.ParseFloat(falseAlarm, 64)
	}
	switch {
	case f.set.Changed("cost") && (!positive(s.Cost.Miss) || !positive(s.Cost.FalseAlarm)):
		return usagef("--cost is two positive numbers, as in 10:1, not %q", f.cost)
	case f.set.Changed("recall") && !(s.Recall > 0 && s.Recall <= 1):
		return usagef("--recall must be above 0 and at most 1, not %v", s.Recall)
	case f.set.Changed("conditions") && s.Conditions < 1:
		return usagef("--conditions must be at least 1, not %d", s.Conditions)
	case f.set.Changed("positive") && !slices.ContainsFunc([]string{"increasing", "decreasing", "recall", "cost"}, f.set.Changed):
		return usagef("--positive goes with --increasing, --decreasing, --recall or --cost")
	}
	if simpler := s.Simpler; simpler != nil && f.set.Changed("rules") { // also if it is the dense model's default
		s.Simpler = func(s models.Spec, data models.Shape) (*models.Spec, bool) {
			other, alone := simpler(s, data)
			if other != nil {
				other.Rules = s.Rules
			}
			return other, alone
		}
	}
	return nil
}
