// Package simd makes vector machine code at run time, with no cgo. It has one small
// instruction set, the elementary functions written in it, and an assembler for
// each back end. Only op codes, lane counts and offsets go into the code; numbers are data.
package simd

// An Op works on each lane of its operands a, b, c and d alike, in the precision of the code.
type Op uint8

// The instruction set. Every back end gives the same bits, apart from those of a NaN.
const (
	Add         Op = iota // a + b
	Sub                   // a - b
	Mul                   // a * b
	Div                   // a / b
	MulAdd                // a * b + c, rounded once
	NegMulAdd             // c - a * b, rounded once
	Sqrt                  // √a
	Min                   // a if a < b, else b
	Max                   // a if a > b, else b
	Ceil                  // the least whole number that is not below a
	Round                 // the nearest whole number, or the even one
	And                   // of the bits
	Or                    //
	Xor                   //
	IntAdd                // of the bits as integers, wrapping
	IntSub                //
	ShiftLeft             // of the bits of a
	ShiftRight            // the same, filling with zeros
	SelectLess            // c if a < b, else d
	SelectEqual           // c if a == b, else d

	// These two stand for values from outside a [Block], and are not assembled.
	Input
	Constant
)

// Arity returns the number of operands.
func (op Op) Arity() int {
	switch op {
	case Input, Constant:
		return 0
	case Sqrt, Ceil, Round, ShiftLeft, ShiftRight:
		return 1
	case MulAdd, NegMulAdd:
		return 3
	case SelectLess, SelectEqual:
		return 4
	}
	return 2
}
