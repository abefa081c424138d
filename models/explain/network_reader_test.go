package explain_test

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// This file works the full rules of a network of layers by hand. It uses nothing of the library.

var (
	braced     = regexp.MustCompile(`\{[^}]+\}`)
	heading    = regexp.MustCompile(symbol)
	operand    = regexp.MustCompile(`^(\(.*\)|` + symbol + `)(?: × (\S+))?$`)
	operands   = regexp.MustCompile(`(?:\(` + symbol + ` [-+] \S+\)|` + symbol + `)(?: × [^\s,]+)?(?:, |$)`)
	sequence   = regexp.MustCompile(`(?s)  (\{.*?) are the list v at.*?\n((?:     v = [^\n]*(?:\n|$))+)`)
	gatedPower = regexp.MustCompile(`, to the power (\S+)$`)
)

// A layerText is the paragraphs on one layer.
type layerText struct {
	formulas *reader
	workings string
	rules    []string
}

type networkReader struct {
	*reader
	text     string
	layers   []*layerText
	workings string
}

func newNetworkReader(text string) *networkReader {
	r := &networkReader{reader: newReader(text), text: strings.Join(strings.Fields(text), " ")}
	for paragraph := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		switch title, body, _ := strings.Cut(paragraph, "\n"); {
		case strings.HasPrefix(title, "The formulas of layer"):
			r.layers = append(r.layers, &layerText{formulas: newReader("To work out\n" + body), workings: body})
		case strings.HasPrefix(title, "Rule "), strings.HasPrefix(title, "Layer "):
			last := r.layers[len(r.layers)-1]
			last.rules = append(last.rules, body)
		case title == "Workings":
			r.workings = body
		}
	}
	return r
}

// workOut works out those lists whose inputs are known by now.
func (r *networkReader) workOut(workings string) {
	for _, parts := range sequence.FindAllStringSubmatch(workings, -1) {
		steps := strings.Split(strings.TrimPrefix(strings.TrimSpace(parts[2]), "v = "), "\n     v = ")
		if slices.ContainsFunc(braced.FindAllString(steps[0], -1), func(name string) bool { _, known := r.learned[name]; return !known }) {
			continue
		}
		var v list
		for _, item := range operands.FindAllString(steps[0][1:len(steps[0])-1], -1) {
			factors := operand.FindStringSubmatch(strings.TrimSuffix(item, ", "))
			if v = append(v, r.value(factors[1])); factors[2] != "" {
				v[len(v)-1] *= number(factors[2])
			}
		}
		for _, formula := range steps[1:] {
			v = calculate(formula, names{"v": v})
		}
		for i, name := range braced.FindAllString(strings.Join(strings.Fields(parts[1]), " "), -1) {
			r.learned[name] = v[i]
		}
	}
}

// strengths returns those of a layer's rules, by the sets' formulas of some prefix.
func (r *networkReader) strengths(l *layerText, prefix string) (all list) {
	formula := l.formulas.formulas("strength")[0]
	for _, rule := range l.rules {
		var degrees list
		for line := range strings.SplitSeq(rule, "\n") {
			power := 1.0
			if parts := gatedPower.FindStringSubmatch(line); parts != nil {
				line, power = strings.TrimSuffix(line, parts[0]), number(parts[1])
			}
			if parts := condition.FindStringSubmatch(line); parts != nil {
				degree := calculate(l.formulas.formulas(prefix + parts[2])[0], settings(parts[3], names{"x": {r.value(parts[1])}}))
				degrees = append(degrees, math.Pow(degree[0], power))
			}
		}
		all = append(all, calculate(formula, names{"m": degrees})[0])
	}
	return all
}

// apply returns the headings of a layer's conclusions, and its result for each.
func (r *networkReader) apply(l *layerText) (headings []string, results list) {
	r.workOut(l.workings)
	all := names{}
	if strings.Contains(l.workings, "     lower ") {
		all["lower"], all["upper"] = r.strengths(l, "lower "), r.strengths(l, "upper ")
	} else {
		all["strength"] = r.strengths(l, "")
	}
	for _, formula := range l.formulas.formulas("weight") {
		all["weight"] = calculate(formula, all)
	}
	var outputs, margins []list
	for _, rule := range l.rules {
		_, thens, _ := strings.Cut(rule, "  THEN")
		first, table, _ := strings.Cut(thens, "\n")
		margin := list{0}
		if rest, ok := strings.CutSuffix(table, "± margin"); ok {
			table, margin = rest[:strings.LastIndex(rest, "\n")], r.add(rest[strings.LastIndex(rest, "\n"):])
		}
		headings, outputs, margins = heading.FindAllString(first, -1), append(outputs, r.add(table)), append(margins, margin)
	}
	formulas := l.formulas.formulas("result")
	for k := range headings {
		all["output"], all["left"], all["right"] = nil, nil, nil
		for i, output := range outputs {
			y, margin := output[k], margins[i][k%len(margins[i])]
			all["output"], all["left"], all["right"] = append(all["output"], y), append(all["left"], y-margin), append(all["right"], y+margin)
		}
		result := calculate(formulas[0], all)
		results = append(results, result[k%len(result)])
	}
	for _, formula := range formulas[1:] {
		results = calculate(formula, names{"result": results})
	}
	return headings, results
}

// predict returns each of the model's outputs, given how many targets it has.
func (r *networkReader) predict(cells map[string]string, targets int) (scores list) {
	r.cells, r.learned = cells, map[string]float64{}
	var headings []string
	for _, l := range r.layers {
		r.workOut(r.workings)
		headings, scores = r.apply(l)
		for k, name := range headings {
			if braced.MatchString(name) {
				r.learned[name] = scores[k]
			}
		}
	}
	if r.workOut(r.workings); len(r.steps) > 0 && strings.HasPrefix(r.steps[0], "score of ") {
		headings, scores = nil, nil
		for _, step := range r.steps {
			if name, formula, _ := strings.Cut(step, " = "); strings.HasPrefix(name, "score of ") {
				y := names{"y": {r.value(braced.FindString(formula))}}
				headings, scores = append(headings, name), append(scores, calculate(braced.ReplaceAllString(formula, "y"), y)[0])
			}
		}
	}
	for k, name := range headings {
		if strings.Contains(name, "ln(") {
			scores[k] = math.Exp(scores[k])
		}
	}
	for i := 0; strings.Contains(r.text, "Sort the scores of each target") && i < len(scores); i++ {
		for j := i + targets; j < len(scores); j += targets {
			scores[i], scores[j] = min(scores[i], scores[j]), max(scores[i], scores[j])
		}
	}
	_, floors, _ := strings.Cut(r.text, "Raise these to 0: ")
	floors, _, _ = strings.Cut(floors, "The formulas")
	for k, name := range headings {
		if strings.Contains(floors, strings.TrimPrefix(name, "score of ")) {
			scores[k] = max(0, scores[k])
		}
	}
	return scores
}
