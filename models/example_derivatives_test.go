package models_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// A TSK network learns u″ = -u, u(0) = 0, u′(0) = 1 over one period, from the
// equation alone. It never sees the solution, sin t.
func Example_differentialEquation() {
	period := func(n int) []float64 { return floats.Span(make([]float64, n), 0, 2*math.Pi) }
	times := mat.NewDense(48, 1, period(48))
	for seed := range uint64(5) {
		grid := layers.Grid{Spread: layers.SpreadPolicy{Scale: 1.5, Jitter: 0.2}}
		sets := checked(grid.Sets(layers.Examples{X: times}, 10, rand.New(rand.NewPCG(seed, 0))))
		antecedent := layers.NewAntecedent(layers.Gaussian{}, layers.Product{}, layers.Softmax{}, sets)
		consequent := checked(layers.NewConsequent(10, 1, 1, 1))
		network := func(t graph.Expr) graph.Expr { // the rules' lines read t scaled to [-1, 1]
			return consequent.Output(t.Scale(1/math.Pi).Shift(-1), antecedent.Weights(t))
		}

		loss := func(batch []graph.Expr, _ bool) graph.Expr {
			t := batch[0]
			u := network(t)
			du := u.Grad(t)
			residual := du.Grad(t).Add(u)
			initial := u.Square().Add(du.Shift(-1).Square()).Slice(0, 0, 1) // a full batch keeps t = 0 first
			return residual.Square().MeanAll().Add(initial.SumAll())
		}
		trainer := checked(models.NewTrainer(models.Problem{Data: []*mat.Dense{times}, Loss: loss}, models.Training{
			Optimizer: optimizers.Adam{Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-8},
			Rate:      models.FixedRate(0.02), Schedule: optimizers.Cosine,
			Batch: models.FullBatch, Epochs: 3000, Precision: graph.Float64,
		}))
		checked(trainer.Run(context.Background()))

		t := graph.New(graph.Float64).Input(period(1000), 1000, 1)
		rmse := checked(network(t).Sub(t.Sin()).Square().MeanAll().Sqrt().Eval())[0]
		fmt.Printf("seed %d: RMSE under 0.001: %t\n", seed, rmse < 1e-3)
	}
	// Output:
	// seed 0: RMSE under 0.001: true
	// seed 1: RMSE under 0.001: true
	// seed 2: RMSE under 0.001: true
	// seed 3: RMSE under 0.001: true
	// seed 4: RMSE under 0.001: true
}

// The response is known to rise with the dose, but 40 noisy rows suggest otherwise
// in places. A penalty on the model's derivative by the dose puts that right.
func Example_monotonicPenalty() {
	rng := rand.New(rand.NewPCG(1, 0))
	rows := mat.NewDense(40, 3, nil)
	for i := range 40 {
		dose, age := rng.Float64(), rng.Float64()
		rows.SetRow(i, []float64{dose, age, math.Tanh(8*dose-4) - age + 0.3*rng.NormFloat64()})
	}
	data := checked(checked(datasets.FromMatrix(rows.Slice(0, 40, 0, 2), "dose", "age")).WithValues("response", mat.Col(nil, 2, rows)))

	for _, strength := range []float64{0, 10} {
		spec := models.TSK()
		spec.Epochs = 1000
		draft := checked(spec.Prepare(data, nil))
		problem := draft.Problem()
		plain := problem.Loss
		problem.Loss = func(batch []graph.Expr, training bool) graph.Expr {
			x := batch[0] // the scaled dose and age
			slope := draft.Network.Output(x).Grad(x).Slice(1, 0, 1)
			return plain(batch, training).Add(slope.Neg().ReLU().MeanAll().Scale(strength))
		}
		model := checked(draft.Fit(context.Background(), problem))

		more := mat.DenseCopyOf(rows.Slice(0, 40, 0, 2))
		for i := range 40 {
			more.Set(i, 0, more.At(i, 0)+0.001)
		}
		var change mat.Dense
		change.Sub(checked(model.Predict(checked(datasets.FromMatrix(more, "dose", "age")))).Values, checked(model.Predict(data)).Values)
		fmt.Printf("strength %2.0f: rises at every row: %t, R² over 0.85: %t\n", strength, mat.Min(&change) > 0, model.Summary().TrainingScore > 0.85)
	}
	// Output:
	// strength  0: rises at every row: false, R² over 0.85: true
	// strength 10: rises at every row: true, R² over 0.85: true
}

// Nine rules learn to balance an inverted pendulum. No torque is given as a
// target: the gradient of the cost passes back through the simulation.
func Example_pendulumControl() {
	starts := mat.NewDense(9, 2, []float64{-1, -1, -1, 0, -1, 1, 0, -1, 0, 0, 0, 1, 1, -1, 1, 0, 1, 1}) // angle, speed
	sets := layers.NewSets(9, 2)
	copy(sets.Centre.Data, starts.RawMatrix().Data)
	antecedent := layers.NewAntecedent(layers.Gaussian{}, layers.Product{}, layers.Softmax{}, sets)
	consequent := checked(layers.NewConsequent(9, 2, 1, 0))

	// simulate steps θ″ = sin θ + torque, where θ is the angle from upright and the torque is within ±3.
	simulate := func(state graph.Expr, steps int) (angle, cost graph.Expr) {
		const dt = 0.1
		angle, speed, cost := state.Slice(1, 0, 1), state.Slice(1, 1, 2), state.Graph().Scalar(0)
		for range steps {
			state = angle.Concat(1, speed)
			torque := consequent.Output(state, antecedent.Weights(state)).Tanh().Scale(3)
			speed = speed.Add(angle.Sin().Add(torque).Scale(dt))
			angle = angle.Add(speed.Scale(dt))
			cost = cost.Add(angle.Square().Add(torque.Square().Scale(0.05)).MeanAll().Scale(dt))
		}
		return angle, cost
	}
	report := func(when string) {
		angle, _ := simulate(graph.New(graph.Float64).Input([]float64{0.8, 0.3, -0.5, -0.7}, 2, 2), 60)
		fmt.Printf("%s: upright after 6 s: %t\n", when, floats.Max(checked(angle.Abs().Eval())) < 0.01)
	}

	report("untrained")
	loss := func(batch []graph.Expr, _ bool) graph.Expr {
		_, cost := simulate(batch[0], 30)
		return cost
	}
	trainer := checked(models.NewTrainer(models.Problem{Data: []*mat.Dense{starts}, Loss: loss}, models.Training{
		Optimizer: optimizers.DefaultAdam(), Rate: models.FixedRate(0.05), Schedule: optimizers.Cosine,
		Batch: models.FullBatch, Epochs: 200, Precision: graph.Float64,
	}))
	checked(trainer.Run(context.Background()))
	report("trained")
	// Output:
	// untrained: upright after 6 s: false
	// trained: upright after 6 s: true
}
