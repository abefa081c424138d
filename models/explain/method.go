package explain

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// method tells how to evaluate the rules.
func (e *Explainer) method() string {
	a, n := &e.net.Antecedent, e.net
	text := wrap(fmt.Sprintf("The model's %s in full, in the units of the data. Scaling and any batch normalisation are folded in.", prose.Count(e.rules(), "rule")), "")
	for _, caveat := range e.caveats() {
		text += wrap(caveat, "")
	}
	text += "\nTo work out a prediction by hand:\n"
	steps := 0
	step := func(words string, formulas ...string) {
		steps++
		text += wrap(fmt.Sprintf("%d. %s", steps, words), "   ")
		for _, formula := range formulas {
			text += "     " + formula + "\n"
		}
	}

	values := "Take the row's values. For a missing cell, use the training mean from the list at the end."
	if slices.ContainsFunc(e.columns.features, func(f feature) bool { return f.categories != nil }) {
		values += " [column = category] is 1 if the row has that category and 0 if it has another; a category not seen in training counts as missing."
	}
	if slices.ContainsFunc(e.columns.features, func(f feature) bool { return f.marked }) {
		values += " [column is missing] is 1 for a missing cell and 0 for any other."
	}
	if slices.ContainsFunc(e.codings, func(c prep.Coding) bool { return c.MissingCode != 0 }) {
		values += " A cell that holds its column's code, as listed at the end, is missing."
	}
	if slices.ContainsFunc(e.codings, func(c prep.Coding) bool { return c.Low < c.High }) {
		values += " For a number beyond its column's limits, as listed at the end, use the nearer limit."
	}
	if slices.ContainsFunc(slices.Concat(e.schema.Features, e.schema.Targets), func(f datasets.Field) bool { return f.Unit != "" }) {
		values += " Dates and durations are numbers, in the units listed at the end."
	}
	if n.Front != nil || e.termNorm != nil || n.Consequent.Support != nil {
		values += " Names in {braces} are worked out first, as shown after the rules."
	}
	step(values)

	sets, words := e.setFormulas(), "Put the value x of each condition into its set, which gives a degree from 0 to 1."
	if slices.ContainsFunc(sets, func(f string) bool { return strings.Contains(f, "rise(") || strings.Contains(f, "fall(") }) {
		words += " " + ramps
	}
	step(words, sets...)

	words = "List a rule's degrees as m, with a 1 for each place that is left over of n. They give its strength, which is 0 if any degree is."
	if a.Base.Weight != nil {
		words += " Multiply that by the rule's factor."
	}
	step(words+" Work in logarithms if the numbers get too small.", fmt.Sprintf("strength = %s, where n = %d", recipeOf(a.TNorm).withSettings(), e.reach))

	weights := []string{"weight = " + recipeOf(a.Normaliser).withSettings()}
	if e.weightNorm != nil {
		weights = append(weights, "weight = gain * (weight - mean(weight)) / sqrt(mean((weight - mean(weight))^2) + 1e-5) + shift")
	}
	if e.weightReLU {
		weights = append(weights, "weight = max(0, weight)")
	}
	step("The strengths of all the rules give their weights. If none has any strength, they count alike.", weights...)

	var scores, floors []string
	for k, o := range e.outputs {
		score := "score of " + quoted(o.name) + " = sum(weight * output)"
		if start := e.start(k); start != 0 {
			score += ", plus " + precise(start)
		}
		scores = append(scores, score)
		if o.nonNegative {
			floors = append(floors, "prediction of "+quoted(o.name)+" = max(0, score)")
		}
	}
	if e.classes == nil {
		step("Add up each column under THEN to get the rule's output, and blend those into the predicted value.", scores...)
		if floors != nil {
			step("A target that was never negative in training is not predicted to be.", floors...)
		}
		return text
	}
	step("Add up each column under THEN to get the rule's output for a class, and blend those into the class's score.", scores...)
	step("The class with the highest score is predicted.", "probability = e / sum(e), where e = exp("+precise(e.logitScale)+" * score)")
	return text
}

// setFormulas returns one for each kind of set that is printed.
func (e *Explainer) setFormulas() []string {
	kinds, seen := map[string]bool{}, map[reflect.Type]bool{}
	for r := range e.rules() {
		for _, c := range e.net.Antecedent.Conditions(r) {
			if kind := reflect.TypeOf(c.Set.Membership); !seen[kind] {
				set, _ := e.inOwnUnits(c)
				recipe := recipeOf(set.Membership)
				seen[kind], kinds[recipe.name+" = "+recipe.text()] = true, true
			}
		}
	}
	return slices.Sorted(maps.Keys(kinds))
}
