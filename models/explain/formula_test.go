package explain_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file is a pocket calculator for the formulas that the full rules print.
// It uses nothing of the library.

// A list holds several numbers, or one that goes with any number of others.
type list []float64

// names gives the variables of a formula their values.
type names map[string]list

var token = regexp.MustCompile(`\d+\.?\d*(e[-+]?\d+)?|[a-z]\w*|\S`)

// calculate evaluates "formula, where a = formula, where b = formula".
func calculate(text string, given names) list {
	parts := strings.Split(text, ", where ")
	known := names{}
	for name, value := range given {
		known[name] = value
	}
	for _, part := range slices.Backward(parts[1:]) {
		name, formula, _ := strings.Cut(part, " = ")
		known[name] = calculate(formula, known)
	}
	c := calculator{append(token.FindAllString(parts[0], -1), ""), known}
	result := c.sum()
	c.expect("")
	return result
}

type calculator struct {
	tokens []string
	known  names
}

func (c *calculator) take(token string) bool {
	ok := c.tokens[0] == token
	if ok {
		c.tokens = c.tokens[1:]
	}
	return ok
}

func (c *calculator) expect(token string) {
	if !c.take(token) {
		panic(fmt.Sprintf("wanted %q before %q", token, c.tokens))
	}
}

func pairwise(a, b list, f func(a, b float64) float64) list {
	result := make(list, max(len(a), len(b)))
	for i := range result {
		result[i] = f(a[i%len(a)], b[i%len(b)])
	}
	return result
}

func plus(a, b float64) float64  { return a + b }
func times(a, b float64) float64 { return a * b }

func (c *calculator) sum() list {
	for v := c.product(); ; {
		switch {
		case c.take("+"):
			v = pairwise(v, c.product(), plus)
		case c.take("-"):
			v = pairwise(v, c.product(), func(a, b float64) float64 { return a - b })
		default:
			return v
		}
	}
}

func (c *calculator) product() list {
	for v := c.power(); ; {
		switch {
		case c.take("*"):
			v = pairwise(v, c.power(), times)
		case c.take("/"):
			v = pairwise(v, c.power(), func(a, b float64) float64 { return a / b })
		default:
			return v
		}
	}
}

func (c *calculator) power() list {
	if c.take("-") {
		return pairwise(list{-1}, c.power(), times)
	}
	v := c.atom()
	if c.take("^") {
		return pairwise(v, c.power(), math.Pow)
	}
	return v
}

func (c *calculator) atom() list {
	if c.take("(") {
		defer c.expect(")")
		return c.sum()
	}
	if c.take("[") {
		all := c.sum()
		for c.take(",") {
			all = append(all, c.sum()...)
		}
		c.expect("]")
		return all
	}
	word := c.tokens[0]
	c.take(word)
	if v, err := strconv.ParseFloat(word, 64); err == nil {
		return list{v}
	}
	if !c.take("(") {
		if c.known[word] == nil {
			panic("the text does not define " + word)
		}
		return c.known[word]
	}
	args := []list{c.sum()}
	for c.take(",") {
		args = append(args, c.sum())
	}
	c.expect(")")
	return call(word, args)
}

func call(name string, args []list) list {
	each := map[string]func(float64) float64{"exp": math.Exp, "ln": math.Log, "sqrt": math.Sqrt, "abs": math.Abs, "ceil": math.Ceil, "tanh": math.Tanh}[name]
	join := map[string]func(a, b float64) float64{"sum": plus, "mean": plus, "product": times, "min": math.Min, "max": math.Max}[name]
	switch {
	case each != nil:
		return pairwise(args[0], args[0], func(a, _ float64) float64 { return each(a) })
	case name == "rise":
		return list{ramp(args[0][0], args[1][0], args[2][0])}
	case name == "fall":
		return list{ramp(-args[0][0], -args[2][0], -args[1][0])}
	case name == "least":
		return list{slices.Min(cornerMeans(args[0], args[1], args[2]))}
	case name == "greatest":
		return list{slices.Max(cornerMeans(args[0], args[1], args[2]))}
	case name == "matmul":
		product := make(list, len(args[1])/len(args[0]))
		for i, w := range args[1] {
			product[i%len(product)] += args[0][i/len(product)] * w
		}
		return product
	case len(args) == 2:
		return pairwise(args[0], args[1], join)
	}
	total := args[0][0]
	for _, v := range args[0][1:] {
		total = join(total, v)
	}
	if name == "mean" {
		total /= float64(len(args[0]))
	}
	return list{total}
}

func ramp(x, a, b float64) float64 {
	switch {
	case x >= b:
		return 1
	case x < a:
		return 0
	}
	return (x - a) / (b - a)
}

// cornerMeans returns the mean of y for every way to take each weight from a or from b.
func cornerMeans(y, a, b list) (means list) {
	for corner := range 1 << len(y) {
		var sum, total float64
		for i := range y {
			w := []list{a, b}[corner>>i&1][i]
			sum, total = sum+w*y[i], total+w
		}
		if total > 0 {
			means = append(means, sum/total)
		}
	}
	return means
}
