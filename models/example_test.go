package models_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func Example() {
	data, err := datasets.Load("iris")
	if err != nil {
		log.Fatal(err)
	}
	model, err := models.HTSK().Fit(context.Background(), data)
	if err != nil {
		log.Fatal(err)
	}
	prediction, err := model.Predict(data.Subset([]int{0, 60, 120}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(prediction.Labels)
	// Output: [setosa versicolor virginica]
}

// Cauchy is the set (1 + ((x-c)/s)²)^-Power. It needs no gradient code.
type Cauchy struct{ Power float64 }

func (c Cauchy) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	return x.Sub(centre).Div(spread).Square().Log1p().Scale(-c.Power)
}

func ExampleRegister() {
	if err := models.Register("example.cauchy", Cauchy{}); err != nil {
		log.Fatal(err)
	}
	data, err := datasets.Load("wine")
	if err != nil {
		log.Fatal(err)
	}
	spec := models.HTSK()
	spec.Membership = Cauchy{Power: 2}
	model, err := spec.Fit(context.Background(), data)
	if err != nil {
		log.Fatal(err)
	}

	var file bytes.Buffer
	if err := model.Save(&file); err != nil {
		log.Fatal(err)
	}
	if model, err = models.Load(&file); err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Summary().Membership, model.Summary().TrainingScore > 0.95)
	// Output: example.cauchy(Power=2) true
}

// A trainer minimises any loss built with package graph: here, a line's.
func ExampleTrainer() {
	x := mat.NewDense(4, 1, []float64{0, 1, 2, 3})
	y := mat.NewDense(4, 1, []float64{1, 3, 5, 7})
	line := layers.NewDense(1, 1, rand.New(rand.NewPCG(0, 0)))

	settings := models.HTSK().Training
	settings.Rate, settings.Epochs = models.FixedRate(0.1), 500
	trainer, err := models.NewTrainer(models.Problem{
		Data: []*mat.Dense{x, y},
		Loss: func(batch []graph.Expr, _ bool) graph.Expr {
			return losses.MeanSquaredError{}.Of(line.Output(batch[0]), batch[1])
		},
	}, settings)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := trainer.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("y = %.3f x + %.3f\n", line.Weight.Data[0], line.Bias.Data[0])
	// Output: y = 2.000 x + 1.000
}

// A draft lets the loss be changed, here by a penalty on the slopes, and still gives an ordinary model.
func ExampleDraft() {
	data, err := datasets.Load("wine")
	if err != nil {
		log.Fatal(err)
	}
	draft, err := models.HTSK().Prepare(data, nil)
	if err != nil {
		log.Fatal(err)
	}
	problem := draft.Problem()
	plain := problem.Loss
	problem.Loss = func(batch []graph.Expr, training bool) graph.Expr {
		slope := batch[0].Graph().Param(draft.Network.Consequent.Slope)
		return plain(batch, training).Add(slope.Square().SumAll().Scale(1e-3))
	}
	model, err := draft.Fit(context.Background(), problem)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Summary().Rules, model.Summary().TrainingScore > 0.95)
	// Output: 10 true
}
