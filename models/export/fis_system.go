package export

import (
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/internal/errs"
)

// A system is what a .fis file says. The lines are those of a file that was read.
type system struct {
	name                 string
	and, or, aggregation setting
	summed               bool // the rules' outputs are not divided by their strengths: wtsum, not wtaver
	inputs, outputs      []variable
	rules                []rule
}

// A setting is the value of a key.
type setting struct {
	value string
	line  int
}

type variable struct {
	name      string
	lo, hi    float64
	functions []function
}

// A function is an input's fuzzy set, or an output's constant or linear formula.
type function struct {
	kind   string
	params []float64
	line   int
}

// A rule names a function of each input and each output, counting from 1, or has
// 0 for none. A minus sign means NOT, and the hundredths are a hedge.
type rule struct {
	when, then []float64
	weight     float64
	or         bool
	line       int
}

// atLine adds a line's number to an error, which may be nil.
func atLine(line int, err error) error {
	return errs.Wrap(err, "line %d", line)
}

func faultAt(line int, format string, args ...any) error {
	return atLine(line, fmt.Errorf(format, args...))
}

// conclusion returns the slopes, if there are any, and the constant of an output of a rule.
func (s *system) conclusion(r rule, output int) (slopes []float64, constant float64) {
	p := s.outputs[output].functions[int(r.then[output])-1].params
	return p[:len(p)-1], p[len(p)-1]
}

func (v variable) middle() float64 { return v.lo/2 + v.hi/2 }
