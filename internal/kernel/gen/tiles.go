package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The tile kernels fill a panel of a matrix, a few vectors wide, four rows at
// a time, keeping the sums in registers. Strides are given in bytes.
const tileRows = 4

func tiles() []routine {
	type names = []string
	sizes := names{"rows", "depth", "width", "stride", "xRow", "xStep"}
	return []routine{
		{name: "productPanel", slices: names{"dst", "x", "y"}, sizes: sizes, emit: productPanel},
		{name: "distancePanel", slices: names{"dst", "x", "centre", "weight"}, sizes: sizes, emit: distancePanel},
		{name: "momentPanel", slices: names{"m1", "m2", "x", "centre", "weight"}, sizes: sizes, emit: momentPanel},
	}
}

// A panel pairs row i of its output with the scalars x[i*xRow + k*xStep] for
// k < depth. Every other matrix has the same stride and is read in vectors.
type panel struct {
	*precision
	vectors         int
	mask            operand.Mem // of the last vector
	stride, x, xRow reg.Register
}

func newPanel(p *precision, vectors int) panel {
	last := argument("width")
	asm.SUBQ(operand.Imm(uint64((vectors-1)*p.lanes())), last)
	return panel{p, vectors, p.maskOf(last), argument("stride"), argument("x"), argument("xRow")}
}

// eachTile emits tile for every block of rows.
func (p panel) eachTile(tile func(rows int)) {
	left := argument("rows")
	for _, rows := range []int{tileRows, 1} {
		p.while(left, rows, func() {
			tile(rows)
			asm.LEAQ(operand.Mem{Base: p.x, Index: p.xRow, Scale: uint8(rows)}, p.x)
		})
	}
}

// eachStep emits step for k < depth; its argument broadcasts the scalar of row i.
func (p panel) eachStep(step func(scalar func(i int) op)) {
	even, odd, depth := clone(p.x), clone(p.x), argument("depth")
	asm.ADDQ(p.xRow, odd)
	p.while(depth, 1, func() {
		step(func(i int) op {
			at := operand.Mem{Base: []reg.Register{even, odd}[i%2]}
			if i >= 2 {
				at.Index, at.Scale = p.xRow, 2
			}
			return apply(p.broadcast, at)
		})
		asm.ADDQ(address(asm.Param("xStep")), even)
		asm.ADDQ(address(asm.Param("xStep")), odd)
	})
}

// next loads the panel's part of a row and moves the pointer to the row below.
func (p panel) next(row reg.Register) []op {
	values := make([]op, p.vectors)
	for v := range values {
		at := operand.Mem{Base: row, Disp: v * vectorBytes}
		if v < p.vectors-1 {
			values[v] = load(at)
			continue
		}
		values[v] = load(p.mask)
		p.moveMasked(at, values[v], values[v])
	}
	asm.ADDQ(p.stride, row)
	return values
}

// nextRows is next for several rows.
func (p panel) nextRows(row reg.Register, rows int) [][]op {
	values := make([][]op, rows)
	for i := range values {
		values[i] = p.next(row)
	}
	return values
}

// put is the reverse of nextRows.
func (p panel) put(row reg.Register, values [][]op) {
	store := func(partial bool) {
		for _, vectors := range values {
			for v, value := range vectors {
				at := operand.Mem{Base: row, Disp: v * vectorBytes}
				if partial && v == p.vectors-1 {
					p.storePart(value, at, address(asm.Param("width")))
				} else {
					asm.VMOVUPS(value, at)
				}
			}
			asm.ADDQ(p.stride, row)
		}
	}
	p.ifAbove(address(asm.Param("width")), p.vectors*p.lanes()-1, func() { store(false) }, func() { store(true) })
}

// productPanel emits dst[i,j] += Σ_k x(i,k) y[k,j], for up to three vectors of j.
func productPanel(pr *precision, _ routine) {
	wide := func(vectors int) func() {
		return func() {
			p, dst := newPanel(pr, vectors), argument("dst")
			p.eachTile(func(rows int) {
				sums, y := p.nextRows(clone(dst), rows), argument("y")
				p.eachStep(func(scalar func(int) op) {
					factors := p.next(y)
					for i := range rows {
						x := scalar(i)
						for v, factor := range factors {
							p.mulAdd(x, factor, sums[i][v])
						}
					}
				})
				p.put(dst, sums)
			})
		}
	}
	width := address(asm.Param("width"))
	pr.ifAbove(width, 2*pr.lanes(), wide(3), func() { pr.ifAbove(width, pr.lanes(), wide(2), wide(1)) })
}

// distancePanel emits dst[i,j] += Σ_k weight[k,j] (x(i,k) - centre[k,j])².
func distancePanel(pr *precision, _ routine) {
	p, dst := newPanel(pr, 1), argument("dst")
	p.eachTile(func(rows int) {
		sums, centres, weights := p.nextRows(clone(dst), rows), argument("centre"), argument("weight")
		p.eachStep(func(scalar func(int) op) {
			centre, weight := p.next(centres)[0], p.next(weights)[0]
			for i := range rows {
				gap := apply(p.sub, centre, scalar(i))
				p.mulAdd(apply(p.mul, gap, gap), weight, sums[i][0])
			}
		})
		p.put(dst, sums)
	})
}

// momentPanel emits m1[i,j] += Σ_k weight[k,j] (x(i,k) - centre[i,j]), and m2 with the square.
func momentPanel(pr *precision, _ routine) {
	p, m1, m2, centres := newPanel(pr, 1), argument("m1"), argument("m2"), argument("centre")
	p.eachTile(func(rows int) {
		firsts, seconds := p.nextRows(clone(m1), rows), p.nextRows(clone(m2), rows)
		centre, weights := p.nextRows(centres, rows), argument("weight")
		p.eachStep(func(scalar func(int) op) {
			weight := p.next(weights)[0]
			for i := range rows {
				gap := apply(p.sub, centre[i][0], scalar(i))
				term := apply(p.mul, gap, weight)
				p.add(term, firsts[i][0], firsts[i][0])
				p.mulAdd(term, gap, seconds[i][0])
			}
		})
		p.put(m1, firsts)
		p.put(m2, seconds)
	})
}
