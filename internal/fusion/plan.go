package fusion

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

// A plan tells how a value is computed: stored by a kernel of its own, or inside those that use it.
type plan struct {
	live, stored bool
	optional     bool // it is stored only to save time
	rowMajor     bool // a user needs it so
	level        int  // the most reductions and calls on a path to it
	// If it is not stored: about the time for an element, and the size of the largest array that it reads.
	cost, widest int
	kernels      []*group // that would compute it
	group        *group   // that stores it
	layouts      []layout
}

// A group is values that one kernel stores: an element-wise one, or reductions of one domain.
type group struct {
	members []*value
	steps   int
	merged  *group
}

func (g *group) find() *group {
	for g.merged != nil {
		g = g.merged
	}
	return g
}

// Bounds on what is computed again, in additions for each element and in elements.
const (
	trivialCost = 2
	heavyCost   = 28      // from which an outer product is worth storing, if it is small
	smallOuter  = 1 << 21 // as it then comes back from a cache
	greatCost   = 1000
	mostSteps   = 400 // of a kernel
	mostKernels = 16  // that compute one value
)

// planValues decides which of the values that the outputs need are stored, and groups those into kernels.
func planValues(values []*value, outputs []Tensor) {
	for _, t := range outputs {
		need(t, true)
	}
	for _, v := range slices.Backward(values) {
		if !v.live {
			continue
		}
		for _, t := range v.sources {
			need(t, v.kind == call)
		}
		for _, arg := range v.args {
			arg.live = true
			arg.stored = arg.stored || len(arg.axes) < len(v.sizes)+len(v.reduced)
		}
	}
	for _, v := range values {
		if v.live {
			v.estimate()
		}
	}
	for _, v := range slices.Backward(values) {
		if v.live && (v.kind == elementwise || v.kind == reduction) {
			v.place()
		}
	}
	for _, v := range values {
		if v.live && v.kind == elementwise {
			v.reconsider()
		}
	}
}

// reconsider is called after all the operands of v, some of which were stored after v was judged costly.
func (v *value) reconsider() {
	v.cost = v.op.Cost()
	for _, arg := range v.args {
		if !arg.stored {
			v.cost = min(greatCost, v.cost+arg.cost)
		}
	}
	v.stored = v.stored && (!v.optional || v.cost > trivialCost)
}

func need(t Tensor, rowMajor bool) {
	v := t.value
	v.live, v.stored, v.rowMajor = true, true, v.rowMajor || rowMajor && slices.IsSorted(t.axes)
}

func (v *value) estimate() {
	v.stored = v.stored || v.kind != elementwise
	for _, t := range v.sources {
		v.level = max(v.level, t.value.level)
	}
	for _, arg := range v.args {
		if v.level = max(v.level, arg.level); arg.stored {
			v.widest = max(v.widest, arg.size())
		} else {
			v.cost, v.widest = max(v.cost, arg.cost), max(v.widest, arg.widest)
		}
	}
	if v.cost += v.op.Cost(); v.kind == reduction || v.kind == call {
		v.level++
	}
}

// outer reports whether v is much larger than the arrays that it is made of.
func (v *value) outer() bool { return v.size() >= 2*v.widest }

// place is called after all the users of v.
func (v *value) place() {
	if !v.stored {
		v.joinKernels()
		v.stored = v.worthStoring()
	}
	if v.stored {
		v.group = &group{members: []*value{v}}
		v.kernels = []*group{v.group}
	}
	for _, g := range v.kernels {
		g.steps++
		for _, arg := range v.args {
			if !arg.stored && !slices.Contains(arg.kernels, g) && len(arg.kernels) <= mostKernels {
				arg.kernels = append(arg.kernels, g)
			}
		}
	}
}

// joinKernels merges the reductions that would each compute v, where one loop can serve them.
func (v *value) joinKernels() {
	var kernels []*group
	for _, g := range v.kernels {
		if g = g.find(); slices.Contains(kernels, g) {
			continue
		}
		if at := slices.IndexFunc(kernels, g.canJoin); at >= 0 {
			into := kernels[at]
			into.members, into.steps, g.merged = append(into.members, g.members...), into.steps+g.steps, into
		} else {
			kernels = append(kernels, g)
		}
	}
	if len(v.kernels) > mostKernels { // the list was cut short
		v.cost = greatCost
		kernels = append(kernels, kernels[0])
	}
	v.kernels = kernels
}

// canJoin holds only for values of one level, of which none can depend on another.
func (g *group) canJoin(other *group) bool {
	a, b := g.members[0], other.members[0]
	return a.kind == reduction && b.kind == reduction && a.level == b.level && a.frozen == b.frozen &&
		slices.Equal(a.sizes, b.sizes) && slices.Equal(a.reduced, b.reduced) && len(g.members)+len(other.members) <= loop.MaxFolds
}

func (v *value) worthStoring() bool {
	large := v.outer() && v.size() > smallOuter
	switch {
	case slices.ContainsFunc(v.kernels, func(g *group) bool { return g.steps > mostSteps }):
		return true
	case v.frozen && !large && slices.ContainsFunc(v.kernels, func(g *group) bool { return !g.members[0].frozen }):
		return true
	case len(v.kernels) == 1:
		return false
	case large:
		return v.cost >= greatCost
	case v.outer():
		v.optional = true
		return v.cost >= heavyCost
	}
	return v.cost > trivialCost
}
