package simd

// avx2Scratch is the one vector register that the assembler keeps for itself.
const avx2Scratch = 15

// avx2 assembles for AVX2 with FMA. It moves a partial vector in pieces: VMASKMOV would take
// a register for the mask, and its stores are slow on AMD.
type avx2 struct{ x86 }

func (x *avx2) Load(dst Register, from Address, lanes int) {
	x.load(x.register(dst), x.address(from), x.span(lanes))
}

func (x *avx2) load(dst int, m rm, bytes int) {
	switch {
	case isPowerOfTwo(bytes):
		x.move(x86Load, dst, m, bytes)
	case bytes == 12:
		x.move(x86Load, dst, m, 8)
		x.vex(opcode{prefix66, table0F3A, 0, 0x21}, 16, dst, dst, m.plus(8)) // VINSERTPS
		x.emit(2 << 4)
	default:
		x.move(x86Load, dst, m, 16)
		x.load(avx2Scratch, m.plus(16), bytes-16)
		x.whole(opcode{prefix66, table0F3A, 0, 0x18}, dst, dst, avx2Scratch) // VINSERTF128
		x.emit(1)
	}
}

func (x *avx2) Store(src Register, to Address, lanes int) {
	x.store(x.register(src), x.address(to), x.span(lanes))
}

func (x *avx2) store(src int, m rm, bytes int) {
	switch {
	case isPowerOfTwo(bytes):
		x.move(x86Store, src, m, bytes)
	case bytes == 12:
		x.move(x86Store, src, m, 8)
		x.vex(opcode{prefix66, table0F3A, 0, 0x17}, 16, src, 0, m.plus(8)) // VEXTRACTPS
		x.emit(2)
	default:
		x.move(x86Store, src, m, 16)
		x.whole(opcode{prefix66, table0F3A, 0, 0x19}, src, 0, avx2Scratch) // VEXTRACTF128
		x.emit(1)
		x.store(avx2Scratch, m.plus(16), bytes-16)
	}
}

func (x *avx2) Broadcast(dst Register, from Address) {
	o := x.sized(table0F38, 0x18, 0x19) // VBROADCASTS
	o.w = 0
	x.vex(o, 32, x.register(dst), 0, x.address(from))
}

func (x *avx2) Do(op Op, dst Register, args ...Register) {
	a, b, c, d := x.operands(op, args)
	if op != SelectLess && op != SelectEqual {
		x.arithmetic(op, x.register(dst), a, b, c)
		return
	}
	x.compare(op, avx2Scratch, a, b)
	o := x.sized(table0F3A, 0x4A, 0x4B) // VBLENDV
	o.w = 0
	x.whole(o, x.register(dst), d, c)
	x.emit(avx2Scratch << 4)
}

func (x *avx2) Swap(dst, src Register, distance int) {
	to, from := x.register(dst), x.register(src)
	if bytes := x.swapBytes(distance); bytes < 16 {
		x.swapNear(to, from, bytes)
		return
	}
	x.whole(opcode{prefix66, table0F3A, 0, 0x06}, to, from, from) // VPERM2F128
	x.emit(1)
}

func (x *avx2) Finish() (code []byte, frameWords int) { return x.finish(x86Encoder{}) }
