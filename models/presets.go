package models

import (
	"fmt"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/suggest"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// Presets returns every family.
func Presets() []Spec {
	return []Spec{
		Auto(), Short(), Dense(), TSK(), HTSK(), LogTSK(), AdaTSK(), ADPTSK(),
		FSREAdaTSK(), DGTSK(), DGALETSK(), HDFISProd(), HDFISMin(), DombiTSK(), ADMTSK(), AYATSK(), MHTSK(), ANFIS(),
		IT2TSK(), StackedTSK(),
	}
}

// Preset returns the family with the given name, such as "htsk".
func Preset(name string) (Spec, error) {
	var names []string
	for _, s := range Presets() {
		if strings.EqualFold(s.Name, name) {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Spec{}, fmt.Errorf("models: there is no model %q; choose from %s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
}

// TSK returns the classic network: Gaussian sets joined by their product, with
// 10 rules from k-means, trained by AdamW with early stopping. With many
// features, one rule takes all the weight.
func TSK() Spec {
	return Spec{
		Name:           "tsk",
		InputScaling:   Standardised,
		TargetScaling:  Standardised,
		Rules:          10,
		Initialiser:    layers.KMeans{Iterations: 100, Spread: layers.SpreadPolicy{Scale: 1, Jitter: 0.2}},
		Membership:     layers.Gaussian{},
		TNorm:          layers.Product{},
		Normaliser:     layers.Softmax{},
		Order:          1,
		ClassLoss:      losses.CrossEntropy{},
		RegressionLoss: losses.HalfSquaredError{},
		Calibrate:      true,
		Training: Training{
			Optimizer: optimizers.AdamW{Adam: optimizers.DefaultAdam(), Decay: 1e-8},
			Rate:      FixedRate(0.01),
			Batch: func(data Shape) int {
				if data.Rows < 512 {
					return 60
				}
				return 512
			},
			Epochs:    200,
			Patience:  20,
			Precision: graph.Float64,
		},
		Validation:    0.1,
		MaxParameters: 50_000_000,
	}
}

// HTSK returns [TSK] with the geometric mean in place of the product, which
// works in any dimension (Cui, Wu and Xu, IJCNN 2021).
func HTSK() Spec {
	s := TSK()
	s.Name, s.TNorm = "htsk", layers.GeometricMean{}
	return s
}

// LogTSK returns [TSK] with each rule weighted by the inverse of its
// log firing strength (studied by Cui, Wu and Xu, IJCNN 2021).
func LogTSK() Spec {
	s := TSK()
	s.Name, s.Normaliser = "logtsk", layers.InverseLog{}
	return s
}

// onGrid returns what most of the later families share: inputs in [0, 1], three
// rules on a grid, and squared error.
func onGrid(name string) Spec {
	s := TSK()
	s.Name, s.InputScaling = name, UnitRange
	s.Rules, s.Initialiser = 3, layers.Grid{Spread: layers.SpreadPolicy{Scale: 1}}
	s.ClassLoss, s.Validation = losses.HalfSquaredError{}, 0
	return s
}

// AdaTSK returns three rules of spreadless sets joined by Ada-softmin, trained
// by full-batch gradient descent (Xue et al., IEEE Trans. Fuzzy Systems, 2023).
// Its batch normalisation and its rate of min(0.2, 1/D) are not the article's:
// they keep it stable on wide data.
func AdaTSK() Spec {
	s := onGrid("adatsk")
	s.Membership, s.TNorm, s.BatchNorm = layers.SpreadlessGaussian{}, layers.AdaSoftmin{}, true
	s.Optimizer, s.Epochs, s.Batch = optimizers.SGD{}, 500, FullBatch
	s.Rate = func(data Shape) float64 { return min(0.2, 1/float64(data.Inputs)) }
	return s
}

// ADPTSK returns three rules of bounded Gaussian sets joined by ADP-softmin,
// with the article's settings (Ma et al., Fuzzy Sets and Systems, 2025). They
// are meant for thousands of features; with few, raise the rate.
func ADPTSK() Spec {
	s := onGrid("adptsk")
	s.Membership, s.TNorm = layers.BoundedGaussian{K: 1}, layers.ADPSoftmin{Kappa: 690, Xi: 730}
	s.Optimizer, s.Rate = optimizers.DefaultAdam(), FixedRate(0.001)
	s.Batch = func(data Shape) int {
		if data.Rows < 500 {
			return data.Rows
		}
		return (data.Rows + 4) / 5
	}
	return s
}
