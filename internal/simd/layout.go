package simd

// wordBytes is the size of a pointer on every target.
const wordBytes = 8

// A layout is what all assemblers know of a function: its lanes and its frame.
//
// The frame holds the caller's pointers, then a working copy of each pointer that has no
// register, then the counters of the outer loops. The innermost counter is a register.
type layout struct {
	Backend
	laneBytes int
	lanes     int
	pointers  int
	resident  int // the pointers below this one have registers
	fetched   int // the pointer from the frame that a scratch register still holds, or noPointer
	depth     int // of the loops now open
	saved     int // the most counters in the frame at once
}

const noPointer = -1

func newLayout(b Backend, single bool, pointers, pointerRegisters int) layout {
	l := layout{Backend: b, laneBytes: 8, pointers: pointers, resident: min(pointers, pointerRegisters), fetched: noPointer}
	if single {
		l.laneBytes = 4
	}
	l.lanes = b.VectorBytes / l.laneBytes
	return l
}

func (l *layout) single() bool { return l.laneBytes == 4 }

// copyOffset returns where in the frame the working copy of a pointer is.
func (l *layout) copyOffset(pointer int) int { return (l.pointers + pointer - l.resident) * wordBytes }

// counterOffset returns where the counter of the innermost open loop waits while another runs.
func (l *layout) counterOffset() int {
	l.saved = max(l.saved, l.depth)
	return l.copyOffset(l.pointers) + (l.depth-1)*wordBytes
}

// nest writes the body of a loop, whose head is reached from two places.
func (l *layout) nest(body func()) {
	l.fetched = noPointer
	l.depth++
	body()
	l.depth--
}

func (l *layout) frameWords() int { return l.copyOffset(l.pointers)/wordBytes + l.saved }

// insist stops a caller's mistake, which would otherwise become code that corrupts memory.
func insist(ok bool, mistake string) {
	if !ok {
		panic("simd: " + mistake)
	}
}

func (l *layout) register(r Register) int {
	insist(uint(r) < uint(l.Registers), "no such register")
	return int(r)
}

func (l *layout) operands(op Op, args []Register) (a, b, c, d int) {
	insist(op < Input && op != ShiftLeft && op != ShiftRight, "not an op for Do")
	insist(len(args) == op.Arity(), "wrong number of operands")
	var r [4]int
	for i, arg := range args {
		r[i] = l.register(arg)
	}
	return r[0], r[1], r[2], r[3]
}

func (l *layout) isResident(pointer int) bool {
	insist(uint(pointer) < uint(l.pointers), "no such pointer")
	return pointer < l.resident
}

// span returns the bytes in so many lanes.
func (l *layout) span(lanes int) int {
	insist(lanes > 0 && lanes <= l.lanes, "no such number of lanes")
	return lanes * l.laneBytes
}

// swapBytes returns the distance of a Swap in bytes.
func (l *layout) swapBytes(distance int) int {
	insist(isPowerOfTwo(distance) && distance < l.lanes, "no such swap")
	return distance * l.laneBytes
}

func (l *layout) checkShift(op Op, bits int) {
	insist((op == ShiftLeft || op == ShiftRight) && bits >= 0 && bits < 8*l.laneBytes, "no such shift")
}

func isPowerOfTwo(n int) bool { return n > 0 && n&(n-1) == 0 }
