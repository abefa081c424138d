package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/internal/poly"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// A term is a number that a slope multiplies: factor × (symbol - origin).
type term struct {
	symbol         string
	factor, origin float64
}

// A termList holds the terms of a consequent, and the workings that define any
// symbols of their own.
type termList struct {
	terms    []term
	workings []string
}

// readBy returns the places of the terms that a rule has slopes for.
func (t termList) readBy(c *layers.Consequent, rule int) (places []int) {
	if c.Reads != nil && c.Order > 0 {
		places = slices.DeleteFunc(slices.Clone(c.Reads[rule]), func(p int) bool { return p == layers.Any })
		slices.Sort(places)
		return slices.Compact(places)
	}
	for p := range t.terms {
		places = append(places, p)
	}
	return places
}

// linear returns the inputs of a space as terms.
func linear(s *space) []term {
	terms := make([]term, len(s.inputs))
	for i, in := range s.inputs {
		terms[i] = term{s.symbol(i), 1 / in.Scale, in.Offset}
	}
	return terms
}

// termsOf returns those that a consequent makes of some inputs.
func termsOf(c *layers.Consequent, inputs []term) (t termList) {
	switch {
	case c.Order == 0:
	case c.Support != nil:
		for support := range slices.Chunk(c.Support.Data, len(inputs)) {
			t.define(fmt.Sprint("term ", len(t.terms)+1), fmt.Sprint("s^", c.Order), 1, support, inputs)
		}
	case c.Order == 1:
		t.terms = inputs
	default: // multiplying the brackets out would cancel digits
		for _, monomial := range poly.Monomials(len(inputs), c.Order) {
			symbols, factor := make([]string, len(monomial)), 1.0
			for k, i := range monomial {
				symbols[k], factor = minus(inputs[i].symbol, inputs[i].origin), factor*inputs[i].factor
			}
			t.terms = append(t.terms, term{strings.Join(symbols, " × "), factor, 0})
		}
	}
	return t
}

func (e *Explainer) terms() termList {
	t := termsOf(&e.net.Consequent, linear(e.view))
	if e.termNorm == nil {
		return t
	}
	// The layer's own scale and offset are in the slopes already.
	normalised := termList{workings: t.workings}
	for p, raw := range t.terms {
		normalised.workings = append(normalised.workings, fmt.Sprintf("  {raw %d} = %s × %s\n", p+1, precise(raw.factor), minus(raw.symbol, raw.origin)))
		normalised.terms = append(normalised.terms, term{fmt.Sprintf("{normalised %d}", p+1), 1, 0})
	}
	normalised.workings = append(normalised.workings, "  {normalised} = (raw - mean(raw)) / sqrt(mean((raw - mean(raw))^2) + 1e-5)\n")
	return normalised
}

// define adds a term that is a formula of the sum s = constant + Σ slopes × terms.
func (t *termList) define(name, formula string, constant float64, slopes []float64, terms []term) {
	rows := [][]string{nil}
	for i, term := range terms {
		constant -= slopes[i] * term.factor * term.origin
		rows = append(rows, []string{precise(slopes[i] * term.factor), "× " + term.symbol})
	}
	rows[0] = []string{precise(constant)}
	t.terms = append(t.terms, term{"{" + name + "}", 1, 0})
	t.workings = append(t.workings, fmt.Sprintf("  {%s} = %s, where s is the sum of\n%s", name, formula, prose.Columns("        ", "rl", rows)))
}

// frontWorkings defines the learned features that a module, unless it is nil, makes of others.
func frontWorkings(m layers.Module, from, to *space) (workings []string) {
	if m == nil {
		return nil
	}
	front, ok := m.(*models.FrontLayer)
	if !ok {
		return []string{moduleWorkings(linear(from), to, m)}
	}
	dense, ok := front.Front.(models.DenseFront)
	if !ok || len(dense.Widths) == 0 {
		return []string{"  The learned features are " + recipeOf(front.Front).text() + "\n"}
	}
	inputs := linear(from)
	for depth, width := range dense.Widths {
		weights, biases := front.Params[2*depth].Data, front.Params[2*depth+1].Data
		var layer termList
		for unit, bias := range biases {
			name, slopes := fmt.Sprintf("layer %d unit %d", depth+1, unit+1), make([]float64, len(inputs))
			if depth == len(dense.Widths)-1 {
				name = to.inputs[unit].Feature
			}
			for i := range slopes {
				slopes[i] = weights[i*width+unit]
			}
			layer.define(name, "tanh(s)", bias, slopes, inputs)
		}
		inputs, workings = layer.terms, append(workings, layer.workings...)
	}
	return workings
}

// moduleWorkings defines the learned features that some modules, one after another, make of some terms.
func moduleWorkings(from []term, to *space, modules ...layers.Module) string {
	var names, values, formulas []string
	for i := range to.inputs {
		names = append(names, to.symbol(i))
	}
	for _, t := range from {
		if values = append(values, minus(t.symbol, t.origin)); t.factor != 1 {
			values[len(values)-1] += " × " + precise(t.factor)
		}
	}
	for _, m := range flattened(modules...) {
		formulas = append(formulas, "v = "+recipeOf(m).withSettings())
	}
	return wrap("  "+strings.Join(names, ", ")+" are the list v at the end of these steps."+glossary(formulas...), "  ") +
		formulaLines(append([]string{"v = [" + strings.Join(values, ", ") + "]"}, formulas...))
}

// flattened returns some modules with each sequence replaced by its members.
func flattened(modules ...layers.Module) (all []layers.Module) {
	for _, m := range modules {
		if sequence, ok := m.(layers.Sequential); ok {
			all = append(all, flattened(sequence...)...)
		} else {
			all = append(all, m)
		}
	}
	return all
}
