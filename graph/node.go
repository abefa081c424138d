package graph

import (
	"fmt"
	"hash"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
)

// A kind tells how a primitive's result is related to its operands.
type kind uint8

const (
	elementwise kind = iota + 1 // the operands broadcast
	reduction                   // along axes
	contraction                 // of matrices, whose leading axes broadcast
	arrangement                 // of the operands' own elements
	composite                   // its last operand is its formula, which only its derivative improves on
	custom                      // a user's Op, or its gradients
)

// A primitive is one use of an operation: how to compute it, and how to differentiate it.
type primitive struct {
	name     string
	kind     kind
	shape    []int
	settings []float64 // see Definition
	lower    lowerer
	// derivatives has one for each operand, which is nil or absent if no gradient passes.
	derivatives []derivative
}

// A lowerer tells the compiler how to compute a result from the operands.
type lowerer func(b *builder, in []fusion.Tensor) fusion.Tensor

// A derivative returns the gradient of an operand from that of the result y, as
// an expression. It is summed afterwards over the axes that the operand was stretched along.
type derivative func(up, y Expr) Expr

// A node is a Gorgonia node as we know it. If it is a primitive's, it is also its gorgonia.Op.
type node struct {
	primitive // of a leaf or a stock node, only the name and the shape
	graph     *Graph
	gorgonia  *gorgonia.Node
	operands  []*node
	serial    int
	origin    origin

	leaf *leaf
	op   *customOp
	tape executable // computes this node alone, for the tape machine
}

func (n *node) isStock() bool { return n.kind == 0 && n.leaf == nil }

// stockType returns the Go type of a stock node's op, such as "gorgonia.sumOp".
func (n *node) stockType() string {
	return strings.TrimPrefix(fmt.Sprintf("%T", n.gorgonia.Op()), "*")
}

// isStockGradient reports whether a stock node is a backward kernel of Gorgonia's. Such
// an op embeds its forward op, and so claims that op's derivative as its own.
func (n *node) isStockGradient() bool {
	name := n.stockType()
	return strings.HasPrefix(name, "gorgonia.") && strings.Contains(name, "Diff")
}

func (n *node) expr() Expr { return Expr{n.graph, n} }

// apply adds the node of a primitive.
func apply(p primitive, operands ...Expr) Expr {
	g := graphOf(operands)
	if !g.owns(p.name, operands...) {
		return Expr{graph: g}
	}
	if _, err := sizeOf(p.shape); err != nil {
		return g.Errorf("graph: %s: %w", p.name, err)
	}
	n := &node{primitive: p, graph: g, operands: make([]*node, len(operands))}
	children := make(gorgonia.Nodes, len(operands))
	for i, x := range operands {
		n.operands[i], children[i] = x.node, x.node.gorgonia
	}
	return g.add(n, gorgonia.WithOp(n), gorgonia.WithChildren(children))
}

func graphOf(exprs []Expr) *Graph {
	for _, x := range exprs {
		if x.graph != nil {
			return x.graph
		}
	}
	return nil
}

// add gives a node its place in Gorgonia's graph.
func (g *Graph) add(n *node, options ...gorgonia.NodeConsOpt) Expr {
	n.serial, n.origin = len(g.nodes.AllNodes()), g.origin()
	g.indexNext()
	n.gorgonia = gorgonia.NewUniqueNode(append(options, gorgonia.In(g.nodes), gorgonia.WithType(g.typeOf(n.shape)), gorgonia.WithShape(n.shape...))...)
	return Expr{g, n}
}

// indexNext tells Gorgonia where its next node will stand. It would otherwise search
// all nodes for it, so that building a graph took quadratic time. Its index is
// private; in a version that has another, this does nothing.
func (g *Graph) indexNext() {
	fields := reflect.ValueOf(g.nodes).Elem()
	index, counter := fields.FieldByName("byID"), fields.FieldByName("counter")
	if index.IsValid() && index.Type() == reflect.TypeFor[map[int64]int]() && counter.Kind() == reflect.Uint && !index.IsNil() {
		(*(*map[int64]int)(index.Addr().UnsafePointer()))[int64(counter.Uint())] = len(g.nodes.AllNodes())
	}
}

func (n *node) String() string       { return n.name }
func (n *node) Arity() int           { return len(n.operands) }
func (n *node) ReturnsPtr() bool     { return false }
func (n *node) CallsExtern() bool    { return false }
func (n *node) OverwritesInput() int { return -1 }

// Hashcode and WriteHash go by the serial number, since Gorgonia merges ops that hash alike.
func (n *node) Hashcode() uint32 { return uint32(n.serial) }
func (n *node) WriteHash(h hash.Hash) {
	_, _ = h.Write(strconv.AppendInt([]byte(n.name), int64(n.serial), 10))
}

// Type returns a new value each time, because Gorgonia recycles it, and avoids
// the variable 'b', which Gorgonia takes for the result.
func (n *node) Type() hm.Type {
	types := make([]hm.Type, 0, len(n.operands)+1)
	for i := range n.operands {
		types = append(types, hm.TypeVariable('c'+rune(i)))
	}
	return hm.NewFnType(append(types, n.graph.typeOf(n.shape))...)
}

func (n *node) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	return slices.Clone(n.shape), nil
}

// Do recovers because the tape machine calls it on a goroutine of its own,
// where a panic would end the process.
func (n *node) Do(values ...gorgonia.Value) (_ gorgonia.Value, err error) {
	defer guard.Recover(n.name, &err)
	if n.tape == nil {
		b := newBuilder(n.graph.precision, false)
		in := make([]fusion.Tensor, len(n.operands))
		for i, operand := range n.operands {
			in[i] = b.Input(operand.shape, false)
		}
		n.tape = b.compile(n.lower(b, in))
	}
	for i, v := range values {
		if err := n.tape.bind(i, v, product(n.operands[i].shape)); err != nil {
			return nil, fmt.Errorf("%s: %w", n.name, err)
		}
	}
	if err := n.tape.Run(); err != nil {
		return nil, err
	}
	return n.tape.value(n.shape), nil
}

// DiffWRT tells which operands a gradient passes to.
func (n *node) DiffWRT(int) []bool {
	if n.isStock() && !n.isStockGradient() {
		if n.stockType() == "gorgonia.sliceIncrOp" { // the gradient of a slice, which names the wrong operand
			return []bool{false, true}
		}
		if op, ok := n.gorgonia.Op().(gorgonia.SDOp); ok {
			return op.DiffWRT(len(n.operands))
		}
	}
	flags := make([]bool, len(n.operands))
	for i := range flags {
		flags[i] = n.isStock() || n.op != nil || i < len(n.derivatives) && n.derivatives[i] != nil
	}
	return flags
}

// SymDiff serves gorgonia.Grad.
func (n *node) SymDiff(_ gorgonia.Nodes, _, up *gorgonia.Node) (gorgonia.Nodes, error) {
	nodes := make(gorgonia.Nodes, len(n.operands))
	for i, grad := range n.partials(n.graph.Wrap(up), n.DiffWRT(0)) {
		nodes[i] = grad.Node()
	}
	return nodes, errs.Wrap(n.graph.Err(), "graph")
}
