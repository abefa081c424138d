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
	// For each node, sound tells that it has no NaN, and then, if it is a Select, that it selects none of its first choice.
	var sound []fusion.Tensor
	place := map[*node]int{}
	for _, x := range nodes {
		checked := []fusion.Tensor{b.tensor(x)}
		if x.selects() {
			checked = append(checked, b.Map(loop.Select, b.tensor(x.operands[0]), b.tensor(x.operands[1]), b.Number(0)))
		}
		place[x] = len(sound)
		for _, t := range checked {
			sound = append(sound, b.Reduce(loop.Min, b.Map(loop.Equal, t, t).Broadcast(x.shape), index.Below(len(x.shape))))
		}
	}
	checks := &Runner{program: b.compile(sound...), leaves: b.leaves}
	checks.bound = slices.Grow(checks.bound, len(b.leaves))[:len(b.leaves)]
	if err := checks.Run(); err != nil {
		return err
	}
	failed := func(check int) bool {
		var flag [1]float64
		checks.program.read(flag[:], check)
		return flag[0] == 0
	}
	for {
		operands := n.operands
		switch {
		case n.kind == composite:
			operands = operands[:len(operands)-1]
		case n.selects() && failed(place[n]+1):
			operands = operands[1:2]
		case n.selects():
			operands = operands[2:]
		}
		at := slices.IndexFunc(operands, func(x *node) bool { return failed(place[x]) })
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

func (n *node) selects() bool { return n.kind == elementwise && n.name == "Select" }
