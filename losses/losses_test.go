package losses_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

type (
	expr    = graph.Expr
	numbers = []float64
	loss    = func(student, teacher, target expr, tau float64) expr
)

var terms = map[string]loss{
	"kd":   func(z, u, _ expr, tau float64) expr { return losses.KD(z, u, tau) },
	"tckd": losses.TCKD,
	"nckd": losses.NCKD,
	"js":   func(z, u, _ expr, tau float64) expr { return losses.JensenShannon(z, u, tau) },
	"mse":  func(z, u, _ expr, tau float64) expr { return losses.LogitMSE(z, u, tau) },
}

func whole(d losses.Distillation) loss {
	return func(z, u, y expr, _ float64) expr { return d.Of(z, u, y) }
}

// oneRow returns a loss and its gradient, having checked that none reaches the teacher.
func oneRow(t *testing.T, f loss, student, teacher numbers, class int, tau float64) (float64, numbers) {
	g, classes := graph.New(graph.Float64), len(student)
	z, u := g.Input(student, 1, classes), g.Input(teacher, 1, classes)
	value := f(z, u, testkit.OneHot(g, []int{class}, classes), tau)
	grads, err := g.Grad(value, z, u)
	require.NoError(t, err)
	got := testkit.OnRunner(t, value, grads[0], grads[1])
	require.Equal(t, make(numbers, classes), got[2])
	return got[0][0], got[1]
}

func ExampleKD() {
	g := graph.New(graph.Float64)
	student, teacher := g.Input([]float64{0.5, 0.5}, 1, 2), g.Input([]float64{0.75, 0.25}, 1, 2)
	kl, err := losses.KD(student.Log(), teacher.Log(), 1).Eval()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", kl[0])
	// Output: 0.130812
}

func TestPlainLosses(t *testing.T) {
	for loss, want := range map[losses.Loss]float64{
		losses.HalfSquaredError{}: (1 + 1 + 1e8) / 4.0,
		losses.MeanSquaredError{}: (1 + 1 + 1e8) / 6.0,
		losses.CrossEntropy{}:     (math.Log(3) + 1e4) / 2,
	} {
		g := graph.New(graph.Float64)
		got := testkit.OnRunner(t, loss.Of(g.Input(numbers{0, 0, 0, 1e4, 0, 0}, 2, 3), testkit.OneHot(g, []int{0, 1}, 3)))
		assert.InEpsilon(t, want, got[0][0], 1e-15, "%T", loss)

		_, err := loss.Of(g.Zeros(2, 3), g.Zeros(2, 1)).Eval()
		assert.ErrorContains(t, err, "shapes [2 3] and [2 1]", "%T must not broadcast", loss)
	}
}

func TestDistillationMatchesPyTorch(t *testing.T) {
	for _, c := range testkit.Golden[struct {
		Case             string
		Tau              float64
		Student, Teacher testkit.Array
		Labels           []int
		Want, Grad       map[string]testkit.Array
	}](t, "distillation") {
		for term, want := range c.Want {
			for name, machine := range testkit.Machines() {
				g := graph.New(graph.Float64)
				z := g.Param(c.Student.Param("student"))
				value := terms[term](z, g.Param(c.Teacher.Param("teacher")), testkit.OneHot(g, c.Labels, z.Dim(1)), c.Tau)
				grads, err := g.Grad(value, z)
				require.NoError(t, err)
				got, what := machine(t, value, grads[0]), c.Case+", "+term+", "+name
				testkit.Close(t, want.Data, got[0], 1e-9, what)
				testkit.Close(t, c.Grad[term].Data, got[1], 1e-9, what+", gradient")
			}
		}
	}
}

func TestAWorkedExample(t *testing.T) {
	z, u := numbers{1, 2, 0.5, -1}, numbers{0.2, 1.5, 2, -0.5}
	soften := func(logits numbers) numbers {
		return testkit.OnRunner(t, graph.New(graph.Float64).Input(logits, 4).Scale(0.5).Softmax(0))[0]
	}
	for term, want := range map[string]float64{
		"kd": 0.116645484, "tckd": 0.029927041, "nckd": 0.126608237,
		"mse": (0.64 + 0.25 + 2.25 + 0.25) / 4, "js": stat.JensenShannon(soften(z), soften(u)),
	} {
		got, _ := oneRow(t, terms[term], z, u, 1, 2)
		assert.InDelta(t, want, got, 1e-8, term)
		if term != "tckd" && term != "nckd" {
			got, _ = oneRow(t, whole(losses.Distillation{Form: losses.Form(term), Tau: 2, Zeta: 3, Phi: 1}), z, u, 1, 2)
			assert.InDelta(t, 0.495181898+3*want, got, 1e-8, "%s with cross-entropy", term)
		}
	}
	got, grad := oneRow(t, whole(losses.Distillation{Form: losses.FormDKD, Tau: 2, Zeta: 1, Lambda: 2, Phi: 5, TauSquared: true}), z, u, 1, 2)
	assert.InDelta(t, 3.608483549, got, 1e-8)
	assert.InDeltaSlice(t, numbers{1.912652822, -1.714029935, -0.318036702, 0.119413815}, grad, 1e-8)
}

func TestKDSplitsIntoTCKDAndNCKD(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 60 {
		classes, size := 2+trial%4, []float64{1, 30, 1e4}[trial%3]
		z, u := make(numbers, classes), make(numbers, classes)
		for c := range z {
			z[c], u[c] = size*rng.NormFloat64(), size*rng.NormFloat64()
		}
		kd, kdGrad := oneRow(t, terms["kd"], z, u, 1, 2)
		tckd, tckdGrad := oneRow(t, losses.TCKD, z, u, 1, 2)
		nckd, nckdGrad := oneRow(t, losses.NCKD, z, u, 1, 2)
		var odds float64
		for _, logit := range u {
			odds += math.Exp((logit - u[1]) / 2)
		}
		rest := 1 - 1/odds
		assert.InDelta(t, kd, tckd+rest*nckd, 1e-8)
		for c := range z {
			assert.InDelta(t, kdGrad[c], tckdGrad[c]+rest*nckdGrad[c], 1e-8)
		}
		if classes == 2 {
			assert.Equal(t, []numbers{{0}, {0, 0}}, []numbers{{nckd}, nckdGrad})
			assert.InDelta(t, kd, tckd, 1e-15*max(1, kd))
		}
	}
}

func TestSmoothedTargetsNameTheSameClass(t *testing.T) {
	for _, term := range []loss{losses.TCKD, losses.NCKD} {
		smoothed := func(z, u, y expr, tau float64) expr { return term(z, u, y.Scale(0.7).Shift(0.1), tau) }
		want, _ := oneRow(t, term, numbers{1, 2, 4}, numbers{3, 1, 0}, 1, 2)
		got, _ := oneRow(t, smoothed, numbers{1, 2, 4}, numbers{3, 1, 0}, 1, 2)
		assert.Equal(t, want, got)
	}
}

func TestHugeLogits(t *testing.T) {
	got, grad := oneRow(t, losses.TCKD, numbers{800, 0, 0}, numbers{0, 0, 0}, 0, 1)
	assert.InDelta(t, 532.2347, got, 1e-4)
	assert.InDeltaSlice(t, numbers{2.0 / 3, -1.0 / 3, -1.0 / 3}, grad, 1e-12)

	got, _ = oneRow(t, losses.NCKD, numbers{1e4, 0, 0}, numbers{1e4, math.Log(3), 0}, 0, 1)
	assert.InDelta(t, 0.130812, got, 1e-6, "the target class must not leak into the rest")
	got, _ = oneRow(t, terms["js"], numbers{1e4, -1e4}, numbers{-1e4, 1e4}, 0, 1)
	assert.InDelta(t, math.Ln2, got, 1e-12)
}

func TestSenselessSettingsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*losses.Distillation){
		"temperature must be positive": func(d *losses.Distillation) { d.Tau = 0 },
		"not negative":                 func(d *losses.Distillation) { d.Lambda = -1 },
		"finite":                       func(d *losses.Distillation) { d.Phi = math.NaN() },
		"all the weights":              func(d *losses.Distillation) { d.Form, d.Zeta, d.Phi = losses.FormKD, 0, 0 },
		"none of kd":                   func(d *losses.Distillation) { d.Form = "kl" },
		"at least two classes":         func(*losses.Distillation) {},
	} {
		d, z := losses.DefaultDistillation(), graph.New(graph.Float64).Zeros(2, 1)
		change(&d)
		_, err := d.Of(z, z, z).Eval()
		assert.ErrorContains(t, err, want)
	}
}
