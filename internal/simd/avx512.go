package simd

import (
	"math/bits"
	"slices"
)

// K1 is for selects and passing use. K2 to K7 keep one mask each from the prologue on.
const (
	scratchMask   = 1
	firstKeptMask = 2
	keptMasks     = 6
)

// avx512 assembles for AVX-512 F, DQ and VL.
type avx512 struct {
	x86
	prologue x86Encoder
	kept     []int // the lanes of each kept mask
}

// setMask makes a mask register select the first lanes.
func (e *x86Encoder) setMask(mask, lanes int) {
	e.movImmediate(x86Scratch, 1<<lanes-1)
	e.vex(opcode{prefixNone, table0F, 0, 0x92}, 16, mask, 0, direct(x86Scratch)) // KMOVW
}

// mask returns a mask register that selects the first lanes.
func (x *avx512) mask(lanes int) byte {
	i := slices.Index(x.kept, lanes)
	if i < 0 {
		if i = len(x.kept); i == keptMasks {
			x.setMask(scratchMask, lanes)
			x.fetched = noPointer
			return scratchMask
		}
		x.kept = append(x.kept, lanes)
		x.prologue.setMask(firstKeptMask+i, lanes)
	}
	return byte(firstKeptMask + i)
}

func (x *avx512) moveLanes(direction byte, reg int, a Address, lanes int) {
	bytes := x.span(lanes)
	if isPowerOfTwo(bytes) {
		x.move(direction, reg, x.address(a), bytes)
		return
	}
	mask := x.mask(lanes) // before the address, since both may need the scratch register
	if direction == x86Load {
		mask |= zeroing
	}
	// The narrowest vector that will do crosses the fewest cache lines.
	bytes = 1 << bits.Len(uint(bytes))
	x.evex(x.packed(direction), bytes, reg, 0, x.address(a), mask, bytes)
}

func (x *avx512) Load(dst Register, from Address, lanes int) {
	x.moveLanes(x86Load, x.register(dst), from, lanes)
}

func (x *avx512) Store(src Register, to Address, lanes int) {
	x.moveLanes(x86Store, x.register(src), to, lanes)
}

func (x *avx512) Broadcast(dst Register, from Address) {
	x.evex(x.sized(table0F38, 0x18, 0x19), 64, x.register(dst), 0, x.address(from), 0, x.laneBytes) // VBROADCASTS
}

func (x *avx512) Do(op Op, dst Register, args ...Register) {
	a, b, c, d := x.operands(op, args)
	if op != SelectLess && op != SelectEqual {
		x.arithmetic(op, x.register(dst), a, b, c)
		return
	}
	x.compare(op, scratchMask, a, b)
	x.evex(x.sized(table0F38, 0x65, 0x65), 64, x.register(dst), d, direct(c), scratchMask, 64) // VBLENDM
}

func (x *avx512) Swap(dst, src Register, distance int) {
	to, from, bytes := x.register(dst), x.register(src), x.swapBytes(distance)
	if bytes < 16 {
		x.swapNear(to, from, bytes)
		return
	}
	x.whole(opcode{prefix66, table0F3A, 1, 0x23}, to, from, from) // VSHUFF64X2
	if bytes == 16 {
		x.emit(swapNeighbours)
	} else {
		x.emit(swapHalves)
	}
}

func (x *avx512) Finish() (code []byte, frameWords int) { return x.finish(x.prologue) }
