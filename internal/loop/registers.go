package loop

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/internal/simd"
)

// A temp is a value in straight-line code: its index among the code's temps.
type temp int32

// A source tells where a temp that is in no register can be had.
type source struct {
	address  simd.Address
	lanes    int // 0 for a broadcast
	inMemory bool
}

type instructionKind uint8

const (
	compute instructionKind = iota
	swap
	store
	move
)

type instruction struct {
	kind      instructionKind
	op        simd.Op
	dst       temp
	args      [4]temp
	arity     int
	immediate int // the distance of a shift or a swap, or the lanes to store
	address   simd.Address
}

// straightLine is code with no branch, on any number of temps. The first temps
// are fixed: each is the register of its number.
type straightLine struct {
	fixed        int
	sources      []source
	instructions []instruction
	loads        map[source]temp
}

func newStraightLine(fixed int) *straightLine {
	return &straightLine{fixed: fixed, sources: make([]source, fixed), loads: map[source]temp{}}
}

func (s *straightLine) newTemp(from source) temp {
	s.sources = append(s.sources, from)
	return temp(len(s.sources) - 1)
}

// load returns a temp that is read when it is needed, and again if its register was needed more.
func (s *straightLine) load(address simd.Address, lanes int) temp {
	from := source{address, lanes, true}
	if _, ok := s.loads[from]; !ok {
		s.loads[from] = s.newTemp(from)
	}
	return s.loads[from]
}

func (s *straightLine) emit(in instruction, args ...temp) temp {
	in.arity = copy(in.args[:], args)
	s.instructions = append(s.instructions, in)
	return in.dst
}

// do returns a new temp.
func (s *straightLine) do(op simd.Op, args ...temp) temp {
	return s.emit(instruction{op: op, dst: s.newTemp(source{})}, args...)
}

// never is the next use of a temp that has none.
const never = math.MaxInt32

// An allocator gives registers to temps. When none is free, it takes the one whose
// next use is furthest off (Belady's rule).
type allocator struct {
	*straightLine
	asm      simd.Assembler
	holder   []temp // of each register, or -1
	register []int  // of each temp, or -1
	nextUse  []int  // of each temp
	spill    simd.Address
	lanes    int
	bytes    int // of a vector
	operands [4]simd.Register
	now      int // the instruction being written
}

// assemble writes the code, and returns the bytes that it spills to from the given address on.
func (s *straightLine) assemble(asm simd.Assembler, backend simd.Backend, lanes int, spill simd.Address) int {
	a := allocator{
		straightLine: s, asm: asm, spill: spill, lanes: lanes, bytes: backend.VectorBytes,
		holder: make([]temp, backend.Registers), register: make([]int, len(s.sources)), nextUse: make([]int, len(s.sources)),
	}
	for r := range a.holder {
		a.holder[r] = -1
	}
	for t := range a.register {
		if a.register[t], a.nextUse[t] = -1, never; t < s.fixed {
			a.register[t] = t
		}
	}
	later := make([][4]int, len(s.instructions)) // the next use of each operand
	for i := len(later) - 1; i >= 0; i-- {
		in := &s.instructions[i]
		for j, arg := range in.args[:in.arity] {
			later[i][j] = a.nextUse[arg]
		}
		for _, arg := range in.args[:in.arity] {
			a.nextUse[arg] = i
		}
	}
	for i := range s.instructions {
		a.now = i
		a.write(&s.instructions[i], later[i])
	}
	return a.spill.Offset - spill.Offset
}

func (a *allocator) write(in *instruction, later [4]int) {
	registers := &a.operands
	args := in.args[:in.arity]
	for j, arg := range args {
		registers[j] = a.fetch(arg)
	}
	freed := -1
	for j, arg := range args {
		if a.nextUse[arg] = later[j]; later[j] == never && int(arg) >= a.fixed && a.register[arg] >= 0 {
			freed = a.register[arg]
			a.holder[freed], a.register[arg] = -1, -1
		}
	}
	if in.kind == store {
		a.asm.Store(registers[0], in.address, in.immediate)
		return
	}
	dst := simd.Register(in.dst)
	if int(in.dst) >= a.fixed {
		dst = a.claim(in.dst, freed)
	}
	switch {
	case in.kind == swap:
		a.asm.Swap(dst, registers[0], in.immediate)
	case in.kind == move:
		a.asm.Do(simd.Or, dst, registers[0], registers[0])
	case in.op == simd.ShiftLeft || in.op == simd.ShiftRight:
		a.asm.Shift(in.op, dst, registers[0], in.immediate)
	default:
		a.asm.Do(in.op, dst, registers[:in.arity]...)
	}
}

// fetch returns the register of a temp, after loading it if it has none.
func (a *allocator) fetch(t temp) simd.Register {
	if a.register[t] >= 0 {
		return simd.Register(a.register[t])
	}
	r := a.claim(t, -1)
	if from := a.sources[t]; from.lanes == 0 {
		a.asm.Broadcast(r, from.address)
	} else {
		a.asm.Load(r, from.address, from.lanes)
	}
	return r
}

// claim gives a temp the register r or, if that is -1, the one that is needed least.
func (a *allocator) claim(t temp, r int) simd.Register {
	if r < 0 {
		r = a.evict()
	}
	a.holder[r], a.register[t] = t, r
	return simd.Register(r)
}

func (a *allocator) evict() int {
	best, furthest := -1, -1
	for r := a.fixed; r < len(a.holder); r++ {
		t := a.holder[r]
		if t < 0 {
			return r
		}
		if a.nextUse[t] > furthest {
			best, furthest = r, a.nextUse[t]
		}
	}
	if furthest <= a.now {
		panic("loop: the totals leave too few registers for an instruction's operands")
	}
	t := a.holder[best]
	if a.register[t] = -1; !a.sources[t].inMemory {
		a.sources[t] = source{a.spill, a.lanes, true}
		a.asm.Store(simd.Register(best), a.spill, a.lanes)
		a.spill.Offset += a.bytes
	}
	return best
}
