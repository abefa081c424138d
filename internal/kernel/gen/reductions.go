package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func reductions() []routine {
	return []routine{
		summation("sum", names{"x"}, func(c cursor, sum op) { c.add(c.get("x"), sum, sum) }),
		extremes("minMax", names{"x"}, func(c cursor) op { return c.get("x") }),
		extremes("squaresRange", names{"dst", "x", "centre", "weight"}, func(c cursor) op {
			square := c.weightedSquare(c.get("x"), c.get("centre"), c.get("weight"))
			c.set("dst", square)
			return square
		}),
		{name: "mark", slices: names{"x"}, words: names{"bits"}, sizes: names{"n"}, scalars: names{"level"}, emit: mark},
	}
}

// A total gathers one result of a reduction in a register per slot.
type total [unroll]reg.VecVirtual

func newTotal(start op) (t total) {
	for i := range t {
		t[i] = load(start)
	}
	return t
}

// store combines the registers, then their lanes, into the named result.
func (t total) store(p *precision, combine instruction, result string) {
	v := apply(combine, apply(combine, t[0], t[1]), apply(combine, t[2], t[3]))
	other := asm.YMM()
	asm.VPERM2F128(operand.U8(1), v, v, other)
	combine(other, v, v)
	combine(apply(asm.VPERMILPS, operand.U8(0b01_00_11_10), v), v, v)
	move := asm.VMOVSD
	if p.bits == 32 {
		combine(apply(asm.VPERMILPS, operand.U8(0b10_11_00_01), v), v, v)
		move = asm.VMOVSS
	}
	move(v.AsX(), address(asm.Return(result)))
}

func summation(name string, slices names, addTerm func(c cursor, sum op)) routine {
	return routine{name: name, slices: slices, results: names{"total"}, emit: func(p *precision, r routine) {
		t := newTotal(p.constant(0))
		newCursor(p, r).sweep(func(c cursor) { addTerm(c, t[c.slot]) })
		t.store(p, p.add, "total")
	}}
}

// extremes returns a routine that finds the least and the greatest of some values.
func extremes(name string, slices names, value func(cursor) op) routine {
	return routine{name: name, slices: slices, results: names{"lo", "hi"}, emit: func(p *precision, r routine) {
		above, below := p.constant(math.Inf(1)), p.constant(math.Inf(-1))
		lo, hi := newTotal(above), newTotal(below)
		newCursor(p, r).sweep(func(c cursor) {
			x := value(c)
			take := func(choose instruction, best, neutral op) {
				candidate := x
				if c.mask != nil {
					candidate = p.choose(c.mask, x, load(neutral))
				}
				choose(best, candidate, best) // the first operand wins against NaN
			}
			take(p.min, lo[c.slot], above)
			take(p.max, hi[c.slot], below)
		})
		lo.store(p, p.min, "lo")
		hi.store(p, p.max, "hi")
	}}
}

// mark sets a bit for each value that is not above the level, for whole words of 64.
func mark(p *precision, _ routine) {
	x, bits, level := argument("x"), argument("bits"), apply(p.broadcast, address(asm.Param("level")))
	p.while(argument("n"), 64, func() {
		word := asm.GP64()
		asm.XORQ(word, word)
		for at := 0; at < 64; at += p.lanes() {
			lanes := asm.GP64()
			p.signs(p.where(level, notLess, operand.Mem{Base: x, Disp: at * p.size()}), lanes.As32())
			asm.SHLQ(operand.U8(at), lanes)
			asm.ORQ(lanes, word)
		}
		asm.MOVQ(word, operand.Mem{Base: bits})
		asm.ADDQ(operand.U8(8), bits)
		asm.ADDQ(operand.U32(64*p.size()), x)
	})
}
