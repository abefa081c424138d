package graph

import (
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/fusion"
)

// SetTraining tells the layers that are added from now on that g is for training, so
// that they take a batch's statistics and drop at random. They draw from rng.
func (g *Graph) SetTraining(rng *rand.Rand) { g.rng = rng }

// Training reports whether g is for training.
func (g *Graph) Training() bool { return g != nil && g.rng != nil }

// Uniform returns numbers from [0, 1) that are drawn anew in each run of a graph for training.
func (g *Graph) Uniform(shape ...int) Expr {
	if !g.Training() {
		return g.Errorf("graph: Uniform: only a graph for training has random numbers")
	}
	shape = slices.Clone(shape)
	double, single := uniform[float64](g.rng), uniform[float32](g.rng)
	return apply(primitive{
		name: "Uniform", kind: arrangement, shape: shape,
		lower: func(b *builder, _ []fusion.Tensor) fusion.Tensor { return b.call(shape, true, double, single, nil) },
	}, g.Scalar(0))
}

func uniform[T Float](rng *rand.Rand) fusion.Func[T] {
	return func(out []T, _ [][]T) error {
		for i := range out {
			out[i] = T(rng.Float32())
		}
		return nil
	}
}

// Annotate keeps a value with the graph. Layers record in this way where they were used.
func (g *Graph) Annotate(note any) {
	if g.Err() == nil {
		g.annotations = append(g.annotations, note)
	}
}

// Annotations returns those of one type, in order.
func Annotations[T any](g *Graph) (all []T) {
	for i := 0; g != nil && i < len(g.annotations); i++ {
		if note, ok := g.annotations[i].(T); ok {
			all = append(all, note)
		}
	}
	return all
}
