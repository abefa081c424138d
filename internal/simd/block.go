package simd

import "math"

// A Value is the result of an instruction of a [Block]: its index.
type Value int

// An Instruction makes one value of earlier ones.
type Instruction struct {
	Op   Op
	Args [4]Value
	// Immediate is the distance of a shift, the bits of a Constant or the number of an Input.
	Immediate uint64
}

// A Block is straight-line code, in which no instruction stands twice.
type Block struct {
	Single       bool // float32, not float64
	Flush        bool // it runs with subnormal numbers counting as zero
	Instructions []Instruction
	known        map[Instruction]Value
}

func (b *Block) add(in Instruction) Value {
	v, ok := b.known[in]
	if !ok {
		if b.known == nil {
			b.known = map[Instruction]Value{}
		}
		v = Value(len(b.Instructions))
		b.known[in], b.Instructions = v, append(b.Instructions, in)
	}
	return v
}

// Do applies an op that is no shift.
func (b *Block) Do(op Op, args ...Value) Value {
	in := Instruction{Op: op}
	copy(in.Args[:], args)
	return b.add(in)
}

// Shift applies ShiftLeft or ShiftRight.
func (b *Block) Shift(op Op, x Value, bits int) Value {
	return b.add(Instruction{Op: op, Args: [4]Value{x}, Immediate: uint64(bits)})
}

// Input returns a value that the user of the block supplies.
func (b *Block) Input(number int) Value {
	return b.add(Instruction{Op: Input, Immediate: uint64(number)})
}

// Bits returns the constant with these bits in every lane.
func (b *Block) Bits(bits uint64) Value { return b.add(Instruction{Op: Constant, Immediate: bits}) }

// Number returns the constant v, rounded to the block's precision.
func (b *Block) Number(v float64) Value {
	if b.Single {
		return b.Bits(uint64(math.Float32bits(float32(v))))
	}
	return b.Bits(math.Float64bits(v))
}
