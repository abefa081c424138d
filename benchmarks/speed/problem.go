package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/benchmarks/internal/workload"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// A problem is what a peer trains: a batch and the first parameters, with our losses in the first steps.
type problem struct {
	Workload string           `json:"workload"`
	X        array            `json:"x"`
	Labels   []int            `json:"labels"`
	Params   map[string]array `json:"params"`
	Rate     float64          `json:"rate"`
	Losses   []float64        `json:"losses"`
}

type array struct {
	Shape []int     `json:"shape"`
	Data  []float64 `json:"data"`
}

func newProblem(name string) (*problem, error) {
	const checkedSteps = 4
	w, err := workload.Named(name)
	if err != nil {
		return nil, err
	}
	spec, data := w.Plain(graph.Float64), w.Table()
	draft, err := spec.Prepare(data, nil)
	if err != nil {
		return nil, err
	}
	ours, a, c := draft.Problem(), draft.Network.Antecedent, draft.Network.Consequent
	p := &problem{Workload: name, Params: map[string]array{}, Rate: spec.Rate(ours.Shape())}
	p.X = array{[]int{w.Rows, w.Features}, ours.Data[0].RawMatrix().Data}
	for _, class := range data.Targets[0].Values {
		p.Labels = append(p.Labels, int(class))
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range c.Slope.Data { // rules that differ make the loss depend on the sets
		c.Slope.Data[i] = rng.NormFloat64() / math.Sqrt(float64(w.Features))
	}
	for name, param := range map[string]*graph.Param{"centre": a.Centre, "spread": a.Spread, "slope": c.Slope, "bias": c.Bias} {
		if param != nil {
			p.Params[name] = array{param.Shape, slices.Clone(param.Data)}
		}
	}
	trainer, err := models.NewTrainer(ours, spec.Training)
	if err != nil {
		return nil, err
	}
	p.Losses = make([]float64, checkedSteps)
	for i := range p.Losses {
		if p.Losses[i], err = trainer.Step(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// check returns an error unless a peer's losses are ours, to the rounding of its precision.
func (p *problem) check(t timing) error {
	tolerance := map[graph.Precision]float64{graph.Float64: 1e-9, graph.Float32: 1e-4}[t.Precision]
	if !slices.EqualFunc(p.Losses, t.Losses, func(ours, theirs float64) bool { return math.Abs(theirs-ours) <= tolerance*ours }) {
		return fmt.Errorf("%s in %s trains another model on %s: its losses are %v, and ours %v", t.Form, t.Precision, p.Workload, t.Losses, p.Losses)
	}
	return nil
}
