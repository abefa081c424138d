package fusion

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/loop"
)

// A step writes buffers: by a kernel, by a function, or else as a copy in another layout.
type step struct {
	in, out  []layout
	kernel   *loop.Kernel
	function any
	sizes    []int // of a copy, or of a function's arrays
}

// A schedule is the steps of a program, in order.
type schedule struct {
	relaxed             bool
	elementBytes, lanes int
	steps               []step
}

func (s *schedule) add(st step) {
	for _, l := range slices.Concat(st.in, st.out) {
		l.lastUse = len(s.steps)
	}
	s.steps = append(s.steps, st)
}

// store returns the layout of a stored value, after adding the steps that it needs.
func (s *schedule) store(v *value) layout {
	switch {
	case v.layouts != nil:
	case v.kind == view:
		v.layouts = []layout{s.view(v)}
	case v.kind == call:
		st := step{function: v.function}
		for _, t := range v.sources {
			st.in, st.sizes = append(st.in, s.rowMajor(t)), append(st.sizes, product(t.shape))
		}
		v.layouts = []layout{s.newLayout(v.sizes, ascending(len(v.sizes)), 0, v.frozen)}
		st.out, st.sizes = v.layouts[:1], append(st.sizes, v.size())
		s.add(st)
	case v.kind == constant:
		s.addKernel([]*value{v})
	default:
		s.addKernel(v.group.find().members)
	}
	return v.layouts[0]
}

func (s *schedule) view(v *value) layout {
	t := v.sources[0]
	l := s.store(t.value).over(t.axes, len(t.shape))
	if v.sliceAxis >= 0 {
		shape := slices.Clone(t.shape)
		shape[v.sliceAxis] = 1
		shape[v.sliceAxis] = v.size() / product(shape)
		return layout{l.buffer, l.offset + v.start*l.strides[v.sliceAxis], pick(l.strides, longAxes(shape))}
	}
	strides, ok := reshaped(t.shape, l.strides, v.sizes)
	if !ok {
		l, strides = s.rowMajor(t), rowMajorStrides(v.sizes)
	}
	return layout{l.buffer, l.offset, strides}
}

// rowMajor returns a layout of all the elements of t, in order and with no gaps.
func (s *schedule) rowMajor(t Tensor) layout {
	v := t.value
	from := s.store(v).over(t.axes, len(t.shape))
	for _, l := range v.layouts {
		if l = l.over(t.axes, len(t.shape)); l.isRowMajor(t.shape) {
			return l
		}
	}
	to := s.newLayout(t.shape, ascending(len(t.shape)), 0, v.frozen)
	s.add(step{in: []layout{from}, out: []layout{to}, sizes: t.shape})
	v.layouts = append(v.layouts, layout{to.buffer, 0, pick(to.strides, t.axes)})
	return to
}

// withInnermost returns a layout of v in which some of its axes, in order, make one contiguous run.
func (s *schedule) withInnermost(v *value, run []int) layout {
	if l, ok := v.withInnermost(run); ok {
		return l
	}
	from := v.layouts[0]
	order := slices.DeleteFunc(ascending(len(v.sizes)), func(axis int) bool { return slices.Contains(run, axis) })
	slices.SortStableFunc(order, func(a, b int) int { return from.strides[b] - from.strides[a] }) // so that merged axes stay so
	to := s.newLayout(v.sizes, append(order, run...), len(run), v.frozen)
	s.add(step{in: []layout{from}, out: []layout{to}, sizes: v.sizes})
	v.layouts = append(v.layouts, to)
	return to
}

func (v *value) withInnermost(run []int) (layout, bool) {
	for _, l := range v.layouts {
		if slices.Equal(pick(l.strides, run), rowMajorStrides(pick(v.sizes, run))) {
			return l, true
		}
	}
	return layout{}, false
}
