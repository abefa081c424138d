package export

import (
	"math"
	"slices"
)

func (p *program) reshape(x string, shape []int) string { return p.op("Reshape", x, p.ints(shape...)) }

func (p *program) gather(x string, axis int, indices []int) string {
	return p.apply("Gather", []string{x, p.ints(indices...)}, intAttribute("axis", axis))
}

// timesRows returns a vector of whole numbers, each times the number of rows.
func (p *program) timesRows(factors ...int) string {
	return p.op("Mul", p.ints(factors...), p.apply("Shape", []string{p.source}, intAttribute("end", 1)))
}

// expand broadcasts x to a shape, whose growing axis has some length for each row.
func (p *program) expand(x string, shape []int, perRow int) string {
	fixed, factors := slices.Clone(shape), make([]int, len(shape))
	axis := slices.Index(shape, anyRows)
	fixed[axis], factors[axis] = 0, perRow
	return p.op("Expand", x, p.op("Add", p.ints(fixed...), p.timesRows(factors...)))
}

func (p *program) slice(c call) string {
	bound := func(at int) string {
		if c.shape[c.axis()] == anyRows {
			return p.timesRows(at / sampleRows[0])
		}
		return p.ints(at)
	}
	return p.op("Slice", c.in[0], bound(c.ints()[1]), bound(c.ints()[2]), p.ints(c.axis()))
}

// indices turns numbers into indices into an axis. Any that is none becomes one
// that is out of range, so that the run fails as ours does, and a fraction is not cut off.
func (p *program) indices(x string, length int) string {
	n := p.scalar(float64(length))
	sound := p.op("And", p.op("Equal", p.op("Floor", x), x), p.op("LessOrEqual", p.op("Abs", x), n))
	return p.cast(p.op("Where", sound, x, n), typeInt64)
}

func taking(kind string) translation {
	return func(p *program, c call) string {
		return p.apply(kind, []string{c.in[0], p.indices(c.in[1], c.operands[0].shape[c.axis()])}, intAttribute("axis", c.axis()))
	}
}

// scatter lays the indices of whole slices along the axis, and repeats them for each element.
func (p *program) scatter(c call) string {
	shape, line := slices.Clone(c.shape), slices.Repeat([]int{1}, len(c.shape))
	count := c.operands[1].twin[0].Size()
	shape[c.axis()], line[c.axis()] = count, count
	c.in = []string{p.reshape(c.in[0], shape), p.expand(p.reshape(c.in[1], line), shape, c.perRow)}
	return p.scatterAlongAxis(c)
}

func (p *program) scatterAlongAxis(c call) string {
	in := []string{p.expand(p.scalar(0), c.shape, c.perRow), p.indices(c.in[1], c.shape[c.axis()]), c.in[0]}
	return p.apply("ScatterElements", in, intAttribute("axis", c.axis()), textAttribute("reduction", "add"))
}

// argSort takes NaN for +Inf, as TopK gives it no place, and then moves it last by a second sort. Both are stable.
func (p *program) argSort(c call) string {
	axis := intAttribute("axis", c.axis())
	order := func(x string) string {
		outputs := []string{p.newName("TopK"), p.newName("TopK")}
		p.applyAs(outputs, "TopK", []string{x, p.ints(c.shape[c.axis()])}, axis, intAttribute("largest", 0))
		return outputs[1]
	}
	take := func(x, indices string) string { return p.apply("GatherElements", []string{x, indices}, axis) }
	// There is one more line meanwhile, since onnxruntime's TopK ends the process if it gets none.
	growing := p.ints(slices.Index(c.shape, anyRows))
	x := p.op("Pad", c.in[0], p.ints(0, 1), p.scalar(0), growing)
	isNaN := p.op("IsNaN", x)
	first := order(p.op("Where", isNaN, p.scalar(math.Inf(1)), x))
	both := take(first, order(take(p.cast(isNaN, typeDouble), first)))
	return p.cast(p.op("Slice", both, p.ints(0), p.ints(-1), growing), typeDouble)
}
