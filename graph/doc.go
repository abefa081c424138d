// Package graph builds differentiable expressions on a Gorgonia graph, and
// compiles them into fused loops.
//
// An [Expr] is a handle on a Gorgonia node. Its methods add operations that are
// named and broadcast like NumPy's. They return no error: the first one sticks to
// the [Graph], with the file and line of the call that made it, and comes back from
// [Graph.Grad], [Graph.Compile] or [Graph.Backprop].
//
// Shapes are fixed when a node is made, no axis is empty, data is row-major, and a
// negative axis counts from the end. Values cross the package's boundary as float64,
// whatever the graph's [Precision]. So do indices; see [Expr.Take].
//
// # Derivatives
//
// A gradient is an expression like any other, so it can be part of a loss and be
// differentiated again. See [Graph.Grad], [Expr.Grad], [Expr.Jacobian] and
// [Graph.HessianVectorProduct]. A derivative that does not exist is an error.
//
// In a gradient, zero times infinity is zero, so a branch that was not taken,
// or a rule that does not fire, cannot spoil it. [Runner.FindNaN] names the op
// that first gave NaN.
//
// # Running
//
// [Graph.Compile] returns a [Runner] for any nodes, and [Graph.Backprop] prepares a loss
// and its gradients for a solver. Both fuse element-wise ops with the broadcasts before
// them and the reductions after them, so a formula needs no kernel of its own. For
// what no formula can say, there is [Op].
//
// The nodes mix with stock ones through [Expr.Node], [Expr.Through] and [Graph.Wrap],
// and also work with gorgonia.Grad and the tape machine. A Graph and its
// runners belong to one goroutine at a time; separate graphs may share a
// [Param] as long as nothing writes to it.
package graph
