package models

import (
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

// headOf returns the loss if it is a head, and otherwise nil.
func headOf(loss losses.Loss) losses.Head {
	head, _ := loss.(losses.Head)
	return head
}

// statisticsOf is Statistics for a head that may be nil.
func statisticsOf(head losses.Head) (all []losses.Statistic, prediction int) {
	if head == nil {
		return []losses.Statistic{{}}, 0
	}
	return head.Statistics()
}

func checkHead(head losses.Head, classes bool) error {
	all, prediction := statisticsOf(head)
	switch {
	case head != nil && classes:
		return fmt.Errorf("models: %s is a loss for regression, but the target has classes", registry.Describe(head))
	case prediction < 0 || prediction >= len(all) || all[prediction].Unit != losses.Value:
		return fmt.Errorf("models: %s needs a statistic that predicts the target's value", registry.Describe(head))
	case slices.ContainsFunc(all, func(s losses.Statistic) bool { return s.Unit < losses.Value || s.Unit > losses.Number }):
		return fmt.Errorf("models: a statistic of %s has no known unit", registry.Describe(head))
	}
	return nil
}

// decodings returns the coding of each statistic of each target.
func decodings(head losses.Head, targets []prep.Coding) (all []prep.Coding) {
	statistics, _ := statisticsOf(head)
	for _, s := range statistics {
		for _, c := range targets {
			if s.Unit != losses.Value {
				scales := map[losses.Unit]float64{losses.Deviation: c.Scale, losses.Variance: c.Scale * c.Scale, losses.Number: 1}
				c = prep.Coding{Column: c.Column, Level: -1, Scale: scales[s.Unit]}
			}
			all = append(all, c)
		}
	}
	return all
}

// checkLoss refuses a loss that does not suit the task, or that some setting would pass over in silence.
func (s Spec) checkLoss(data *datasets.Table) error {
	classes := data.Task() == datasets.Classification
	loss := s.loss(classes)
	if err := checkHead(headOf(loss), classes); err != nil {
		return err
	}
	if _, counts := loss.(losses.OnCounts); counts {
		for _, target := range data.Targets {
			if least := slices.Min(target.Values); least < 0 {
				return fmt.Errorf("models: %s is for counts, but %q goes down to %v", registry.Describe(loss), target.Name, least)
			}
		}
	}
	if headOf(loss) != nil && s.Written != nil {
		return fmt.Errorf("models: written rules conclude values, not the statistics of %s", registry.Describe(loss))
	}
	// Cross-entropy may stay if nothing is trained, as leave-one-out goes by it.
	_, entropy := loss.(losses.CrossEntropy)
	if s.LeastSquares != nil && !isSquaredError(loss) && (!entropy || !classes || !s.solvesOnce()) {
		return fmt.Errorf("models: least squares minimises squared error, not %s; set LeastSquares to nil to train on that loss", registry.Describe(loss))
	}
	return nil
}

func isSquaredError(loss losses.Loss) bool {
	switch loss.(type) {
	case nil, losses.HalfSquaredError, losses.MeanSquaredError:
		return true
	}
	return false
}
