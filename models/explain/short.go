package explain

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// shortAntecedent returns the rules that were read, with only the conditions shown.
func (e *Explainer) shortAntecedent(readings []*reading) (*layers.Antecedent, error) {
	a := &e.net.Antecedent
	var base layers.RuleBase
	var kept [][]layers.Condition
	var rules []int
	width, cut := 1, false
	for _, r := range readings {
		var sets []layers.Condition
		for _, cl := range r.clauses {
			sets = append(sets, cl.sets...)
		}
		kept, rules = append(kept, sets), append(rules, r.Number-1)
		width, cut = max(width, len(sets)), cut || r.MoreConditions > 0
		if a.Base.Weight != nil {
			base.Weight = append(base.Weight, a.Base.Weight[r.Number-1])
		}
	}
	if !cut {
		return a.Keep(rules, nil)
	}
	table := make([][]layers.Set, width)
	for _, sets := range kept {
		reads := make([]int, width)
		for slot := range table {
			c := layers.Condition{Feature: layers.Any, Set: layers.NewSet(layers.Gaussian{}, 0, 1)}
			if slot < len(sets) {
				c = sets[slot]
			}
			reads[slot], table[slot] = c.Feature, append(table[slot], c.Set)
		}
		base.Reads = append(base.Reads, reads)
	}
	sets, err := layers.SetsOf(table, base)
	if err != nil {
		return nil, err
	}
	return layers.NewAntecedent(nil, a.TNorm, a.Normaliser, sets), nil
}

// shortConsequent returns the rules' tangents, along only the features of the trends shown.
func (e *Explainer) shortConsequent(readings []*reading) *layers.Consequent {
	reads, width, outputs := make([][]int, len(readings)), 1, len(e.outputs)
	shown := make([]map[[2]int]bool, len(readings)) // of conclusion and input
	for r, reading := range readings {
		shown[r] = map[[2]int]bool{}
		for k, c := range reading.Conclusions {
			for _, t := range c.Trends {
				for i := t.first; i < t.end; i++ {
					reads[r], shown[r][[2]int{k, i}] = append(reads[r], i), true
				}
			}
		}
		slices.Sort(reads[r])
		reads[r] = slices.Compact(reads[r])
		width = max(width, len(reads[r]))
	}
	c := &layers.Consequent{
		Order: 1, Reads: reads,
		Bias: graph.NewParam("bias", graph.Bias, len(readings), outputs), Slope: graph.NewParam("slope", graph.Slope, len(readings), outputs, width),
	}
	for r, reading := range readings {
		t := reading.tangent
		for k, bias := range t.values {
			for slot, input := range reads[r] {
				if shown[r][[2]int{min(k, len(reading.Conclusions)-1), input}] { // all classes share one conclusion
					c.Slope.Data[(r*outputs+k)*width+slot] = t.slopes.At(k, input)
					bias -= t.slopes.At(k, input) * t.at[input]
				}
			}
			c.Bias.Data[r*outputs+k] = bias
		}
		reads[r] = append(reads[r], slices.Repeat([]int{layers.Any}, width-len(reads[r]))...)
	}
	return c
}
