package fusion

import (
	"cmp"
	"math"
	"slices"
)

// A run is axes of a domain, from the outermost, that one loop goes through. With no axes it has one pass.
type run struct {
	axes    []int
	size    int
	reduced bool
}

type runs []run

func (r run) stride(l layout) int {
	if r.axes == nil {
		return 0
	}
	return l.strides[r.axes[len(r.axes)-1]]
}

// within returns the run as axes of a leaf, or nil if that does not vary along it.
func (r run) within(leaf operand) []int {
	if r.axes == nil || !slices.Contains(leaf.axes, r.axes[0]) {
		return nil
	}
	return placesIn(leaf.axes, r.axes)
}

// fit reports whether a layout is evenly spaced along each run.
func (all runs) fit(l layout, domain []int) bool {
	for _, r := range all {
		for i := 1; i < len(r.axes); i++ {
			if l.strides[r.axes[i-1]] != l.strides[r.axes[i]]*domain[r.axes[i]] {
				return false
			}
		}
	}
	return true
}

// storageOrder returns the kept axes in their own order, but with a kept vector run last, and the length of that.
func (all runs) storageOrder(vector int) (order []int, row int) {
	var outer runs
	for i, r := range all {
		if !r.reduced && r.axes != nil && i != vector {
			outer = append(outer, r)
		}
	}
	slices.SortFunc(outer, func(a, b run) int { return a.axes[0] - b.axes[0] })
	if !all[vector].reduced {
		outer, row = append(outer, all[vector]), len(all[vector].axes)
	}
	for _, r := range outer {
		order = append(order, r.axes...)
	}
	return order, row
}

// merged returns the axes of the domain, joined where every leaf is evenly spaced across them.
func (n *nest) merged(joinReduced bool) (all runs) {
	kept := len(n.members[0].sizes)
	for axis, size := range n.domain {
		all = append(all, run{[]int{axis}, size, axis >= kept})
	}
	joins := func(outer, inner run) bool {
		last, first := outer.axes[len(outer.axes)-1], inner.axes[0]
		if outer.reduced != inner.reduced || outer.reduced && (first != last+1 || !joinReduced) {
			return false
		}
		return !slices.ContainsFunc(n.leaves, func(leaf operand) bool {
			strides := leaf.layouts[0].over(leaf.axes, len(n.domain)).strides
			return strides[last] != strides[first]*n.domain[first] || slices.Contains(leaf.axes, last) != slices.Contains(leaf.axes, first)
		})
	}
	for i := 0; i < len(all); i++ {
		for j := range all {
			if i != j && joins(all[i], all[j]) {
				all[i] = run{slices.Concat(all[i].axes, all[j].axes), all[i].size * all[j].size, all[i].reduced}
				all, i = slices.Delete(all, j, j+1), -1
				break
			}
		}
	}
	return all
}

// longSum is the number of terms from which a sum runs in lanes, along its longest axis, if
// the builder is not relaxed. A shorter one then runs in order, whatever the other axes are.
const longSum = 512

// chooseLoops returns the loops of a nest, from the outermost, and the one that vectors lie along.
func (s *schedule) chooseLoops(n *nest) (all runs, vector int) {
	inLanes := !s.relaxed && product(n.members[0].reduced) >= longSum
	all = append(n.merged(!inLanes), run{size: 1})
	least := math.Inf(1)
	for i, r := range all {
		cost := -float64(r.size)
		if !inLanes {
			cost = s.cost(n, all, i)
		}
		if cost < least && (s.relaxed || r.reduced == inLanes) {
			vector, least = i, cost
		}
	}
	chosen := all[vector]
	if chosen.axes != nil {
		all = all[:len(all)-1]
	}

	// A reduction goes through its largest operands in the outermost loop, and so just once. One
	// that spans the whole domain is read along its rows.
	streams := slices.ContainsFunc(n.leaves, func(leaf operand) bool { return len(leaf.axes) == len(n.domain) })
	rank := func(r run) (rank int) {
		isVector := slices.Equal(r.axes, chosen.axes)
		switch {
		case r.reduced && isVector:
			return 3
		case r.reduced:
			return 2
		case isVector && (n.members[0].kind != reduction || streams):
			return 1
		}
		for _, leaf := range n.leaves {
			if r.within(leaf) != nil && n.members[0].kind == reduction {
				rank -= leaf.size()
			}
		}
		return rank
	}
	slices.SortStableFunc(all, func(a, b run) int { return cmp.Compare(rank(a), rank(b)) })
	return all, slices.IndexFunc(all, func(r run) bool { return slices.Equal(r.axes, chosen.axes) })
}

// cost estimates the time of a nest with vectors along a run, in vector additions.
func (s *schedule) cost(n *nest, all runs, vector int) float64 {
	const (
		transposing = 1.5 // an element
		joiningLane = 10  // a total
	)
	r, root := all[vector], n.members[0]
	vectors := float64(product(n.domain) / r.size * ((r.size + s.lanes - 1) / s.lanes))
	cost := vectors * (float64(n.Cost()) + float64(len(n.leaves))/4)
	for _, leaf := range n.leaves {
		if run := r.within(leaf); run != nil && (root.frozen || !leaf.frozen) {
			if _, ok := leaf.withInnermost(run); !ok {
				cost += transposing * float64(leaf.size())
			}
		}
	}
	order, _ := all.storageOrder(vector)
	for _, v := range n.members {
		switch {
		case r.reduced:
			cost += joiningLane * float64(v.size())
		case !v.rowMajor && r.size < slices.Max(append(all.keptSizes(), 1)): // its users are likely to want the longest
			cost += transposing / 2 * float64(v.size())
		}
		if v.rowMajor && !slices.IsSorted(order) {
			cost += transposing * float64(v.size())
		}
	}
	return cost
}

func (all runs) keptSizes() (sizes []int) {
	for _, r := range all {
		if !r.reduced {
			sizes = append(sizes, r.size)
		}
	}
	return sizes
}
