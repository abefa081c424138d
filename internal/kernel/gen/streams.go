package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A cursor is one vector's position in the slices of a streaming kernel.
// The last vector is masked, so a value's result does not depend on its place.
type cursor struct {
	*precision
	slices  map[string]operand.Mem
	scalars map[string]op
	slot    int // which of the unrolled copies of the body this is
	mask    op  // nil for a whole vector
	left    op  // the number of values from here on
}

const unroll = 4

func (c cursor) get(name string) reg.VecVirtual {
	at := c.slices[name].Offset(c.slot * vectorBytes)
	if c.mask != nil {
		return c.loadMasked(at, c.mask)
	}
	return load(at)
}

func (c cursor) set(name string, v op) {
	at := c.slices[name].Offset(c.slot * vectorBytes)
	if c.mask != nil {
		c.storePart(v, at, c.left)
		return
	}
	asm.VMOVUPS(v, at)
}

// sweep emits body for every vector of the routine's slices.
func sweep(p *precision, r routine, body func(cursor)) {
	c := cursor{precision: p, slices: map[string]operand.Mem{}, scalars: map[string]op{}}
	n, offset := argument("n"), asm.GP64()
	asm.XORQ(offset, offset)
	c.left = n
	for _, name := range r.slices {
		c.slices[name] = operand.Mem{Base: argument(name), Index: offset, Scale: 1}
	}
	for _, name := range r.scalars {
		c.scalars[name] = apply(p.broadcast, address(asm.Param(name)))
	}
	for _, copies := range []int{unroll, 1} {
		p.while(n, copies*p.lanes(), func() {
			for c.slot = 0; c.slot < copies; c.slot++ {
				body(c)
			}
			asm.ADDQ(operand.U32(copies*vectorBytes), offset)
		})
	}
	p.ifAbove(n, 0, func() {
		c.slot, c.mask = 0, load(p.maskOf(n))
		body(c)
	}, func() {})
}

func stream(name string, slices, scalars []string, body func(cursor)) routine {
	return routine{name: name, slices: slices, scalars: scalars,
		emit: func(p *precision, r routine) { sweep(p, r, body) }}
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

func summation(name string, slices []string, addTerm func(c cursor, sum op)) routine {
	return routine{name: name, slices: slices, results: []string{"total"}, emit: func(p *precision, r routine) {
		t := newTotal(p.constant(0))
		sweep(p, r, func(c cursor) { addTerm(c, t[c.slot]) })
		t.store(p, p.add, "total")
	}}
}

func streams() []routine {
	type names = []string
	binary := func(name string, choose func(cursor) instruction) routine {
		return stream(name, names{"dst", "x", "y"}, nil, func(c cursor) {
			c.set("dst", apply(choose(c), c.get("y"), c.get("x")))
		})
	}
	return []routine{
		binary("add", func(c cursor) instruction { return c.add }),
		binary("sub", func(c cursor) instruction { return c.sub }),
		binary("mul", func(c cursor) instruction { return c.mul }),
		binary("div", func(c cursor) instruction { return c.div }),
		stream("addProduct", names{"dst", "x", "y"}, nil, func(c cursor) {
			c.set("dst", c.plusProduct(c.get("dst"), c.get("x"), c.get("y")))
		}),
		stream("addScaled", names{"dst", "x"}, names{"scale"}, func(c cursor) {
			c.set("dst", c.plusProduct(c.get("dst"), c.get("x"), c.scalars["scale"]))
		}),
		stream("shiftScale", names{"dst", "x"}, names{"shift", "scale"}, func(c cursor) {
			c.set("dst", apply(c.mul, c.scalars["scale"], apply(c.add, c.scalars["shift"], c.get("x"))))
		}),
		stream("gate", names{"dst", "x", "signal"}, nil, func(c cursor) {
			const notLessOrEqual = 6
			open := apply(c.compare, operand.U8(notLessOrEqual), c.constant(0), c.get("signal"))
			c.set("dst", apply(asm.VANDPS, open, c.get("x")))
		}),
		stream("exp", names{"dst", "x"}, nil, func(c cursor) { c.set("dst", c.exponential(c.get("x"))) }),
		stream("expm1", names{"dst", "x"}, nil, func(c cursor) { c.set("dst", c.exponentialLessOne(c.get("x"))) }),
		stream("weightedSquares", names{"dst", "x", "centre", "weight"}, nil, func(c cursor) {
			gap := apply(c.sub, c.get("centre"), c.get("x"))
			c.set("dst", apply(c.mul, c.get("weight"), apply(c.mul, gap, gap)))
		}),
		stream("addMoments", names{"m1", "m2", "x", "centre", "weight"}, names{"scale"}, func(c cursor) {
			gap := apply(c.sub, c.get("centre"), c.get("x"))
			term := apply(c.mul, gap, apply(c.mul, c.scalars["scale"], c.get("weight")))
			c.set("m1", apply(c.add, term, c.get("m1")))
			c.set("m2", c.plusProduct(c.get("m2"), term, gap))
		}),
		stream("adam", names{"w", "m", "v", "grad"},
			names{"beta1", "rest1", "beta2", "rest2", "unbias", "epsilon", "rate", "keep"}, adam),
		summation("sum", names{"x"}, func(c cursor, sum op) { c.add(c.get("x"), sum, sum) }),
		summation("dot", names{"x", "y"}, func(c cursor, sum op) { c.mulAdd(c.get("x"), c.get("y"), sum) }),
		{name: "minMax", slices: names{"x"}, results: names{"lo", "hi"}, emit: minMax},
	}
}

// plusProduct adds a*b to sum in place and returns it.
func (p *precision) plusProduct(sum, a, b op) op {
	p.mulAdd(a, b, sum)
	return sum
}

func adam(c cursor) {
	s, grad := c.scalars, c.get("grad")
	m := c.plusProduct(apply(c.mul, s["beta1"], c.get("m")), s["rest1"], grad)
	v := c.plusProduct(apply(c.mul, s["beta2"], c.get("v")), s["rest2"], apply(c.mul, grad, grad))
	c.set("m", m)
	c.set("v", v)
	root := apply(c.sqrt, v)
	c.horner(s["epsilon"], s["unbias"], root)
	w := apply(c.mul, s["keep"], c.get("w"))
	c.mulSub(s["rate"], apply(c.div, root, m), w)
	c.set("w", w)
}

func minMax(p *precision, r routine) {
	above, below := p.constant(math.Inf(1)), p.constant(math.Inf(-1))
	lo, hi := newTotal(above), newTotal(below)
	sweep(p, r, func(c cursor) {
		x := c.get("x")
		take := func(choose instruction, best, neutral op) {
			candidate := x
			if c.mask != nil {
				candidate = load(neutral)
				p.blend(c.mask, x, candidate, candidate)
			}
			choose(best, candidate, best) // the first operand wins against NaN
		}
		take(p.min, lo[c.slot], above)
		take(p.max, hi[c.slot], below)
	})
	lo.store(p, p.min, "lo")
	hi.store(p, p.max, "hi")
}
