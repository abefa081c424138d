package models

import (
	"cmp"
	"reflect"
)

// Auto returns the model to use when in doubt. It fits both [Short] and [Dense], and keeps the short
// rules unless the dense ones are clearly better; see [Spec.Simpler].
//
// Its fields are those of Dense. If you change how that network is built or trained, you get
// it alone; if you set Conditions, Increasing or Decreasing, you get the short rules alone. Another
// number of Rules bounds both. The seed, the weights, the precision and the threshold apply to both.
func Auto() Spec {
	s := Dense()
	s.Name, s.Intervals, s.Simpler = "auto", true, shortInstead
	return s
}

// With fewer rows, few short rules can be told from chance, and inner folds would not show what that costs.
const fewestRowsForShort = 30

func shortInstead(s Spec, data Shape) (simpler *Spec, alone bool) {
	short, dense := Short(), Dense()
	if s.Rules != dense.Rules {
		short.Rules = s.Rules
	}
	short.Conditions, short.Increasing, short.Decreasing, short.Positive = cmp.Or(s.Conditions, short.Conditions), s.Increasing, s.Decreasing, s.Positive
	short.Start, short.Forget, short.Safeguards, short.MaxParameters = s.Start, s.Forget, s.Safeguards, s.MaxParameters
	short.Balanced, short.ClassWeights, short.Seed, short.Precision = s.Balanced, s.ClassWeights, s.Seed, s.Precision
	build := func(s Spec) []any {
		return []any{s.InputScaling, s.TargetScaling, s.Initialiser, s.Membership, s.TNorm, s.Normaliser, s.Order, s.tskSettings(), s.Module == nil, s.Form}
	}
	if _, alone = s.Start.ShortRules(); alone {
		s.Start = nil
	}
	alone = alone || s.Conditions != 0 || len(s.Increasing)+len(s.Decreasing) > 0
	retrained := !trainsAsDense(s, data) || s.Frozen != nil || !s.FillBatches || s.Choose == nil
	if !reflect.DeepEqual(build(s), build(dense)) || !alone && (retrained || data.Rows < fewestRowsForShort) {
		return nil, false
	}
	if retrained {
		short.Training, short.Validation, short.ClassLoss, short.RegressionLoss = s.Training, s.Validation, s.ClassLoss, s.RegressionLoss
	}
	if s.Penalty != nil {
		short.Penalty = s.Penalty
	}
	return &short, alone
}
