package looptest_test

import (
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/internal/loop"
	"github.com/fuzzygrad/fuzzygrad/internal/loop/looptest"
)

func ExamplePrecision_Apply() {
	p := looptest.PrecisionOf[float64]()
	e := p.Apply(loop.Exp, looptest.Exactly(1e-9))
	fmt.Println(p.Narrow(e), e.Holds(1+1e-9), e.Holds(1+1.00001e-9))
	cancelled := p.Apply(loop.Log, p.Apply(loop.Sub, e, looptest.Exactly(1.0)))
	fmt.Println(p.Narrow(cancelled))
	// Output:
	// true true false
	// false
}
