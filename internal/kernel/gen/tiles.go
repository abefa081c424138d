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
	sizes := names{"rows", "depth", "width", "stride", "xRow", "xStep"}
	return []routine{
		{name: "productPanel", slices: names{"dst", "x", "y"}, sizes: sizes, emit: productPanel},
		{name: "transpose", slices: names{"dst", "x"}, sizes: names{"rows", "columns", "dstRow", "xRow"}, emit: transpose},
		{name: "distancePanel", slices: names{"dst", "x", "centre", "weight"}, sizes: sizes, emit: distancePanel},
	}
}

// A panel pairs row i of its output with the scalars x[i*xRow + k*xStep] for
// k < depth. Every other matrix has the same stride and is read in vectors.
type panel struct {
	*precision
	vectors         int
	mask            *operand.Mem // of the last vector, unless it is whole
	stride, x, xRow reg.Register
}

// panels emits body twice: for a width of whole vectors, and for one whose last is partial.
func panels(p *precision, vectors int, body func(panel)) {
	emit := func(mask *operand.Mem) {
		body(panel{p, vectors, mask, argument("stride"), argument("x"), argument("xRow")})
	}
	p.ifAbove(address(asm.Param("width")), vectors*p.lanes()-1, func() { emit(nil) }, func() {
		last := argument("width")
		asm.SUBQ(operand.Imm(uint64((vectors-1)*p.lanes())), last)
		emit(new(p.maskOf(last)))
	})
}

func (p panel) partial(vector int) bool { return p.mask != nil && vector == p.vectors-1 }

// eachTile emits tile for every block of rows.
func (p panel) eachTile(tile func(rows int)) {
	left := argument("rows")
	for _, rows := range []int{tileRows, 2, 1} {
		p.while(left, rows, func() {
			tile(rows)
			asm.LEAQ(operand.Mem{Base: p.x, Index: p.xRow, Scale: uint8(rows)}, p.x)
		})
	}
}

// eachStep emits step for k < depth; its argument broadcasts the scalar of row i.
func (p panel) eachStep(step func(scalar func(i int) op)) {
	even, odd, depth, xStep := clone(p.x), clone(p.x), argument("depth"), argument("xStep")
	asm.ADDQ(p.xRow, odd)
	p.while(depth, 1, func() {
		step(func(i int) op {
			at := operand.Mem{Base: []reg.Register{even, odd}[i%2]}
			if i >= 2 {
				at.Index, at.Scale = p.xRow, 2
			}
			return apply(p.broadcast, at)
		})
		asm.ADDQ(xStep, even)
		asm.ADDQ(xStep, odd)
	})
}

// next loads the panel's part of a row and moves the pointer to the row below.
func (p panel) next(row reg.Register) []op {
	values := make([]op, p.vectors)
	for v := range values {
		at := operand.Mem{Base: row, Disp: v * vectorBytes}
		if !p.partial(v) {
			values[v] = load(at)
			continue
		}
		values[v] = load(*p.mask)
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
	for _, vectors := range values {
		for v, value := range vectors {
			if at := (operand.Mem{Base: row, Disp: v * vectorBytes}); p.partial(v) {
				p.storePart(value, at, address(asm.Param("width")))
			} else {
				asm.VMOVUPS(value, at)
			}
		}
		asm.ADDQ(p.stride, row)
	}
}

// widePanels emits body for each width of up to some vectors.
func widePanels(p *precision, vectors int, body func(panel)) {
	if vectors == 1 {
		panels(p, 1, body)
		return
	}
	p.ifAbove(address(asm.Param("width")), (vectors-1)*p.lanes(),
		func() { panels(p, vectors, body) }, func() { widePanels(p, vectors-1, body) })
}

// productPanel emits dst[i,j] += Σ_k x(i,k) y[k,j].
func productPanel(p *precision, _ routine) { widePanels(p, 3, panel.product) }

func (p panel) product() {
	dst := argument("dst")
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

// distancePanel emits dst[i,j] += Σ_k weight[k,j] (x(i,k) - centre[k,j])².
func distancePanel(p *precision, _ routine) { widePanels(p, 2, panel.distance) }

func (p panel) distance() {
	dst := argument("dst")
	p.eachTile(func(rows int) {
		sums, centres, weights := p.nextRows(clone(dst), rows), argument("centre"), argument("weight")
		p.eachStep(func(scalar func(int) op) {
			centre, weight := p.next(centres), p.next(weights)
			for i := range rows {
				x := scalar(i)
				for v, sum := range sums[i] {
					gap := apply(p.sub, centre[v], x)
					p.mulAdd(apply(p.mul, gap, gap), weight[v], sum)
				}
			}
		})
		p.put(dst, sums)
	})
}
