package losses

import "github.com/fuzzygrad/fuzzygrad/graph"

// A Head is a regression [Loss] for which a network gives K numbers for each of T targets,
// such as three quantiles. Its outputs are [N,K·T]: the first number of every target, then
// the second, and so on. A model keeps its head, so one of your own needs models.Register.
type Head interface {
	Loss
	// Statistics describes the K numbers, and tells which of them is the prediction. That one is a [Value].
	Statistics() (all []Statistic, prediction int)
	// Output returns the statistics [N,K·T] of the scaled targets, for the network's outputs.
	Output(outputs graph.Expr) graph.Expr
}

// A Likelihood is a [Head] whose outputs describe a distribution. An update with new rows holds them
// near the earlier model's by their divergence, and those of other heads by their squared distance.
type Likelihood interface {
	Head
	// Divergence returns the mean over the rows of KL(from ‖ output), for two networks' outputs.
	Divergence(output, from graph.Expr) graph.Expr
}

// A Statistic is one of the numbers that a [Head] gives for a target.
type Statistic struct {
	Name string
	Unit Unit
	// Log tells that the network's output is the logarithm of the statistic, and not the statistic itself.
	Log bool
}

// A Unit tells what a statistic y of a scaled target, (target - offset) / scale, is for the target itself.
type Unit int

// The units.
const (
	Value     Unit = iota // y scale + offset
	Deviation             // y scale
	Variance              // y scale²
	Number                // y
)

// OnCounts is implemented by a [Loss] whose targets are counts or rates. They must
// not be negative, and are divided by their mean in place of any other scaling.
type OnCounts interface{ OnCounts() }

// Builtin returns the zero value of each [Head] of this package, by the name that it has in model files.
func Builtin() map[string]any {
	return map[string]any{"pinball": Pinball{}, "gaussian-likelihood": Gaussian{}, "poisson-likelihood": Poisson{}}
}
