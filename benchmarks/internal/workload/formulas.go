package workload

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// Formulas returns biodeg with other sets and t-norms: three that a user writes, and three built in.
func Formulas() []Workload {
	with := func(name string, m layers.Membership, t layers.TNorm) Workload {
		w := Articles()[0]
		w.Name, w.Spec.Membership, w.Spec.TNorm = name, m, t
		return w
	}
	mean := layers.GeometricMean{}
	return []Workload{
		with("custom", cauchy{}, mean),
		with("user-gaussian", gaussian{}, mean),
		with("user-tnorm", sech{}, clayton{0.5}),
		with("bell", layers.Bell{}, mean),
		with("triangle", layers.Triangle{}, mean),
		with("dombi", layers.Gaussian{}, layers.Dombi{Q: 2}),
	}
}

// cauchy is 1 / (1 + u²), for u = (x - c) / s.
type cauchy struct{}

func (cauchy) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	return x.Sub(centre).Div(spread).Square().Log1p().Neg()
}

// gaussian is exp(-u² / 2).
type gaussian struct{}

func (gaussian) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	return x.Sub(centre).Div(spread).Square().Scale(-0.5)
}

// sech is 1 / cosh(u).
type sech struct{}

func (sech) LogDegree(x, centre, spread graph.Expr) graph.Expr {
	u := x.Sub(centre).Div(spread)
	return u.Sub(u.Scale(2).Softplus()).Shift(math.Ln2)
}

// clayton is the t-norm (Σ μ^-p - D + 1)^(-1/p).
type clayton struct{ p float64 }

func (c clayton) LogFiring(l graph.Expr) graph.Expr {
	return l.Scale(-c.p).Expm1().Sum(-1).Log1p().Scale(-1 / c.p)
}
