package main

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 32

type (
	op          = operand.Op
	instruction = func(...op) // sources first, destination last
)

// A precision holds the instructions and constants of one floating-point type.
type precision struct {
	bits int

	add, sub, mul, div, min, max, sqrt instruction
	broadcast, compare                 instruction
	mulAdd, mulSub                     instruction // dst ±= a*b
	horner                             instruction // dst = dst*b + a
	shiftLeft                          instruction
	signs                              func(op, op)
	moveMasked                         func(op, op, op)
	blend                              func(op, op, op, op)

	exp       expConstants
	constants map[uint64]operand.Mem
	masks     *operand.Mem
	labels    int
}

func double() *precision {
	return &precision{
		bits: 64,
		add:  asm.VADDPD, sub: asm.VSUBPD, mul: asm.VMULPD, div: asm.VDIVPD,
		min: asm.VMINPD, max: asm.VMAXPD, sqrt: asm.VSQRTPD,
		broadcast: asm.VBROADCASTSD, compare: asm.VCMPPD,
		mulAdd: asm.VFMADD231PD, mulSub: asm.VFNMADD231PD, horner: asm.VFMADD213PD,
		shiftLeft:  asm.VPSLLQ,
		signs:      asm.VMOVMSKPD,
		moveMasked: asm.VMASKMOVPD, blend: asm.VBLENDVPD,
		exp:       expConstants{mantissa: 52, bias: 1023, degree: 13, lowest: -746, highest: 710},
		constants: map[uint64]operand.Mem{},
	}
}

func single() *precision {
	return &precision{
		bits: 32,
		add:  asm.VADDPS, sub: asm.VSUBPS, mul: asm.VMULPS, div: asm.VDIVPS,
		min: asm.VMINPS, max: asm.VMAXPS, sqrt: asm.VSQRTPS,
		broadcast: asm.VBROADCASTSS, compare: asm.VCMPPS,
		mulAdd: asm.VFMADD231PS, mulSub: asm.VFNMADD231PS, horner: asm.VFMADD213PS,
		shiftLeft:  asm.VPSLLD,
		signs:      asm.VMOVMSKPS,
		moveMasked: asm.VMASKMOVPS, blend: asm.VBLENDVPS,
		exp:       expConstants{mantissa: 23, bias: 127, degree: 7, lowest: -105, highest: 89},
		constants: map[uint64]operand.Mem{},
	}
}

func (p *precision) size() int  { return p.bits / 8 }
func (p *precision) lanes() int { return vectorBytes / p.size() }

// The predicates of a comparison. Those with "not" also hold for NaN.
const (
	equal          operand.U8 = 0
	less           operand.U8 = 1
	notEqual       operand.U8 = 4
	notLess        operand.U8 = 5
	notLessOrEqual operand.U8 = 6
)

// where returns the mask of the lanes in which a stands to b as the predicate says.
func (p *precision) where(a op, predicate operand.U8, b op) reg.VecVirtual {
	return apply(p.compare, predicate, b, a)
}

// choose returns yes in the lanes of the mask, and no in the others.
func (p *precision) choose(mask, yes, no op) reg.VecVirtual {
	result := asm.YMM()
	p.blend(mask, yes, no, result)
	return result
}

// label returns a name that no other jump target has.
func (p *precision) label(name string) string {
	p.labels++
	return fmt.Sprint(name, p.labels)
}

// constant returns the address of a vector with v in every lane.
func (p *precision) constant(v float64) operand.Mem {
	word := math.Float64bits(v)
	if p.bits == 32 {
		half := uint64(math.Float32bits(float32(v)))
		word = half<<32 | half
	}
	if _, ok := p.constants[word]; !ok {
		p.constants[word] = table(fmt.Sprintf("const%d_%d", p.bits, len(p.constants)), word, word, word, word)
	}
	return p.constants[word]
}

func table(name string, words ...uint64) operand.Mem {
	m := asm.GLOBL(name, asm.RODATA|asm.NOPTR)
	for i, word := range words {
		asm.DATA(8*i, operand.U64(word))
	}
	return m
}

// maskOf returns the address of a vector whose first count lanes are set.
func (p *precision) maskOf(count op) operand.Mem {
	if p.masks == nil {
		const set = math.MaxUint64
		m := table(fmt.Sprint("masks", p.bits), set, set, set, set, 0, 0, 0, 0)
		p.masks = &m
	}
	start, back := asm.GP64(), asm.GP64()
	asm.LEAQ(p.masks.Offset(vectorBytes), start)
	asm.MOVQ(count, back)
	asm.NEGQ(back)
	asm.LEAQ(operand.Mem{Base: start, Index: back, Scale: uint8(p.size())}, start)
	return operand.Mem{Base: start}
}

// while repeats body as long as counter >= step, taking step off it each time.
func (p *precision) while(counter op, step int, body func()) {
	top, done := p.label("loop"), p.label("done")
	asm.CMPQ(counter, operand.Imm(uint64(step)))
	asm.JL(operand.LabelRef(done))
	asm.Label(top)
	body()
	asm.SUBQ(operand.Imm(uint64(step)), counter)
	asm.CMPQ(counter, operand.Imm(uint64(step)))
	asm.JGE(operand.LabelRef(top))
	asm.Label(done)
}

// ifAbove branches on value > limit.
func (p *precision) ifAbove(value op, limit int, then, otherwise func()) {
	other, done := p.label("else"), p.label("end")
	asm.CMPQ(value, operand.Imm(uint64(limit)))
	asm.JLE(operand.LabelRef(other))
	then()
	asm.JMP(operand.LabelRef(done))
	asm.Label(other)
	otherwise()
	asm.Label(done)
}

// apply emits an instruction into a new register.
func apply(do instruction, sources ...op) reg.VecVirtual {
	result := asm.YMM()
	do(append(sources, result)...)
	return result
}

func load(source op) reg.VecVirtual { return apply(asm.VMOVUPS, source) }

func (p *precision) loadMasked(source, mask op) reg.VecVirtual {
	result := asm.YMM()
	p.moveMasked(source, mask, result)
	return result
}

// storePart stores the first count mod lanes values of a vector, in pieces of
// 16, 8 and 4 bytes. A masked store would do, but is very slow on AMD processors.
func (p *precision) storePart(v op, at operand.Mem, count op) {
	rest, to := load(v), asm.GP64()
	asm.LEAQ(at, to)
	for _, piece := range []struct {
		bytes       int
		store, drop instruction
	}{
		{16, asm.VMOVUPS, func(...op) { asm.VEXTRACTF128(operand.U8(1), rest, rest.AsX()) }},
		{8, asm.VMOVSD, func(...op) { asm.VPERMILPS(operand.U8(0b11_10), rest.AsX(), rest.AsX()) }},
		{4, asm.VMOVSS, func(...op) {}},
	}[:3-p.size()/8] {
		skip := p.label("skip")
		asm.TESTQ(operand.U32(piece.bytes/p.size()), count)
		asm.JZ(operand.LabelRef(skip))
		piece.store(rest.AsX(), operand.Mem{Base: to})
		piece.drop()
		asm.ADDQ(operand.U8(piece.bytes), to)
		asm.Label(skip)
	}
}

func argument(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

// address returns where an argument or result lies on the stack.
func address(c gotypes.Component) operand.Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func clone(r op) reg.Register {
	c := asm.GP64()
	asm.MOVQ(r, c)
	return c
}
