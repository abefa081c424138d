package models

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
	"github.com/fuzzygrad/fuzzygrad/internal/suggest"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// A WrittenRule is one that a person gives, in the names and units of the data.
// A feature that it does not name may have any value. Rules that give a feature
// equal sets share one, also in training.
type WrittenRule struct {
	// If holds the conditions on numeric features, and Is those on categorical ones.
	If map[string]layers.Set
	Is map[string]string
	// The conclusion is a Class, or Values with a number for each regression
	// target. A rule with neither starts undecided.
	Class  string
	Values []float64
}

// writtenNetwork returns written rules as a network of order 0.
func writtenNetwork(e *prep.Encoder, rules []WrittenRule) (*layers.TSK, error) {
	sets, base := make([][]layers.Set, len(e.Inputs)), layers.RuleBase{}
	bias := graph.NewParam("bias", graph.Bias, len(rules), len(e.Outputs))
	for r, rule := range rules {
		conditions, err := rule.conditions(e)
		if err == nil {
			err = rule.conclusion(bias.Data[r*len(e.Outputs):], e)
		}
		if err != nil {
			return nil, errs.Wrap(err, "models: rule %d", r+1)
		}
		index := slices.Repeat([]int{layers.Any}, len(e.Inputs))
		for input, set := range conditions {
			if index[input] = slices.IndexFunc(sets[input], func(s layers.Set) bool { return reflect.DeepEqual(s, set) }); index[input] < 0 {
				index[input], sets[input] = len(sets[input]), append(sets[input], set)
			}
		}
		base.Index = append(base.Index, index)
	}
	written, err := layers.SetsOf(sets, base)
	if err != nil {
		return nil, err
	}
	return &layers.TSK{Antecedent: *layers.NewAntecedent(nil, nil, nil, written), Consequent: layers.Consequent{Bias: bias}}, nil
}

// named returns, in rising order, the columns of a rule base's index that some rule has a set in.
func named(sets [][]int) []int {
	return slices.DeleteFunc(index.Below(len(sets[0])), func(column int) bool {
		return !slices.ContainsFunc(sets, func(rule []int) bool { return rule[column] != layers.Any })
	})
}

// conditions returns a rule's sets by input, in the inputs' units.
func (rule WrittenRule) conditions(e *prep.Encoder) (map[int]layers.Set, error) {
	sets := map[int]layers.Set{}
	for _, name := range slices.Sorted(maps.Keys(rule.If)) {
		input, _, err := findInput(e, name, "")
		if err != nil {
			return nil, err
		}
		if sets[input], err = rule.If[name].Standardise(e.Inputs[input].Offset, e.Inputs[input].Scale); err != nil {
			return nil, errs.Wrap(err, "%q", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rule.Is)) {
		if rule.Is[name] == "" {
			return nil, fmt.Errorf("the category of %q is empty", name)
		}
		input, v, err := findInput(e, name, rule.Is[name])
		if err != nil {
			return nil, err
		}
		// It is flat at 0 and at 1, so training leaves it crisp.
		sets[input] = layers.NewSet(layers.Trapezoid{}, v-0.9, v-0.1, v+0.1, v+0.9)
	}
	return sets, nil
}

// findInput returns the input for a numeric feature or, with the value that it then
// has, for a category of a feature.
func findInput(e *prep.Encoder, name, category string) (input int, value float64, err error) {
	names := prep.NamesOf(e.Schema.Features)
	column := slices.Index(names, name)
	if column < 0 {
		return 0, 0, fmt.Errorf("there is no feature %q that varies%s", name, suggest.Hint(name, names))
	}
	levels := e.Schema.Features[column].Levels
	level := slices.Index(levels, category)
	switch {
	case (levels == nil) != (category == ""):
		return 0, 0, fmt.Errorf("%q is under the wrong heading: If is for numeric features, and Is for categorical ones", name)
	case levels != nil && level < 0:
		return 0, 0, fmt.Errorf("%q has no category %q%s", name, category, suggest.Hint(category, levels))
	case level == 0 && len(levels) == 2: // only the second has an input
		level = 1
	default:
		value = 1
	}
	input = slices.IndexFunc(e.Inputs, func(c prep.Coding) bool { return c.Column == column && c.Level == level && !c.Missing })
	if input < 0 {
		return 0, 0, fmt.Errorf("%q has only one value besides its missing cells", name)
	}
	return input, value, nil
}

// conclusion writes a rule's biases to dst.
func (rule WrittenRule) conclusion(dst []float64, e *prep.Encoder) error {
	switch classes := e.Classes(); {
	case classes != nil && rule.Values != nil:
		return errors.New("the target has classes, so the conclusion is a Class")
	case classes == nil && (rule.Class != "" || rule.Values != nil && len(rule.Values) != len(e.Outputs)) || slices.ContainsFunc(rule.Values, notFinite):
		return fmt.Errorf("the conclusion is a finite value for each of %s", prose.Abridge(prep.NamesOf(e.Schema.Targets)))
	case rule.Class != "":
		class := slices.Index(classes, rule.Class)
		if class < 0 {
			return fmt.Errorf("there is no class %q%s", rule.Class, suggest.Hint(rule.Class, classes))
		}
		dst[class] = 1
	}
	for j, v := range rule.Values {
		dst[j] = (v - e.Outputs[j].Offset) / e.Outputs[j].Scale
	}
	return nil
}
