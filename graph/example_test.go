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
