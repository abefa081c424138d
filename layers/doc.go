// Package layers holds the parts of a Takagi-Sugeno-Kang fuzzy network, as
// expressions of package graph.
//
// For N rows, D features, R rules and C outputs, a network computes
//
//	l = Membership.LogDegree(x, centre, spread)  [N,R,D]  ln(membership)
//	z = TNorm.LogFiring(l)                       [N,R]    ln(firing strength)
//	w = Normaliser.Weights(z)                    [N,R]    rule weights
//	y = Σ_r w[n,r] f[r,c](x[n])                  [N,C]    outputs
//
// An [Antecedent] does the first three steps and a [Consequent] the last.
// Degrees stay in the log domain and are never floored, so a product of
// thousands of memberships is exact.
//
// A component of your own is an expression, and needs no gradient code. Where
// both the membership and the t-norm are this package's, a fused op gives the
// same numbers without building l.
package layers
