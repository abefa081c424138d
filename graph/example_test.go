package graph_test

import (
	"fmt"
	"log"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

func Example() {
	g := graph.New(graph.Float64)
	x := g.Input([]float64{1, 2, 3, 4, 5, 6}, 3, 2)
	centre := g.Param(graph.NewParam("centre", graph.Centre, 2))
	loss := x.Sub(centre).Square().SumAll() // centre is stretched over the rows

	grads, err := g.Grad(loss, centre)
	if err != nil {
		log.Fatal(err)
	}
	runner, err := g.Compile(loss, grads[0])
	if err != nil {
		log.Fatal(err)
	}
	if err := runner.Run(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(runner.Output(0), runner.Output(1))
	// Output: [91] [-18 -24]
}

func ExampleGraph_Err() {
	g := graph.New(graph.Float64)
	g.Zeros(3, 2).Add(g.Zeros(4)).Exp().SumAll() // the first error sticks
	fmt.Println(g.Err())
	// Output: graph: Add: shapes [3 2] and [4] do not broadcast (at example_test.go:33)
}

func ExampleRunner_FindNaN() {
	g := graph.New(graph.Float64)
	logs := g.Input([]float64{4, -1}, 2).Log()
	runner, err := g.Compile(logs.Square().SumAll())
	if err != nil {
		log.Fatal(err)
	}
	if err := runner.Run(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(runner.FindNaN())
	// Output: graph: the first NaN comes from Log (at example_test.go:40)
}

func ExampleExpr_Grad() {
	x := graph.New(graph.Float64).Input([]float64{1, 2, 3}, 3)
	y := x.Square().Mul(x)
	fmt.Println(y.Grad(x).Eval())
	fmt.Println(y.Grad(x).Grad(x).Eval())
	// Output:
	// [3 12 27] <nil>
	// [6 12 18] <nil>
}

func ExampleExpr_Jacobian() {
	x := graph.New(graph.Float64).Input([]float64{1, 2, 3}, 3)
	hessian := x.Prod(0).Grad(x).Jacobian(x)
	fmt.Println(hessian.Shape())
	fmt.Println(hessian.Eval())
	// Output:
	// [3 3]
	// [0 3 2 3 0 1 2 1 0] <nil>
}

// The indices are an input, so one runner looks up the embeddings of every batch.
func ExampleExpr_Take() {
	g, ids := graph.New(graph.Float64), make([]float64, 2)
	table := g.Input([]float64{10, 11, 20, 21, 30, 31}, 3, 2)
	runner, err := g.Compile(table.Take(0, g.Input(ids, 2)))
	if err != nil {
		log.Fatal(err)
	}
	for _, batch := range [][]float64{{2, 0}, {1, -1}} {
		copy(ids, batch)
		if err := runner.Run(); err != nil {
			log.Fatal(err)
		}
		fmt.Println(runner.Output(0))
	}
	// Output:
	// [30 31 10 11]
	// [20 21 30 31]
}
