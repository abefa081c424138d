package loop

import "github.com/fuzzygrad/fuzzygrad/internal/simd"

// MaxFolds is the most outputs of a kernel that reduces. Each keeps its total in a register.
const MaxFolds = 6

func (g *generator) startFolds(extent []int) {
	s := newStraightLine(len(g.copies(extent)) * len(g.Outputs))
	for total := range s.fixed {
		s.emit(instruction{kind: move, dst: temp(total)}, g.constant(s, g.bitsOf(identity(g.Outputs[total%len(g.Outputs)].Fold))))
	}
	g.assemble(s)
}

// fold takes a term, or the product of two, into a total.
func (g *generator) fold(s *straightLine, op Op, total temp, terms []temp, lanes int) {
	if lanes == g.lanes || g.Vector < g.kept() {
		combine(s, op, total, total, terms...)
		return
	}
	next := combine(s, op, s.newTemp(source{}), total, terms...)
	lane := s.load(g.inPool(len(g.Numbers)), g.lanes)
	s.emit(instruction{op: simd.SelectLess, dst: total}, lane, g.constant(s, g.bitsOf(float64(lanes))), next, total)
}

func combine(s *straightLine, op Op, dst, total temp, terms ...temp) temp {
	switch {
	case len(terms) == 2:
		return s.emit(instruction{op: simd.MulAdd, dst: dst}, terms[0], terms[1], total)
	case op == Add || op == Mul:
		return s.emit(instruction{op: plain[op], dst: dst}, total, terms[0])
	case op == Compound:
		return s.emit(instruction{op: simd.MulAdd, dst: dst}, total, terms[0], s.do(simd.Add, total, terms[0]))
	}
	// The bits of a NaN, joined with any others, are still a NaN's.
	return s.emit(instruction{op: simd.Or, dst: dst}, s.do(plain[op], total, terms[0]), s.do(plain[op], terms[0], total))
}

// endFolds stores the totals, after folding their lanes if the vector axis is reduced.
func (g *generator) endFolds(extent []int) {
	copies := g.copies(extent)
	s := newStraightLine(len(copies) * len(g.Outputs))
	for i := range s.fixed {
		total, c, output := temp(i), copies[i/len(g.Outputs)], i%len(g.Outputs)
		for distance := g.lanes / 2; distance > 0 && g.Vector >= g.kept(); distance /= 2 {
			other := s.emit(instruction{kind: swap, dst: s.newTemp(source{}), immediate: distance}, total)
			combine(s, g.Outputs[output].Fold, total, total, other)
			c.lanes = 1
		}
		s.emit(instruction{kind: store, address: g.address(g.pool()+1+output, c), immediate: c.lanes}, total)
	}
	g.assemble(s)
}
