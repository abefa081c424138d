package layers

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Stack returns [TSK] layers of which each reads the outputs of the one before, with the given
// numbers of outputs. A layer's sets are placed on what it first gets, so all but the last start with
// random conclusions, scaled so that each output has a mean of 0 and a deviation of 1 on the rows.
func (c Config) Stack(data Examples, widths []int, rng *rand.Rand) (stack Sequential, err error) {
	if len(widths) == 0 || slices.Min(widths) < 1 {
		return nil, fmt.Errorf("layers: a stack needs layers of positive widths, not %v", widths)
	}
	for i, width := range widths {
		layer, err := c.TSK(data, width, rng)
		if err != nil {
			return nil, err
		}
		if stack = append(stack, layer); i == len(widths)-1 {
			break
		}
		if err := randomise(layer, data, rng); err != nil {
			return nil, err
		}
		if data, err = data.Through(layer); err != nil {
			return nil, err
		}
	}
	return stack, nil
}

// randomise gives the rules random biases and one random slope, and standardises the outputs.
func randomise(layer *TSK, data Examples, rng *rand.Rand) error {
	c := &layer.Consequent
	for i := range c.Bias.Data {
		c.Bias.Data[i] = rng.NormFloat64()
	}
	var slopes []float64
	outputs, terms := c.Bias.Shape[1], 0
	if c.Slope != nil {
		slopes, terms = c.Slope.Data, c.Slope.Shape[2]
	}
	for i := range slopes {
		if slopes[i] = rng.NormFloat64() / math.Sqrt(float64(terms)); i >= outputs*terms {
			slopes[i] = slopes[i-outputs*terms]
		}
	}
	out, err := data.Through(layer)
	if err != nil {
		return err
	}
	for j := range outputs {
		mean, deviation := stat.PopMeanStdDev(mat.Col(nil, j, out.X), nil)
		deviation = max(deviation, 1e-3)
		for i := j; i < len(c.Bias.Data); i += outputs {
			c.Bias.Data[i] = (c.Bias.Data[i] - mean) / deviation
			for p := range terms {
				slopes[i*terms+p] /= deviation
			}
		}
	}
	return nil
}
