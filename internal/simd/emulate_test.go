package simd

import (
	"math"
	"slices"
)

// An emulator runs a Block on one lane.
type emulator struct {
	block  Block
	result Value
	values []uint64
}

// emulate builds a function of the inputs 0 and 1.
func emulate(single bool, build func(b *Block, x, y Value) Value) *emulator {
	e := &emulator{block: Block{Single: single}}
	e.result = build(&e.block, e.block.Input(0), e.block.Input(1))
	e.values = make([]uint64, len(e.block.Instructions))
	return e
}

func (e *emulator) bits(x float64) uint64 {
	if e.block.Single {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func (e *emulator) number(bits uint64) float64 {
	if e.block.Single {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// round rounds x to the precision of the block.
func (e *emulator) round(x float64) float64 { return e.number(e.bits(x)) }

func (e *emulator) run(inputs ...float64) float64 {
	mask := byPrecision[uint64](&e.block, math.MaxUint64, math.MaxUint32)
	for i, in := range e.block.Instructions {
		if in.Op == Input {
			e.values[i] = e.bits(inputs[in.Immediate])
		} else {
			e.values[i] = e.step(in) & mask
		}
	}
	return e.number(e.values[e.result])
}

func (e *emulator) step(in Instruction) uint64 {
	a, b, c, d := e.values[in.Args[0]], e.values[in.Args[1]], e.values[in.Args[2]], e.values[in.Args[3]]
	x, y := e.number(a), e.number(b)
	choose := func(condition bool, yes, no uint64) uint64 {
		if condition {
			return yes
		}
		return no
	}
	switch in.Op {
	case Add:
		return e.bits(x + y)
	case Sub:
		return e.bits(x - y)
	case Mul:
		return e.bits(x * y)
	case Div:
		return e.bits(x / y)
	case MulAdd:
		return e.bits(e.mulAdd(x, y, e.number(c)))
	case NegMulAdd:
		return e.bits(e.mulAdd(-x, y, e.number(c)))
	case Sqrt:
		return e.bits(math.Sqrt(x))
	case Min:
		return choose(x < y, a, b)
	case Max:
		return choose(x > y, a, b)
	case Ceil:
		return e.bits(math.Ceil(x))
	case Round:
		return e.bits(math.RoundToEven(x))
	case And:
		return a & b
	case Or:
		return a | b
	case Xor:
		return a ^ b
	case IntAdd:
		return a + b
	case IntSub:
		return a - b
	case ShiftLeft:
		return a << in.Immediate
	case ShiftRight:
		return a >> in.Immediate
	case SelectLess:
		return choose(x < y, c, d)
	case SelectEqual:
		return choose(x == y, c, d)
	}
	return in.Immediate
}

// mulAdd returns x y + z. For float32 it rounds to odd, so that rounding again does no harm.
func (e *emulator) mulAdd(x, y, z float64) float64 {
	sum := math.FMA(x, y, z)
	if !e.block.Single || math.Float64bits(sum)&1 == 1 {
		return sum
	}
	product := x * y // exact
	part := sum - product
	if lost := (product - (sum - part)) + (z - part); math.Abs(lost) > 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

// underflowed reports whether arithmetic in the last run took a subnormal number or underflowed.
func (e *emulator) underflowed() bool {
	least := math.Ldexp(1, 1-e.block.exponentBias())
	subnormal := func(v Value) bool {
		x := math.Abs(e.number(e.values[v]))
		return 0 < x && x < least
	}
	zero := func(v Value) bool { return e.number(e.values[v]) == 0 }
	for i, in := range e.block.Instructions {
		if in.Op > Sqrt {
			continue
		}
		if subnormal(Value(i)) || slices.ContainsFunc(in.Args[:in.Op.Arity()], subnormal) {
			return true
		}
		product := in.Op == Mul || in.Op == Div || in.Op.Arity() == 3 && zero(in.Args[2])
		if product && zero(Value(i)) && !zero(in.Args[0]) && !zero(in.Args[1]) {
			return true
		}
	}
	return false
}
