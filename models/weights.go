package models

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/internal/suggest"
)

// classWeights returns the weight of each class, or nil if the spec gives none.
func (s Spec) classWeights(classes []string, e examples) ([]float64, error) {
	switch {
	case !s.Balanced && len(s.ClassWeights) == 0:
		return nil, nil
	case classes == nil:
		return nil, errors.New("models: class weights mean nothing in regression; give the rows weights instead")
	}
	weights := slices.Repeat([]float64{1}, len(classes))
	for _, label := range slices.Sorted(maps.Keys(s.ClassWeights)) {
		class, weight := slices.Index(classes, label), s.ClassWeights[label]
		if class < 0 {
			return nil, fmt.Errorf("models: there is a weight for %q, but the classes are %s%s", label, abridge(classes), suggest.Hint(label, classes))
		}
		if !(weight > 0) || notFinite(weight) {
			return nil, fmt.Errorf("models: the weight of class %q must be positive, not %v", label, weight)
		}
		weights[class] = weight
	}
	if s.Balanced {
		masses := make([]float64, len(classes))
		for row, class := range e.labels {
			masses[class] += e.weights.At(row)
		}
		for class, mass := range masses {
			if mass > 0 {
				weights[class] *= floats.Max(masses) / mass
			}
		}
	}
	return weights, nil
}

// weighted returns e with each row's weight multiplied by that of its class.
// Weights that are all alike are dropped, and others scaled to at most 1.
func (e examples) weighted(byClass []float64) examples {
	if e.count() == 0 || e.weights == nil && byClass == nil {
		return e
	}
	weights, greatest := make([]float64, e.count()), 1.0
	if e.weights != nil {
		greatest = floats.Max(e.weights)
	}
	for row := range weights {
		if weights[row] = e.weights.At(row) / greatest; byClass != nil {
			weights[row] *= byClass[e.labels[row]] / floats.Max(byClass)
		}
	}
	if e.weights = weights; floats.Min(weights) == floats.Max(weights) {
		e.weights = nil
	}
	return e
}
