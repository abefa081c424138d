package graph

import (
	"fmt"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/kernel"
	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

// FindNaN returns nil if no output of the last run has a NaN, which it finds out quickly.
// Otherwise it follows the NaN back, on the leaves as they are now, and returns an error that
// names the op that made it of operands that had none, with the line that built that op.
func (r *Runner) FindNaN() (err error) {
	defer guard.Recover("graph: FindNaN", &err)
	for i, result := range r.results {
		if math.IsNaN(kernel.Sum(result)) && slices.ContainsFunc(result, math.IsNaN) {
			return r.trace(r.outputs[i].node)
		}
	}
	return nil
}

func (r *Runner) trace(n *node) error {
	nodes, b := below([]Expr{n.expr()}), newBuilder(r.graph.precision, r.relaxed)
	sound, place := make([]fusion.Tensor, len(nodes)), map[*node]int{}
	for i, x := range nodes {
		t := b.tensor(x)
		sound[i], place[x] = b.Reduce(loop.Min, b.Map(loop.Equal, t, t).Broadcast(x.shape), index.Below(len(x.shape))), i
	}
	checks := &Runner{program: b.compile(sound...), leaves: b.leaves}
	checks.bound = slices.Grow(checks.bound, len(b.leaves))[:len(b.leaves)]
	if err := checks.Run(); err != nil {
		return err
	}
	hasNaN := func(x *node) bool {
		var flag [1]float64
		checks.program.read(flag[:], place[x])
		return flag[0] == 0
	}
	for {
		operands := n.operands
		if n.kind == composite {
			operands = operands[:len(operands)-1]
		}
		at := slices.IndexFunc(operands, hasNaN)
		switch {
		case at >= 0:
			n = operands[at]
		case n.leaf != nil:
			return fmt.Errorf("graph: %s holds NaN", n.describe())
		default:
			return fmt.Errorf("graph: the first NaN comes from %s", n.describe())
		}
	}
}
