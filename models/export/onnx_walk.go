package export

import (
	"cmp"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// Our graphs have fixed shapes, and an ONNX graph must take any number of rows.
// So a formula is built for two numbers of rows, and both graphs are walked in
// step: the axes that differ are those that grow. Neither number is 1, since an
// axis of that length can make for another graph. They have no common factor, and
// are far enough apart that a rounded half or root of them differs too.
var sampleRows = [2]int{2, 11}

// A twin is the same node in both graphs.
type twin [2]graph.Expr

// A node is an op of the formula, or a leaf.
type node struct {
	twin
	op            string
	custom, stock bool // see [graph.Definition]
	operands      []*node
	settings      []float64
	shape         []int  // with anyRows for the axis that grows
	perRow        int    // that axis's length for each row; 0 for a constant, which has none
	name          string // of its value in the program, once that is there
}

// A translator adds a formula to a program. Its first error sticks.
type translator struct {
	*program
	nodes map[twin]*node
	err   error
}

// translate adds what build makes of x [rows, columns], and returns the result.
func (p *program) translate(x string, columns int, build func(x graph.Expr) graph.Expr) (string, error) {
	var input, result twin
	for i, rows := range sampleRows {
		// The cells differ, so that a number that was read from them cannot pass for a constant.
		g, cells := graph.New(graph.Float64), make([]float64, rows*columns)
		for j := range cells {
			cells[j] = 1 / float64(rows+j)
		}
		input[i] = g.Input(cells, rows, columns)
		if result[i] = build(input[i]); g.Err() != nil {
			return "", g.Err()
		}
	}
	t := &translator{program: p, nodes: map[twin]*node{input: {twin: input, shape: []int{anyRows, columns}, perRow: 1, name: x}}}
	y := t.value(t.visit(result))
	return y, cmp.Or(input[0].Graph().Err(), input[1].Graph().Err(), t.err)
}

func (t *translator) refuse(n *node, reason string) string {
	t.err = cmp.Or(t.err, inexpressible("%s %s", n.twin[0].Origin(), reason))
	return ""
}

const mixesRows = "mixes rows, or depends on their number"

// visit returns the node for a twin, with all those below it.
func (t *translator) visit(x twin) *node {
	if n, ok := t.nodes[x]; ok {
		return n
	}
	d, other := x[0].Definition(), x[1].Definition()
	n := &node{twin: x, op: d.Op, custom: d.Custom, stock: d.Stock, settings: d.Settings, shape: x[0].Shape()}
	t.nodes[x] = n
	if !sameOp(d, other) || len(d.Operands) != len(other.Operands) {
		t.refuse(n, mixesRows)
		return n
	}
	// The operands come first, so that the first op to go wrong is the one that is named.
	for i := range d.Operands {
		if !d.Stock || !isStockSize(d.Op) {
			n.operands = append(n.operands, t.visit(twin{d.Operands[i], other.Operands[i]}))
		}
	}
	if t.err == nil && (!n.findGrowth() || !n.hasSettings(other.Settings) || n.joinsRows()) {
		t.refuse(n, mixesRows)
	}
	return n
}

// sameOp passes over the numbers in the name of a stock op that may hold a shape.
func sameOp(a, b graph.Definition) bool {
	if a.Stock && b.Stock {
		return wholeNumber.ReplaceAllString(a.Op, "") == wholeNumber.ReplaceAllString(b.Op, "")
	}
	return a.Op == b.Op && a.Custom == b.Custom
}

// proportional reports whether a number of each graph is the same multiple of its rows.
func proportional(a, b int) bool { return a*sampleRows[1] == b*sampleRows[0] }

// findGrowth marks the axis that grows. It reports false unless there is at most one, in proportion to the rows.
func (n *node) findGrowth() bool {
	larger := n.twin[1].Shape()
	if len(larger) != len(n.shape) {
		return false
	}
	for axis, length := range n.shape {
		if length == larger[axis] {
			continue
		}
		if n.perRow > 0 || !proportional(length, larger[axis]) {
			return false
		}
		n.shape[axis], n.perRow = anyRows, length/sampleRows[0]
	}
	return true
}

// hasSettings reports whether the second graph's settings mean what the first's do.
func (n *node) hasSettings(other []float64) bool {
	if n.op == "Slice" && n.settings != nil && n.shape[int(n.settings[0])] == anyRows { // its bounds grow too
		return n.settings[0] == other[0] && proportional(int(n.settings[1]), int(other[1]))
	}
	return slices.EqualFunc(n.settings, other, sameBits)
}

// joinsRows reports whether an op does away with the axis that grows, or works along it.
func (n *node) joinsRows() bool {
	switch {
	case n.perRow == 0:
		return slices.ContainsFunc(n.operands, func(operand *node) bool { return operand.perRow > 0 })
	case n.stock:
		axis, ok := stockSoftmaxAxis(n)
		return ok && n.shape[axis] == anyRows
	case n.custom:
		return false
	}
	switch n.op {
	case "Softmax", "LogSoftmax", "CumSum", "ArgSort", "Scatter", "ScatterAlongAxis":
		return n.shape[int(n.settings[0])] == anyRows
	case "Take", "TakeAlongAxis":
		return n.operands[0].shape[int(n.settings[0])] == anyRows
	}
	return false
}

// value returns the name of a node's value, adding what it needs to the program.
func (t *translator) value(n *node) string {
	switch {
	case n.name != "" || t.err != nil:
	case n.perRow == 0:
		n.name = t.constant(n)
	case n.operands == nil:
		n.name = t.repeated(n)
	case n.custom:
		t.refuse(n, "runs a kernel in Go; give its graph.Op a Formula")
	case n.stock:
		n.name = t.stock(n)
	case primitives[n.op] == nil:
		t.refuse(n, "needs an operator for "+n.op+", which ONNX lacks")
	default:
		n.name = primitives[n.op](t.program, call{n, t.values(n.operands)})
	}
	return n.name
}

func (t *translator) values(nodes []*node) (names []string) {
	for _, n := range nodes {
		names = append(names, t.value(n))
	}
	return names
}

// evaluate returns a node's elements in both graphs.
func (t *translator) evaluate(n *node) (values [2][]float64) {
	for i, x := range n.twin {
		var err error
		values[i], err = x.Eval()
		t.err = cmp.Or(t.err, err)
	}
	return values
}

// constant returns the initialiser for a node that the input has no part in.
func (t *translator) constant(n *node) string {
	values := t.evaluate(n)
	if !slices.EqualFunc(values[0], values[1], sameBits) {
		return t.refuse(n, mixesRows)
	}
	return t.tensor(values[0], n.shape...)
}

// repeated returns a leaf that is the same all along its growing axis, as [graph.Graph.Zeros] is.
func (t *translator) repeated(n *node) string {
	axis := slices.Index(n.shape, anyRows)
	first := n.twin[0].Slice(axis, 0, 1)
	once, err := first.Eval()
	t.err = cmp.Or(t.err, err)
	for i, values := range t.evaluate(n) {
		x := n.twin[i]
		all, err := x.Graph().Constant(once, first.Shape()...).BroadcastTo(x.Shape()...).Eval()
		if t.err = cmp.Or(t.err, err); !slices.EqualFunc(all, values, sameBits) {
			return t.refuse(n, mixesRows)
		}
	}
	return t.expand(t.tensor(once, first.Shape()...), n.shape, n.perRow)
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
