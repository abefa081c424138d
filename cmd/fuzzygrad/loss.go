package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

const lossNames = "squared, huber[:DELTA], quantile[:0.1,0.5,0.9], gaussian or poisson"

// parseLoss reads the value of --loss. A slash may stand for a comma, which --grid takes for its own.
func parseLoss(text string) (losses.Loss, error) {
	name, settings, has := strings.Cut(text, ":")
	if !has {
		settings = map[string]string{"huber": "1", "quantile": "0.1,0.5,0.9"}[name]
	}
	values, err := parseAll(strings.Split(strings.ReplaceAll(settings, "/", ","), ","), func(s string) (float64, error) { return strconv.ParseFloat(s, 64) })
	switch name {
	case "huber":
		if err != nil || len(values) != 1 || !positive(values[0]) {
			return nil, usagef("--loss huber takes one positive number, as in huber:0.5, not %q", settings)
		}
		return losses.Huber{Delta: values[0]}, nil
	case "quantile":
		slices.Sort(values)
		if err != nil || !(values[0] > 0 && values[len(values)-1] < 1) || len(slices.Compact(slices.Clone(values))) < len(values) {
			return nil, usagef("--loss quantile takes different numbers between 0 and 1, as in quantile:0.1,0.5,0.9, not %q", settings)
		}
		return losses.Pinball{Quantiles: values}, nil
	}
	loss := map[string]losses.Loss{"squared": losses.HalfSquaredError{}, "gaussian": losses.Gaussian{}, "poisson": losses.Poisson{}}[text]
	if loss == nil {
		return nil, usagef("--loss is %s, not %q", lossNames, text)
	}
	return loss, nil
}

// checkLoss refuses a --loss, if one is given, that the data's task would pass over.
func checkLoss(given bool, data *datasets.Table) error {
	if given && data.Task() == datasets.Classification {
		return usagef("--loss is for regression, but %q has classes; if its numbers are quantities, add --task regression", data.Targets[0].Name)
	}
	return nil
}
