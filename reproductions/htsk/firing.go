package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/reproductions/internal/study"
)

const firingRows = 500

type firingRow struct {
	study.Key
	EffectiveRules float64 `json:"effective_rules"`
}

// showFiring shows the article's explanation: the log firing strengths of TSK
// grow apart with the dimension, until their softmax leaves one rule.
func showFiring(s *study.Study, specs []models.Spec) error {
	s.Textf("\nRules, of %d, that effectively fire before training: the mean of e^entropy of the\n", specs[0].Rules)
	s.Textf("rule weights, on %d new rows of independent normal features.\n\n%8s", firingRows, "features")
	for _, spec := range specs {
		s.Textf(" %8s", spec.Name)
	}
	for _, features := range []int{2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000} {
		s.Textf("\n%8d", features)
		for _, spec := range specs {
			spec.Seed = s.Seed
			rules, err := effectiveRules(spec, features)
			if err != nil {
				return err
			}
			s.Textf(" %8.2f", rules)
			s.Emit(firingRow{study.Key{Dataset: "normal", Model: spec.Name, Setting: fmt.Sprint("features=", features)}, rules})
		}
	}
	s.Textf("\n")
	return nil
}

func effectiveRules(spec models.Spec, features int) (float64, error) {
	rng := rand.New(rand.NewPCG(spec.Seed, 0))
	train, err := normalRows(features, rng)
	if err != nil {
		return 0, err
	}
	test, err := normalRows(features, rng)
	if err != nil {
		return 0, err
	}
	draft, err := spec.Prepare(train, nil)
	if err != nil {
		return 0, err
	}
	x, err := draft.Encode(test)
	if err != nil {
		return 0, err
	}
	input := graph.New(graph.Float64).Input(x.RawMatrix().Data, firingRows, features)
	weights, err := draft.Network.Antecedent.Weights(input).Eval()
	var mean float64
	for row := range slices.Chunk(weights, spec.Rules) {
		mean += math.Exp(stat.Entropy(row)) / firingRows
	}
	return mean, err
}

func normalRows(features int, rng *rand.Rand) (*datasets.Table, error) {
	x := make([][]float64, firingRows)
	for i := range x {
		for range features {
			x[i] = append(x[i], rng.NormFloat64())
		}
	}
	return datasets.FromValues(x, make([]float64, firingRows)) // the target plays no part
}
