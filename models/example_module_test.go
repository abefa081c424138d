package models_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
	"github.com/fuzzygrad/fuzzygrad/models/export"
)

// RBF is a network of radial basis functions. Its parameters are those in its exported fields.
type RBF struct {
	Centre, Width *graph.Param // [R,D]
	Mix           *layers.Dense
}

func (n *RBF) Output(x graph.Expr) graph.Expr {
	u := x.Unsqueeze(1).Sub(x.Graph().Param(n.Centre)).Div(x.Graph().Param(n.Width))
	return n.Mix.Output(u.Square().Mean(-1).Neg().Exp())
}

func ExampleCustom() {
	spec := models.Custom(func(s models.Setup) (layers.Module, error) {
		sets, err := layers.KMeans{Iterations: 20, Spread: layers.SpreadPolicy{Scale: 1}}.Sets(s.Data, 8, s.Rand)
		return &RBF{sets.Centre, sets.Spread, layers.NewDense(8, s.Outputs, s.Rand)}, err
	})
	ctx, data, folder := context.Background(), must(datasets.Load("wine")), must(os.MkdirTemp("", "rbf"))
	defer func() { check(os.RemoveAll(folder)) }()

	check(models.Register("mypkg.rbf", &RBF{}))
	check(must(spec.Fit(ctx, data)).SaveFile(filepath.Join(folder, "rbf.json")))
	model := must(models.LoadFile(filepath.Join(folder, "rbf.json")))
	fmt.Println(model.Summary().Network, must(model.Predict(data)).Labels[0])

	result := must(evaluate.CrossValidate(ctx, spec, data, evaluate.KFold(5, 1)))
	fmt.Println("accuracy above 95%:", result.Stat(evaluate.Accuracy).Mean > 0.95)
	check(must(export.ONNX(model)).SaveFile(filepath.Join(folder, "rbf.onnx")))
	// Output:
	// mypkg.rbf class_0
	// accuracy above 95%: true
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
