package models

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
	"github.com/fuzzygrad/fuzzygrad/internal/suggest"
)

// classWeights returns the weight of each class, or nil if the spec gives none.
func (s Spec) classWeights(classes []string, e prep.Examples) ([]float64, error) {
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
			return nil, fmt.Errorf("models: there is a weight for %q, but the classes are %s%s", label, prose.Abridge(classes), suggest.Hint(label, classes))
		}
		if !(weight > 0) || notFinite(weight) {
			return nil, fmt.Errorf("models: the weight of class %q must be positive, not %v", label, weight)
		}
		weights[class] = weight
	}
	if s.Balanced {
		masses := make([]float64, len(classes))
		for row, class := range e.Labels {
			masses[class] += e.Weights.At(row)
		}
		for class, mass := range masses {
			if mass > 0 {
				weights[class] *= floats.Max(masses) / mass
			}
		}
	}
	return weights, nil
}
