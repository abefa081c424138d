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
func linear(s *space, symbol func(input int) string) []term {
	terms := make([]term, len(s.inputs))
	for i, in := range s.inputs {
		terms[i] = term{symbol(i), 1 / in.Scale, in.Offset}
	}
	return terms
}

func (e *Explainer) terms() (t termList) {
	c, inputs := &e.net.Consequent, linear(e.view, e.viewSymbol)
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

// frontWorkings defines the learned features, if there are any.
func (e *Explainer) frontWorkings() (workings []string) {
	if e.net.Front == nil {
		return nil
	}
	front, ok := e.net.Front.(*models.FrontLayer)
	if !ok {
		return []string{"  The learned features are " + recipeOf(e.net.Front).text() + "\n"}
	}
	dense, ok := front.Front.(models.DenseFront)
	if !ok || len(dense.Widths) == 0 {
		return []string{"  The learned features are " + recipeOf(front.Front).text() + "\n"}
	}
	inputs := linear(e.columns, func(i int) string { return symbol(e.columns.inputs[i]) })
	for depth, width := range dense.Widths {
		weights, biases := front.Params[2*depth].Data, front.Params[2*depth+1].Data
		var layer termList
		for unit, bias := range biases {
			name, slopes := fmt.Sprintf("layer %d unit %d", depth+1, unit+1), make([]float64, len(inputs))
			if depth == len(dense.Widths)-1 {
				name = e.view.inputs[unit].Feature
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
