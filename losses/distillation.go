package losses

import (
	"errors"
	"fmt"
	"math"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// KD returns KL(p ‖ q) for p = softmax(teacher/τ) and q = softmax(student/τ)
// (Hinton, Vinyals and Dean, 2015), summed over classes and averaged over rows.
// The logits [N,C] must be finite. No gradient reaches the teacher.
func KD(student, teacher graph.Expr, tau float64) graph.Expr {
	z, u := soften("KD", student, teacher, tau)
	return divergence(u.LogSoftmax(1), z.LogSoftmax(1))
}

// TCKD is [KD] on two outcomes: the class of the one-hot target, and any other
// (Zhao et al., 2022).
func TCKD(student, teacher, target graph.Expr, tau float64) graph.Expr {
	z, u := soften("TCKD", matching("TCKD", student, target), teacher, tau)
	rest := others(target)
	split := func(logits graph.Expr) graph.Expr {
		pooled := func(keep graph.Expr) graph.Expr { return only(logits, keep).LogSumExp(1).Unsqueeze(1) }
		return pooled(rest.Neg().Shift(1)).Concat(1, pooled(rest)).LogSoftmax(1)
	}
	return divergence(split(u), split(z))
}

// NCKD is [KD] among the classes other than that of the one-hot target (Zhao et
// al., 2022). With two classes it is exactly 0.
func NCKD(student, teacher, target graph.Expr, tau float64) graph.Expr {
	z, u := soften("NCKD", matching("NCKD", student, target), teacher, tau)
	rest := others(target)
	among := func(logits graph.Expr) graph.Expr { return only(logits, rest).LogSoftmax(1).Where(rest, 0) }
	return divergence(among(u), among(z)) // the target's term is e⁰ (0 - 0)
}

// JensenShannon is [KD] with (KL(p ‖ m) + KL(q ‖ m)) / 2, where m = (p + q) / 2.
func JensenShannon(student, teacher graph.Expr, tau float64) graph.Expr {
	z, u := soften("Jensen-Shannon", student, teacher, tau)
	logP, logQ := u.LogSoftmax(1), z.LogSoftmax(1)
	logM := logP.Unsqueeze(2).Concat(2, logQ.Unsqueeze(2)).LogSumExp(2).Shift(-math.Ln2)
	return divergence(logP, logM).Add(divergence(logQ, logM)).Scale(0.5)
}

// LogitMSE is [KD] with ((student - teacher) / τ)², summed over classes.
func LogitMSE(student, teacher graph.Expr, tau float64) graph.Expr {
	z, u := soften("logit MSE", student, teacher, tau)
	return squaredError(z, u).Scale(1 / float64(z.Dim(0)))
}

// soften divides both logits by τ and makes the teacher's constant.
func soften(loss string, student, teacher graph.Expr, tau float64) (z, u graph.Expr) {
	student = matching(loss, student, teacher)
	if err := checkTemperature(tau); err != nil {
		student = student.Graph().Errorf("%w", err)
	} else if student.Dim(1) < 2 {
		student = student.Graph().Errorf("losses: %s needs a logit for each of at least two classes, not shape %v", loss, student.Shape())
	}
	return student.Scale(1 / tau), teacher.StopGradient().Scale(1 / tau)
}

func checkTemperature(tau float64) error {
	if !(tau > 0) || math.IsInf(tau, 1) {
		return fmt.Errorf("losses: the temperature must be positive, not %v", tau)
	}
	return nil
}

// others marks the classes below the greatest of each row of target, so that
// smoothed labels serve as well as one-hot ones.
func others(target graph.Expr) graph.Expr { return target.Max(1).Unsqueeze(1).Greater(target) }

// only takes the other classes out of a softmax. Subtracting a large number
// instead would let them back in at a larger gap.
func only(logits, keep graph.Expr) graph.Expr { return logits.Where(keep, math.Inf(-1)) }

func divergence(logP, logQ graph.Expr) graph.Expr {
	return logP.Exp().Mul(logP.Sub(logQ)).SumAll().Scale(1 / float64(logP.Dim(0)))
}

// A Form is a way to compare a student with its teacher.
type Form string

// The forms, with what each adds to the cross-entropy.
const (
	FormKD  Form = "kd"  // ζ KD
	FormDKD Form = "dkd" // ζ TCKD + λ NCKD
	FormMSE Form = "mse" // ζ LogitMSE
	FormJS  Form = "js"  // ζ JensenShannon
)

// Distillation is the loss φ CE + s (the terms of its Form), where s is τ² or 1.
type Distillation struct {
	Form              Form
	Tau               float64
	Zeta, Lambda, Phi float64
	// TauSquared sets s = τ², which keeps the size of the gradient as τ grows.
	TauSquared bool
}

// DefaultDistillation returns the settings of Zhao et al.: DKD with τ = 4,
// ζ = 1, λ = 8, φ = 1 and s = τ².
func DefaultDistillation() Distillation {
	return Distillation{Form: FormDKD, Tau: 4, Zeta: 1, Lambda: 8, Phi: 1, TauSquared: true}
}

// Validate reports the first setting that makes no sense.
func (d Distillation) Validate() error {
	switch least := min(d.Zeta, d.Lambda, d.Phi); {
	case d.Form != FormKD && d.Form != FormDKD && d.Form != FormMSE && d.Form != FormJS:
		return fmt.Errorf("losses: the distillation loss %q is none of kd, dkd, mse and js", d.Form)
	case !(least >= 0) || math.IsInf(d.Zeta+d.Lambda+d.Phi, 1):
		return fmt.Errorf("losses: zeta, lambda and phi must be finite and not negative, not %v, %v and %v", d.Zeta, d.Lambda, d.Phi)
	case d.Zeta == 0 && d.Phi == 0 && (d.Lambda == 0 || d.Form != FormDKD):
		return errors.New("losses: all the weights of the distillation loss are zero")
	}
	return checkTemperature(d.Tau)
}

// Of returns the whole loss, for logits and one-hot targets [N,C].
func (d Distillation) Of(student, teacher, target graph.Expr) graph.Expr {
	return d.Soft(student, teacher, target).Add(CrossEntropy{}.Of(student, target).Scale(d.Phi))
}

// Soft returns the loss without its cross-entropy. Only DKD reads the target.
func (d Distillation) Soft(student, teacher, target graph.Expr) graph.Expr {
	if err := d.Validate(); err != nil {
		return student.Graph().Errorf("%w", err)
	}
	s := 1.0
	if d.TauSquared {
		s = d.Tau * d.Tau
	}
	switch d.Form {
	case FormDKD:
		return TCKD(student, teacher, target, d.Tau).Scale(s * d.Zeta).
			Add(NCKD(student, teacher, target, d.Tau).Scale(s * d.Lambda))
	case FormMSE:
		return LogitMSE(student, teacher, d.Tau).Scale(s * d.Zeta)
	case FormJS:
		return JensenShannon(student, teacher, d.Tau).Scale(s * d.Zeta)
	default:
		return KD(student, teacher, d.Tau).Scale(s * d.Zeta)
	}
}
