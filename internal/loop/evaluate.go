package loop

import "math"

// evaluatorTile is the most lanes that the evaluator takes at once. Its steps' results stay in cache.
const evaluatorTile = 256

// An evaluator runs a kernel in plain Go, a step at a time on a tile of the vector axis.
type evaluator[T Float] struct {
	*Kernel
	strides [][]int
	arrays  [][]T
	at      []int // the present place in each array
	tile    int
	scratch [][]T // for each step
	values  [][]T // of each step in the present tile
	totals  [][]T // of each output
	unused  []bool
}

func newEvaluator[T Float](k *Kernel) *evaluator[T] {
	e := &evaluator[T]{Kernel: k, strides: k.strides(), tile: min(evaluatorTile, k.Sizes[k.Vector])}
	e.arrays, e.at = make([][]T, len(e.strides)), make([]int, len(e.strides))
	e.values, e.unused = make([][]T, len(k.Steps)), make([]bool, len(k.Steps))
	free := make([]T, e.tile*(len(k.Steps)+len(k.Outputs)))
	take := func() (tile []T) {
		tile, free = free[:e.tile:e.tile], free[e.tile:]
		return tile
	}
	for _, out := range k.Outputs {
		e.totals = append(e.totals, take())
		_, e.unused[out.Step] = k.product(out)
	}
	for _, out := range k.Outputs {
		if _, ok := k.product(out); !ok {
			e.unused[out.Step] = false
		}
	}
	for i, s := range k.Steps {
		if e.scratch = append(e.scratch, take()); s.Op == Constant {
			fill(e.scratch[i], T(k.Numbers[s.Args[0]]))
		}
		for _, arg := range s.Args[:s.Op.Arity()] {
			e.unused[arg] = false
		}
	}
	return e
}

func (e *evaluator[T]) Bind(arrays [][]T) { copy(e.arrays, arrays) }

func (e *evaluator[T]) Run() { e.walk(0, 1) }

// walk runs the loops from an axis inwards, on some lanes.
func (e *evaluator[T]) walk(axis, lanes int) {
	folds := axis == e.kept() && e.Reduced > 0
	for i := 0; folds && i < len(e.Outputs); i++ {
		fill(e.totals[i], T(identity(e.Outputs[i].Fold)))
	}
	if axis == len(e.Sizes) {
		e.body(lanes)
		return
	}
	size, step, inner := e.Sizes[axis], 1, lanes
	if axis == e.Vector {
		step = e.tile
	}
	for i := 0; i < size; i += step {
		if axis == e.Vector {
			inner = min(step, size-i)
		}
		e.walk(axis+1, inner)
		e.advance(axis, step)
	}
	e.advance(axis, -(size+step-1)/step*step)
	for i := 0; folds && i < len(e.Outputs); i++ {
		e.store(i, lanes)
	}
}

func (e *evaluator[T]) advance(axis, steps int) {
	for i, strides := range e.strides {
		e.at[i] += steps * strides[axis]
	}
}

// target returns an output's array from the present place on.
func (e *evaluator[T]) target(output int) []T {
	return e.arrays[len(e.Inputs)+output][e.at[len(e.Inputs)+output]:]
}

func (e *evaluator[T]) store(output, lanes int) {
	totals := e.totals[output]
	if e.Vector >= e.kept() {
		for i := 1; i < len(totals); i++ {
			apply(e.Outputs[output].Fold, totals[:1], totals, totals[i:], nil)
		}
	}
	copy(e.target(output)[:lanes], totals)
}

func (e *evaluator[T]) body(lanes int) {
	for i, s := range e.Steps {
		dst, input := e.scratch[i][:lanes], s.Args[0]
		switch {
		case s.Op == Constant || e.unused[i]:
		case s.Op == Load && e.Inputs[input][e.Vector] == 0:
			fill(dst, e.arrays[input][e.at[input]])
		case s.Op == Load:
			dst = e.arrays[input][e.at[input]:][:lanes]
		default:
			apply(s.Op, dst, e.values[s.Args[0]], e.values[s.Args[1]], e.values[s.Args[2]])
			if e.Flush && s.Op.underflows() {
				flush(dst)
			}
		}
		e.values[i] = dst
	}
	for i, out := range e.Outputs {
		totals := e.totals[i][:lanes]
		switch s, isProduct := e.product(out); {
		case e.Reduced == 0:
			copy(e.target(i)[:lanes], e.values[out.Step])
		case isProduct:
			addProducts(totals, e.values[s.Args[0]], e.values[s.Args[1]], s.Op == ChainMul)
		default:
			apply(out.Fold, totals, totals, e.values[out.Step], nil)
		}
	}
}

// identity returns the number that a fold starts from.
func identity(fold Op) float64 {
	switch fold {
	case Mul:
		return 1
	case Min:
		return math.Inf(1)
	case Max:
		return math.Inf(-1)
	}
	return 0
}
