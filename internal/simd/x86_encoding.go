package simd

// General registers, by their numbers in the encoding.
const (
	rax = 0
	rcx = 1
	rdx = 2
	rbx = 3
	rsi = 6
	rdi = 7
)

// An opcode names a vector instruction, in the fields that VEX and EVEX share.
type opcode struct{ prefix, table, w, code byte }

// Implied prefixes and opcode tables.
const (
	prefixNone, prefix66, prefixF3, prefixF2 = 0, 1, 2, 3
	table0F, table0F38, table0F3A            = 1, 2, 3
)

// An rm is the operand that may be a register or memory.
type rm struct {
	register     int // or the base of the address
	displacement int32
	memory       bool
}

func direct(register int) rm { return rm{register: register} }

func indirect(base, displacement int) rm { return rm{base, int32(displacement), true} }

func (m rm) plus(bytes int) rm { return indirect(m.register, int(m.displacement)+bytes) }

func fitsInt8(n int) bool  { return n == int(int8(n)) }
func fitsInt32(n int) bool { return n == int(int32(n)) }

// An x86Encoder appends instructions to its code.
type x86Encoder struct{ buffer }

// emit writes up to eight bytes.
func (e *x86Encoder) emit(bytes ...byte) {
	var word uint64
	for i, b := range bytes {
		word |= uint64(b) << (8 * i & 63)
	}
	e.put(word, len(bytes))
}

func (e *x86Encoder) emit32(n int) { e.put(uint64(n), 4) }

// modRM writes the operands. A one-byte displacement counts in units of scale, a power of two.
func (e *x86Encoder) modRM(reg int, m rm, scale int) {
	base, d := m.register&7, int(m.displacement)
	var mode byte
	switch {
	case !m.memory:
		mode = 3
	case d == 0 && base != 5: // R13 with no displacement would mean RIP
	case d&(scale-1) == 0 && d >= -128*scale && d < 128*scale:
		mode = 1
	default:
		mode = 2
	}
	e.emit(mode<<6 | byte(reg&7<<3|base))
	if m.memory && base == 4 { // R12 needs a SIB byte
		e.emit(0x24)
	}
	switch mode {
	case 1:
		e.emit(byte(int32(d) / int32(scale)))
	case 2:
		e.emit32(d)
	}
}

// vex writes an instruction on so many bytes. Where it has no operand v, pass 0.
func (e *x86Encoder) vex(o opcode, bytes, reg, v int, m rm) {
	r, tail := byte(^reg&8<<4), byte(^v&15<<3|bytes/32<<2)|o.prefix
	if o.table == table0F && m.register < 8 { // ours in this table all ignore W
		e.emit(0xC5, r|tail, o.code)
	} else {
		e.emit(0xC4, r|0x40|byte(^m.register&8<<2)|o.table, o.w<<7|tail, o.code)
	}
	e.modRM(reg, m, 1)
}

// zeroing joins the number of a mask register to clear the lanes that it leaves out.
const zeroing = 0x80

// evex is like vex, with a mask register or 0, and the size of the operand in memory.
func (e *x86Encoder) evex(o opcode, bytes, reg, v int, m rm, mask byte, memoryBytes int) {
	e.emit(0x62,
		byte(^reg&8<<4|^m.register&24<<2|^reg&16)|o.table,
		o.w<<7|byte(^v&15<<3)|4|o.prefix,
		byte(bytes/32<<5|^v&16>>1)|mask,
		o.code)
	e.modRM(reg, m, memoryBytes)
}

// Opcodes on general registers, with the destination first.
const (
	addRMReg = 0x01
	addRegRM = 0x03
	movRMReg = 0x89
	movRegRM = 0x8B
)

// general writes an instruction on 64-bit general registers.
func (e *x86Encoder) general(code byte, reg int, m rm) {
	e.emit(byte(0x48|reg>>3<<2|m.register>>3), code)
	e.modRM(reg, m, 1)
}

// movImmediate sets one of the first eight general registers.
func (e *x86Encoder) movImmediate(reg, n int) {
	if uint64(n)>>32 == 0 {
		e.emit(0xB8 | byte(reg))
		e.emit32(n)
		return
	}
	e.emit(0x48, 0xB8|byte(reg))
	e.put(uint64(n), 8)
}

// addImmediate adds a number that fits in 32 bits.
func (e *x86Encoder) addImmediate(m rm, n int) {
	if fitsInt8(n) {
		e.general(0x83, 0, m)
		e.emit(byte(n))
		return
	}
	e.general(0x81, 0, m)
	e.emit32(n)
}

// x86Nops holds a single instruction of each length that does nothing.
var x86Nops = [...]string{
	1: "\x90",
	2: "\x66\x90",
	3: "\x0F\x1F\x00",
	4: "\x0F\x1F\x40\x00",
	5: "\x0F\x1F\x44\x00\x00",
	6: "\x66\x0F\x1F\x44\x00\x00",
	7: "\x0F\x1F\x80\x00\x00\x00\x00",
	8: "\x0F\x1F\x84\x00\x00\x00\x00\x00",
	9: "\x66\x0F\x1F\x84\x00\x00\x00\x00\x00",
}

// fetchBytes is the size of the aligned blocks in which the processor fetches and caches code.
const fetchBytes = 32

// align pads the code to the end of a fetch block.
func (e *x86Encoder) align() {
	for n := -len(e.code) & (fetchBytes - 1); n > 0; n -= len(x86Nops) - 1 {
		e.code = append(e.code, x86Nops[min(n, len(x86Nops)-1)]...)
	}
}
