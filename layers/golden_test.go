package layers_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

type goldenNetwork struct {
	Family, Case                   string
	K                              float64
	Labels                         []int
	X, Centre, Spread, Slope, Bias testkit.Array
	Want, Grad                     map[string]testkit.Array
}

func TestPresetsMatchPyTorch(t *testing.T) {
	for _, c := range testkit.Golden[goldenNetwork](t, "networks") {
		for name, machine := range testkit.Machines() {
			t.Run(c.Family+"/"+c.Case+"/"+name, func(t *testing.T) { c.check(t, machine) })
		}
	}
}

func (c goldenNetwork) check(t *testing.T, machine testkit.Machine) {
	spec, err := models.Preset(c.Family)
	require.NoError(t, err)
	if _, ok := spec.Membership.(layers.BoundedGaussian); ok {
		spec.Membership = layers.BoundedGaussian{K: c.K}
	}
	g := graph.New(graph.Float64)
	x, target := g.Param(c.X.Param("x")), testkit.OneHot(g, c.Labels, c.Bias.Shape[1])
	a := layers.Antecedent{Membership: spec.Membership, TNorm: spec.TNorm, Centre: c.Centre.Param("centre"), Spread: c.Spread.Param("spread")}
	consequent := &layers.Consequent{Order: 1, Slope: c.Slope.Param("slope"), Bias: c.Bias.Param("bias")}
	z := a.LogFiring(x)
	w := spec.Normaliser.Weights(z)
	y := consequent.Output(x, w)
	loss := spec.ClassLoss.Of(y, target)

	grads, err := g.Grad(loss, x, g.Param(a.Centre), g.Param(a.Spread), g.Param(consequent.Slope), g.Param(consequent.Bias))
	require.NoError(t, err)
	got := machine(t, append([]graph.Expr{z, w, y, loss}, grads...)...)
	for i, name := range []string{"log_firing", "weights", "output", "loss"} {
		testkit.Close(t, c.Want[name].Data, got[i], 1e-9, name)
	}
	for i, name := range []string{"x", "centre", "spread", "slope", "bias"} {
		testkit.Close(t, c.Grad[name].Data, got[4+i], 1e-9, "gradient of "+name)
	}
}
