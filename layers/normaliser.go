package layers

import "github.com/fuzzygrad/fuzzygrad/graph"

// A Normaliser turns firing strengths into rule weights.
type Normaliser interface {
	// Weights returns weights [N,R] that sum to 1 in each row, from
	// ln(firing strength) [N,R].
	Weights(logFiring graph.Expr) graph.Expr
}

// Softmax divides each firing strength by the sum of all.
type Softmax struct{}

// Weights implements [Normaliser].
func (Softmax) Weights(z graph.Expr) graph.Expr { return z.Softmax(-1) }

// InverseLog weighs a rule by 1 / (1e-12 - z), where z is ln(firing strength):
// the defuzzification of LogTSK. The 1e-12 serves a row that lies on a centre.
type InverseLog struct{}

// Weights implements [Normaliser].
func (InverseLog) Weights(z graph.Expr) graph.Expr {
	return z.Neg().Shift(1e-12).Log().Neg().Softmax(-1)
}
