package fusion

import "slices"

// A buffer is memory that one step writes, or an input.
type buffer struct {
	size    int
	frozen  bool
	input   bool
	lastUse int // the index of a step
	index   int // among the program's arrays
}

// A layout places an array in a buffer. A stride is 0 along an axis that the array does not vary on.
type layout struct {
	*buffer
	offset  int
	strides []int
}

// over returns the layout with the strides of its axes moved to some places among more.
func (l layout) over(places []int, rank int) layout {
	strides := make([]int, rank)
	for i, place := range places {
		strides[place] = l.strides[i]
	}
	return layout{l.buffer, l.offset, strides}
}

func rowMajorStrides(sizes []int) []int {
	strides, next := make([]int, len(sizes)), 1
	for axis, size := range slices.Backward(sizes) {
		strides[axis], next = next, next*size
	}
	return strides
}

func (l layout) isRowMajor(sizes []int) bool {
	for axis, stride := range rowMajorStrides(sizes) {
		if sizes[axis] > 1 && l.strides[axis] != stride {
			return false
		}
	}
	return true
}

// newLayout returns a layout in a new buffer, with the axes in an order whose last
// few are contiguous. If those make a long row, and padding is allowed, each row
// starts a cache line, and rows do not fall on the same few sets of the cache.
func (s *schedule) newLayout(sizes, order []int, row int, frozen bool) layout {
	const longRow, aliasing = 64, 8
	line := 64 / s.elementBytes
	l, next := layout{buffer: &buffer{frozen: frozen}, strides: make([]int, len(sizes))}, 1
	for i, axis := range slices.Backward(order) {
		if i == len(order)-1-row && row > 0 && next >= longRow {
			if next = (next + line - 1) / line * line; next%(aliasing*line) == 0 {
				next += line
			}
		}
		l.strides[axis], next = next, next*sizes[axis]
	}
	l.size = next
	return l
}

// reshaped returns the strides with which an array has another shape, if there are any.
func reshaped(sizes, strides, shape []int) (result []int, ok bool) {
	long := longAxes(sizes)
	sizes, strides, result = pick(sizes, long), pick(strides, long), make([]int, len(shape))
	from, room, stride := len(sizes), 1, 0 // room elements are evenly spaced, and in no new axis yet
	for axis, size := range slices.Backward(shape) {
		for room%size != 0 {
			if from--; room == 1 {
				stride = strides[from]
			} else if strides[from] != stride*room {
				return nil, false
			}
			room *= sizes[from]
		}
		result[axis], stride, room = stride, stride*size, room/size
	}
	return result, true
}

func ascending(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	return order
}
