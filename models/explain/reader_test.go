package explain_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A reader follows the printed full rules as a person would, with nothing but
// that text and a row's cells.
type reader struct {
	steps, rules, workings []string
	means, codes, limits   map[string]list // by symbol

	cells   map[string]string // "" if missing
	learned map[string]float64
}

const name = `(?:"(?:[^"\\]|\\.)*"|[^\s"\[\]{}()]+)`

var (
	symbol    = `(?:\[` + name + `(?: = ` + name + `| is missing)\]|\{[^}]+\}|` + name + `)`
	category  = regexp.MustCompile(`^\[(` + name + `) = (` + name + `)\]$`)
	marker    = regexp.MustCompile(`^\[(` + name + `) is missing\]$`)
	listed    = regexp.MustCompile(`(?m)^  (` + symbol + `) +(.*)$`)
	condition = regexp.MustCompile(`^ +(?:IF +|AND +)?(` + symbol + `)(?: is [^:]*)?: ([a-z-]+)\((.*)\)$`)
	bracket   = regexp.MustCompile(`^\((` + symbol + `) ([-+]) (\S+)\)$`)
	working   = regexp.MustCompile(`(?m)^  \{`)
	word      = regexp.MustCompile(name)
)

func number(text string) float64 {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		panic(err)
	}
	return v
}

func unquote(word string) string {
	if text, err := strconv.Unquote(word); err == nil {
		return text
	}
	return word
}

// listing reads lines that each have a symbol and its numbers.
func listing(text string) map[string]list {
	all := map[string]list{}
	for _, parts := range listed.FindAllStringSubmatch(text, -1) {
		for field := range strings.FieldsSeq(parts[2]) {
			all[parts[1]] = append(all[parts[1]], number(field))
		}
	}
	return all
}

func newReader(text string) *reader {
	r := &reader{}
	for paragraph := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		title, body, _ := strings.Cut(paragraph, "\n")
		switch {
		case strings.HasPrefix(title, "Rule "):
			r.rules = append(r.rules, body)
		case title == "Workings":
			r.workings = working.Split(body, -1)[1:]
		case title == "Training means":
			r.means = listing(body)
		case title == "Codes for a missing cell":
			r.codes = listing(body)
		case title == "Limits":
			r.limits = listing(body)
		case strings.HasPrefix(title, "To work out"):
			for line := range strings.SplitSeq(body, "\n") {
				if formula, ok := strings.CutPrefix(line, "     "); ok {
					r.steps = append(r.steps, formula)
				}
			}
		}
	}
	return r
}

// formulas returns those that the steps give for a name.
func (r *reader) formulas(name string) (all []string) {
	for _, step := range r.steps {
		if formula, ok := strings.CutPrefix(step, name+" = "); ok {
			all = append(all, formula)
		}
	}
	return all
}

func (r *reader) missing(column string) bool {
	cell := r.cells[unquote(column)]
	return cell == "" || r.codes[column] != nil && number(cell) == r.codes[column][0]
}

func (r *reader) value(symbol string) float64 {
	if parts := bracket.FindStringSubmatch(symbol); parts != nil {
		return r.value(parts[1]) + number(parts[2]+parts[3])
	}
	if v, ok := r.learned[symbol]; ok {
		return v
	}
	if parts := marker.FindStringSubmatch(symbol); parts != nil {
		if r.missing(parts[1]) {
			return 1
		}
		return 0
	}
	parts := category.FindStringSubmatch(symbol)
	if parts == nil {
		parts = []string{"", symbol}
	}
	cell, ok := r.cells[unquote(parts[1])]
	switch {
	case !ok:
		panic("the text does not define " + symbol)
	case r.missing(parts[1]):
		return r.means[symbol][0]
	case r.limits[symbol] != nil:
		return min(max(number(cell), r.limits[symbol][0]), r.limits[symbol][1])
	case len(parts) == 2:
		return number(cell)
	case cell == unquote(parts[2]):
		return 1
	}
	return 0
}

// add sums the columns of lines such as "2 3 × a × b".
func (r *reader) add(lines string) list {
	sums := list{0}
	for line := range strings.SplitSeq(strings.TrimSpace(lines), "\n") {
		factors := strings.Split(line, " × ")
		var row list
		for field := range strings.FieldsSeq(factors[0]) {
			row = append(row, number(field))
		}
		for _, factor := range factors[1:] {
			row = pairwise(row, list{r.value(factor)}, times)
		}
		sums = pairwise(sums, row, plus)
	}
	return sums
}

func (r *reader) work() {
	var raw list
	for _, text := range r.workings {
		name, formula, _ := strings.Cut(text, "} = ")
		formula, lines, sums := strings.Cut(formula, ", where s is the sum of\n")
		switch {
		case sums:
			r.learned["{"+name+"}"] = calculate(formula, names{"s": r.add(lines)})[0]
		case name == "normalised":
			for p, v := range calculate(formula, names{"raw": raw}) {
				r.learned[fmt.Sprintf("{normalised %d}", p+1)] = v
			}
		default:
			raw = append(raw, r.add(formula)[0])
		}
	}
}

func settings(text string, into names) names {
	for setting := range strings.SplitSeq(text, ", ") {
		name, value, _ := strings.Cut(setting, " = ")
		into[name] = append(into[name], number(value))
	}
	return into
}

// predict returns the score of each output and, for classes, the probabilities.
func (r *reader) predict(cells map[string]string) (scores, probabilities list) {
	r.cells, r.learned = cells, map[string]float64{}
	r.work()
	all, strength := names{}, r.formulas("strength")[0]
	var outputs []list
	var header []string
	for _, rule := range r.rules {
		ifs, thens, _ := strings.Cut(rule, "  THEN")
		degrees := slices.Repeat(list{1}, int(number(strength[strings.LastIndex(strength, "="):][1:])))
		met := 0
		for line := range strings.SplitSeq(ifs, "\n") {
			if parts := condition.FindStringSubmatch(line); parts != nil {
				degrees[met] = calculate(r.formulas(parts[2])[0], settings(parts[3], names{"x": {r.value(parts[1])}}))[0]
				met++
			} else if with, ok := strings.CutPrefix(line, "  WITH  "); ok {
				settings(with, all)
			}
		}
		if slices.Contains(degrees, 0) {
			all["strength"] = append(all["strength"], 0)
		} else {
			all["strength"] = append(all["strength"], calculate(strength, names{"m": degrees})[0])
		}
		first, table, _ := strings.Cut(thens, "\n")
		header, outputs = word.FindAllString(first, -1), append(outputs, r.add(table))
	}
	if all["factor"] != nil {
		all["strength"] = pairwise(all["strength"], all["factor"], times)
	}
	if slices.Max(all["strength"]) == 0 {
		all["strength"] = slices.Repeat(list{math.Exp(-1)}, len(r.rules))
	}
	for _, formula := range r.formulas("weight") {
		all["weight"] = calculate(formula, all)
	}
	for k, name := range header {
		all["output"] = nil
		for _, output := range outputs {
			all["output"] = append(all["output"], output[k])
		}
		scores = append(scores, calculate(strings.Replace(r.formulas("score of " + name)[0], ", plus ", " + ", 1), all)[0])
		for _, formula := range r.formulas("prediction of " + name) {
			scores[k] = calculate(formula, names{"score": {scores[k]}})[0]
		}
	}
	for _, formula := range r.formulas("probability") {
		probabilities = calculate(formula, names{"score": scores})
	}
	return scores, probabilities
}
