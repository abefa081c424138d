package graph

// A Definition tells how a node is made, for programs that translate graphs.
type Definition struct {
	// Op is the name of the method of [Expr] or of the [Op] that made the node, or
	// what a stock op calls itself. It is empty for a leaf, whose values
	// [Expr.Eval] gives. Methods such as Mean and Neg show as the ops that they use.
	// Gradients bring ChainMul and ChainDiv, which give 0 for 0 × ∞, 0 / 0 and ∞ / ∞; SumTo,
	// which sums some axes; and Scatter and ScatterAlongAxis, which add into zeros.
	Op       string
	Operands []Expr
	// Settings holds the method's arguments that are not expressions, in order,
	// with axes counted from the start. Shapes are not among them; see the node's.
	// CumSum has one more, which is 1 if it runs from the end, as in a gradient.
	Settings []float64
	// Custom marks the kernel of an [Op] that has no formula, or its gradient, and Stock
	// one of Gorgonia's ops. Their names may be anything, even those of our methods.
	Custom, Stock bool
}

// Definition returns how x is made. For an op that has a [Op.Formula], it adds
// that formula to the graph and returns how its result is made.
func (x Expr) Definition() Definition {
	n := x.node
	switch {
	case n == nil || n.leaf != nil:
		return Definition{}
	case n.op != nil && n.op.Formula != nil:
		formula := n.formula()
		if formula.node != nil && formula.node.leaf != nil { // or x would pass for a leaf of its own
			return Definition{Op: "Reshape", Operands: []Expr{formula}}
		}
		return formula.Definition()
	}
	d := Definition{Op: n.name, Settings: append([]float64(nil), n.settings...), Custom: n.kind == custom, Stock: n.isStock()}
	operands := n.operands
	if n.kind == composite {
		operands = operands[:len(operands)-1]
	}
	for _, operand := range operands {
		d.Operands = append(d.Operands, operand.expr())
	}
	return d
}

// Origin names x for an error, by its op and the user's call that made it, as in
// "Solve (at main.go:12)" or "the gradient of Max (at main.go:30)".
func (x Expr) Origin() string {
	if x.node == nil {
		return "a failed expression"
	}
	return x.node.describe()
}
