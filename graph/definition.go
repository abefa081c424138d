package graph

// A Definition tells how a node is made, for programs that translate graphs.
type Definition struct {
	// Op is the name of the method of [Expr] or of the [Op] that made the node, or
	// what a stock op calls itself. It is empty for a leaf, whose values
	// [Expr.Eval] gives. Methods such as Mean and Neg show as the ops that they use.
	// Gradients bring ChainMul and ChainDiv, which give 0 for 0 × ∞ and for 0 / 0; SumTo,
	// which sums some axes; and Scatter and ScatterAlongAxis, which add into zeros.
	Op       string
	Operands []Expr
	// Settings holds the method's arguments that are not expressions, in order,
	// with axes counted from the start. Shapes are not among them; see the node's.
	Settings []float64
}

// Definition returns how x is made. For an op that has a [Op.Formula], it adds
// that formula to the graph and returns how its result is made.
func (x Expr) Definition() Definition {
	n := x.node
	switch {
	case n == nil || n.leaf != nil:
		return Definition{}
	case n.op != nil && n.op.Formula != nil:
		return n.formula().Definition()
	}
	d, operands := Definition{Op: n.name, Settings: append([]float64(nil), n.settings...)}, n.operands
	if n.kind == composite {
		operands = operands[:len(operands)-1]
	}
	for _, operand := range operands {
		d.Operands = append(d.Operands, operand.expr())
	}
	return d
}
