package export

import "math"

// A call is one use of an op: the names of its operands, its
// [graph.Definition.Settings] and the shape of its result.
type call struct {
	in       []string
	settings []float64
	shape    []int
}

func (c call) axis() int { return int(c.settings[0]) }

func (c call) ints() []int {
	ints := make([]int, len(c.settings))
	for i, v := range c.settings {
		ints[i] = int(v)
	}
	return ints
}

// A translation adds an op to a program, and returns the name of its result.
type translation func(*program, call) string

// primitives translates the ops of package graph, by name. It keeps to the
// operators that onnxruntime has for float64 on a CPU.
var primitives = map[string]translation{
	"Add": operator("Add"), "Sub": operator("Sub"), "Mul": operator("Mul"), "Div": operator("Div"),
	"Pow": operator("Pow"), "Minimum": operator("Min"), "Maximum": operator("Max"),
	"Exp": operator("Exp"), "Log": operator("Log"), "Sqrt": operator("Sqrt"), "Abs": operator("Abs"),
	"ReLU": operator("Relu"), "Tanh": operator("Tanh"), "Ceil": operator("Ceil"), "StopGradient": operator("Identity"),
	// onnxruntime merges a MatMul with a factor next to it, which it rounds to float32.
	"MatMul": operator("Gemm"),

	"Square": unary((*program).square), "Expm1": unary((*program).expm1), "Log1p": unary((*program).log1p),
	"Log1mExp": unary((*program).log1mExp), "Sigmoid": unary((*program).sigmoid), "Softplus": unary((*program).softplus),

	"Scale":   func(p *program, c call) string { return p.op("Mul", c.in[0], p.scalar(c.settings[0])) },
	"Shift":   func(p *program, c call) string { return p.op("Add", c.in[0], p.scalar(c.settings[0])) },
	"Greater": comparison("Greater"),
	"Clamp": func(p *program, c call) string {
		return p.op("Clip", c.in[0], p.scalar(c.settings[0]), p.scalar(c.settings[1]))
	},
	"Where": func(p *program, c call) string {
		return p.op("Where", p.cast(c.in[1], typeBool), c.in[0], p.scalar(c.settings[0]))
	},

	"Sum": reduction("ReduceSum"), "Min": reduction("ReduceMin"), "Max": reduction("ReduceMax"),
	"Softmax": func(p *program, c call) string {
		_, below := p.peak(c.in[0], c.axis())
		return p.apply("Softmax", []string{below}, intAttribute("axis", c.axis()))
	},
	"LogSoftmax": func(p *program, c call) string {
		_, below := p.peak(c.in[0], c.axis())
		return p.op("Sub", below, p.logSum(below, c.axis()))
	},
	"LogSumExp": func(p *program, c call) string {
		peak, below := p.peak(c.in[0], c.axis())
		return p.reshape(p.op("Add", peak, p.logSum(below, c.axis())), c.shape)
	},

	"Reshape": func(p *program, c call) string { return p.reshape(c.in[0], c.shape) },
	"Concat":  func(p *program, c call) string { return p.apply("Concat", c.in, intAttribute("axis", c.axis())) },
	"Gather": func(p *program, c call) string {
		return p.gather(c.in[0], c.axis(), c.ints()[1:])
	},
	"Permute": func(p *program, c call) string { return p.apply("Transpose", c.in, intsAttribute("perm", c.ints())) },
}

func operator(kind string) translation {
	return func(p *program, c call) string { return p.op(kind, c.in...) }
}

func unary(f func(p *program, x string) string) translation {
	return func(p *program, c call) string { return f(p, c.in[0]) }
}

func comparison(kind string) translation {
	return func(p *program, c call) string { return p.indicator(kind, c.in...) }
}

func reduction(kind string) translation {
	return func(p *program, c call) string { return p.reduce(kind, c.in[0], c.axis()) }
}

func (p *program) reduce(kind, x string, axes ...int) string {
	return p.apply(kind, []string{x, p.ints(axes...)}, intAttribute("keepdims", 0))
}

func (p *program) reshape(x string, shape []int) string { return p.op("Reshape", x, p.ints(shape...)) }

func (p *program) gather(x string, axis int, indices []int) string {
	return p.apply("Gather", []string{x, p.ints(indices...)}, intAttribute("axis", axis))
}

func (p *program) cast(x string, dataType int) string {
	return p.apply("Cast", []string{x}, intAttribute("to", dataType))
}

// indicator returns 1 where a comparison holds, and 0 elsewhere.
func (p *program) indicator(kind string, inputs ...string) string {
	return p.cast(p.op(kind, inputs...), typeDouble)
}

func (p *program) square(x string) string { return p.op("Mul", x, x) }

// nearZero returns plain, with a correction added where |x| < 1/2.
func (p *program) nearZero(x, plain, correction string) string {
	return p.op("Where", p.op("Less", p.op("Abs", x), p.scalar(0.5)), p.op("Add", plain, correction), plain)
}

// expm1 corrects for the rounding of u = e^x: e^x - 1 ≈ (u - 1) + u (x - ln u).
func (p *program) expm1(x string) string {
	u := p.op("Exp", x)
	return p.nearZero(x, p.op("Sub", u, p.scalar(1)), p.op("Mul", u, p.op("Sub", x, p.op("Log", u))))
}

// log1p corrects for the rounding of u = 1 + x: ln(1 + x) ≈ ln u + (x - (u - 1)) / u.
func (p *program) log1p(x string) string {
	u := p.op("Add", x, p.scalar(1))
	return p.nearZero(x, p.op("Log", u), p.op("Div", p.op("Sub", x, p.op("Sub", u, p.scalar(1))), u))
}

// log1mExp is ln(-expm1(x)) above -ln 2, and log1p(-e^x) below.
func (p *program) log1mExp(x string) string {
	near, far := p.op("Log", p.op("Neg", p.expm1(x))), p.log1p(p.op("Neg", p.op("Exp", x)))
	return p.op("Where", p.op("Greater", x, p.scalar(-math.Ln2)), near, far)
}

// sigmoid is 1 / (1 + e^-x). The operator of that name loses the digits of small results.
func (p *program) sigmoid(x string) string {
	return p.op("Reciprocal", p.op("Add", p.op("Exp", p.op("Neg", x)), p.scalar(1)))
}

// softplus is max(x, 0) + log1p(e^-|x|).
func (p *program) softplus(x string) string {
	return p.op("Add", p.op("Relu", x), p.log1p(p.op("Exp", p.op("Neg", p.op("Abs", x)))))
}

// peak returns the greatest value of each line along an axis, and x less
// that. The latter is 0 at an infinite peak too, and so all along a line of -Inf.
func (p *program) peak(x string, axis int) (peak, below string) {
	peak = p.op("ReduceMax", x, p.ints(axis))
	return peak, p.op("Where", p.op("Equal", x, peak), p.scalar(0), p.op("Sub", x, peak))
}

// logSum returns ln Σ e^x along an axis, which it keeps.
func (p *program) logSum(x string, axis int) string {
	return p.op("Log", p.op("ReduceSum", p.op("Exp", x), p.ints(axis)))
}
