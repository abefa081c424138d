package explain

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/fuzzygrad/fuzzygrad/models"
)

// precise writes all the digits that survive a change of units.
func precise(v float64) string { return strconv.FormatFloat(v+0, 'g', 15, 64) }

func minus(symbol string, origin float64) string {
	switch {
	case origin == 0:
		return symbol
	case origin < 0:
		return "(" + symbol + " + " + precise(-origin) + ")"
	}
	return "(" + symbol + " - " + precise(origin) + ")"
}

// quoted returns a name as one word, in quotes if it needs them.
func quoted(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./", r)
	}) {
		return strconv.Quote(name)
	}
	return name
}

// symbol returns what stands for an input in a formula.
func symbol(in models.Input) string {
	if in.Missing {
		return "[" + quoted(in.Feature) + " is missing]"
	}
	if in.Category != "" {
		return "[" + quoted(in.Feature) + " = " + quoted(in.Category) + "]"
	}
	return quoted(in.Feature)
}

func (s *space) symbol(input int) string {
	if s.learned {
		return "{" + s.inputs[input].Feature + "}"
	}
	return symbol(s.inputs[input])
}
