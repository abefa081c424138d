package explain

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// method tells how to evaluate the rules.
func (e *Explainer) method() string {
	a, n := &e.net.Antecedent, e.net
	text := wrap(fmt.Sprintf("The model's %s in full, in the units of the data. Scaling and any batch normalisation are folded in.", prose.Count(e.rules(), "rule")), "")
	for _, caveat := range e.caveats() {
		text += wrap(caveat, "")
	}
	var steps stepList
	step := steps.add
	step(e.valuesStep(n.Front != nil || e.termNorm != nil || n.Consequent.Support != nil))
	sets := setFormulas(a, e.view, false)
	step("Put the value x of each condition into its set, which gives a degree from 0 to 1."+glossary(sets...), sets...)

	words := "List a rule's degrees as m, with a 1 for each place that is left over of n. They give its strength, which is 0 if any degree is."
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
		return text + steps.text
	}
	step("Add up each column under THEN to get the rule's output for a class, and blend those into the class's score.", scores...)
	e.addClassStep(&steps)
	return text + steps.text
}

// A stepList is a numbered procedure.
type stepList struct {
	text  string
	count int
}

func (s *stepList) add(words string, formulas ...string) {
	if s.count++; s.count == 1 {
		s.text = "\nTo work out a prediction by hand:\n"
	}
	s.text += wrap(fmt.Sprintf("%d. %s", s.count, words), "   ") + formulaLines(formulas)
}

func formulaLines(formulas []string) (text string) {
	for _, formula := range formulas {
		text += "     " + formula + "\n"
	}
	return text
}

func (e *Explainer) addClassStep(steps *stepList) {
	steps.add("The class with the highest score is predicted.", "probability = e / sum(e), where e = exp("+precise(e.logitScale)+" * score)")
}

// valuesStep tells how to read a row's cells.
func (e *Explainer) valuesStep(braces bool) string {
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
	if braces {
		values += " Names in {braces} are learned features, worked out as shown below."
	}
	return values
}

// setFormulas returns one for each kind of set that is printed or, with bounds, two for an interval set.
func setFormulas(a *layers.Antecedent, s *space, bounds bool) []string {
	kinds, seen := map[string]bool{}, map[reflect.Type]bool{}
	for r := range a.Rules() {
		for _, c := range a.Conditions(r) {
			kind := reflect.TypeOf(c.Set.Membership)
			if seen[kind] {
				continue
			}
			seen[kind] = true
			set, _ := s.inOwnUnits(c)
			recipe := recipeOf(set.Membership)
			if interval, ok := set.Membership.(layers.IntervalSet); ok && bounds {
				kinds["lower "+recipe.name+" = "+recipeOf(interval.Lower()).text()] = true
				recipe.name = "upper " + recipe.name
			}
			kinds[recipe.name+" = "+recipe.text()] = true
		}
	}
	return slices.Sorted(maps.Keys(kinds))
}
