package graph_test

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/internal/value"
)

// A reference is a call of a method of Expr, with what PyTorch makes of it.
// benchmarks/pytorch/golden_ops.py says what the derivatives are of.
type reference struct {
	Op            string
	Arguments     []json.RawMessage
	Shape         []int
	Results       []numbers
	First, Second numbers
}

// referenceCalls stands in for the methods whose arguments are not data alone.
var referenceCalls = map[string]any{
	"Grad":     func(x, y expr) expr { return x.MatMul(y).Tanh().Grad(x) },
	"Jacobian": func(x, y expr) expr { return x.MatMul(y).Tanh().Jacobian(x) },
	"Through":  func(x expr) expr { return x.Through(gorgonia.Tanh) },
}

func TestEveryMethodHasAReference(t *testing.T) {
	reasons := map[string]string{
		"Graph": "an accessor", "Node": "an accessor", "Shape": "an accessor", "Dim": "an accessor", "Size": "an accessor",
		"Definition": "describes a node", "Origin": "describes a node", "Eval": "runs a node",
	}
	references := testkit.Golden[reference](t, "ops")
	for method := range reflect.TypeFor[expr]().Methods() {
		found := slices.ContainsFunc(references, func(r reference) bool { return r.Op == method.Name })
		assert.True(t, found != (reasons[method.Name] != ""), "%s needs either a case in golden_ops.py or a reason here", method.Name)
	}
}

func TestOpsMatchPyTorch(t *testing.T) {
	for _, r := range testkit.Golden[reference](t, "ops") {
		t.Run(r.Op, func(t *testing.T) {
			for name, machine := range testkit.Machines() {
				g := graph.New(graph.Float64)
				results, loss := r.build(t, g)
				require.True(t, slices.Equal(r.Shape, results[0].Shape()), "shape %v, not %v", results[0].Shape(), r.Shape)
				var operands, vector []expr
				count := 0
				for _, p := range g.Params() {
					part := make(numbers, len(p.Data))
					for i := range part {
						count++
						part[i] = math.Cos(float64(count))
					}
					operands, vector = append(operands, g.Param(p)), append(vector, g.Input(part, p.Shape...))
				}
				first := testkit.Must(g.Grad(loss, operands...))(t)
				second := testkit.Must(g.HessianVectorProduct(loss, operands, vector))(t)

				got, n := machine(t, slices.Concat(first, second, results)...), len(operands)
				testkit.Close(t, r.First, slices.Concat(got[:n]...), 1e-9, "first derivatives on the "+name)
				testkit.Close(t, r.Second, slices.Concat(got[n:2*n]...), 1e-9, "second derivatives on the "+name)
				testkit.Close(t, slices.Concat(r.Results...), slices.Concat(got[2*n:]...), 1e-9, "values on the "+name)
			}
			_, loss := r.build(t, graph.New(graph.Float64))
			testkit.Close(t, r.First, gradientByBackprop(t, loss), 1e-9, "first derivatives by Backprop")
		})
	}
}

// build makes the call, whose operands become the graph's parameters.
func (r reference) build(t *testing.T, g *graph.Graph) (results []expr, loss expr) {
	f := reflect.ValueOf(referenceCalls[r.Op])
	if !f.IsValid() {
		method, ok := reflect.TypeFor[expr]().MethodByName(r.Op)
		require.True(t, ok, "no method %s", r.Op)
		f = method.Func
	}
	var arguments []reflect.Value
	for i, text := range r.Arguments {
		arguments = append(arguments, referenceArgument(t, g, f.Type().In(i), text))
	}
	call := f.Call
	if f.Type().IsVariadic() {
		call = f.CallSlice
	}
	for _, y := range call(arguments) {
		results = append(results, y.Interface().(expr))
	}
	require.NoError(t, g.Err())
	phases := make(numbers, results[0].Size())
	for i := range phases {
		phases[i] = float64(i)
	}
	return results, results[0].Add(g.Input(phases, results[0].Shape()...)).Sin().SumAll()
}

func referenceArgument(t *testing.T, g *graph.Graph, of reflect.Type, text json.RawMessage) reflect.Value {
	switch of {
	case reflect.TypeFor[expr]():
		var leaf struct{ Operand, Constant *testkit.Array }
		require.NoError(t, json.Unmarshal(text, &leaf))
		if leaf.Operand == nil {
			return reflect.ValueOf(g.Input(leaf.Constant.Data, leaf.Constant.Shape...))
		}
		return reflect.ValueOf(g.Param(leaf.Operand.Param("operand")))
	case reflect.TypeFor[[]expr]():
		var parts []json.RawMessage
		require.NoError(t, json.Unmarshal(text, &parts))
		list := reflect.Zero(of)
		for _, part := range parts {
			list = reflect.Append(list, referenceArgument(t, g, of.Elem(), part))
		}
		return list
	}
	setting := reflect.New(of)
	require.NoError(t, json.Unmarshal(text, setting.Interface()))
	return setting.Elem()
}

// gradientByBackprop returns the gradients of all parameters, end to end.
func gradientByBackprop(t *testing.T, loss expr) (all numbers) {
	params := loss.Graph().Params()
	b := testkit.Must(loss.Graph().Backprop(loss, params...))(t)
	testkit.Must(b.Run())(t)
	for i, w := range b.Weights() {
		grad := make(numbers, len(params[i].Data))
		require.NoError(t, value.Copy(grad, testkit.Must(w.Grad())(t)))
		all = append(all, grad...)
	}
	return all
}
