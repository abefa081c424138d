// Package prep turns the columns of a table into the numbers that a network
// sees, by rules fitted on training rows.
package prep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// A Coding makes one number of a table's column: (value - Offset) / Scale.
// For a categorical column the value is 1 at Level and 0 at other levels.
// It is part of the model file.
type Coding struct {
	Column int     `json:"column"`
	Level  int     `json:"level"` // -1 for a numeric column
	Offset float64 `json:"offset"`
	Scale  float64 `json:"scale"`
	// Mean stands in for a missing value. All three describe the training rows.
	Mean float64 `json:"mean"`
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
}

// UnmarshalJSON gives an absent or null field a value that [Check] refuses.
func (c *Coding) UnmarshalJSON(data []byte) error {
	type plain Coding
	nan := math.NaN()
	*c = Coding{Column: -1, Level: -2, Offset: nan, Scale: nan, Mean: nan, Min: nan, Max: nan}
	return json.Unmarshal(data, (*plain)(c))
}

// A Scaler chooses the offset and scale for values that are not all equal.
type Scaler func(values []float64) (offset, scale float64)

// Standard gives a mean of 0 and a deviation of 1.
func Standard(values []float64) (offset, scale float64) { return stat.PopMeanStdDev(values, nil) }

// UnitRange maps the least value to 0 and the greatest to 1.
func UnitRange(values []float64) (offset, scale float64) {
	return slices.Min(values), slices.Max(values) - slices.Min(values)
}

// Identity leaves the values as they are.
func Identity([]float64) (offset, scale float64) { return 0, 1 }

// Fit returns the codings of the columns. A categorical one gets an unscaled
// indicator for each level.
func Fit(columns []datasets.Column, scaler Scaler) ([]Coding, error) {
	var codings []Coding
	var values []float64
	for j, column := range columns {
		first, end := 0, len(column.Levels)
		if column.Levels == nil {
			first = -1
		}
		for level := first; level < end; level++ {
			c := Coding{Column: j, Level: level, Scale: 1}
			values = values[:0]
			for _, v := range column.Values {
				if !math.IsNaN(v) {
					values = append(values, c.value(v))
				}
			}
			if len(values) > 0 {
				c.Mean, c.Min, c.Max = stat.Mean(values, nil), slices.Min(values), slices.Max(values)
			}
			if level < 0 && !c.Constant() {
				c.Offset, c.Scale = scaler(values)
			} else if level < 0 {
				c.Offset = c.Min
			}
			if !c.sound() {
				return nil, fmt.Errorf("the values of column %q, from %g to %g, are too extreme to scale", column.Name, c.Min, c.Max)
			}
			codings = append(codings, c)
		}
	}
	return codings, nil
}

// Constant reports whether the training rows all had one value, or none.
func (c Coding) Constant() bool { return c.Min == c.Max }

func (c Coding) sound() bool {
	sum := c.Offset + c.Scale + c.Mean
	return c.Scale > 0 && c.Min <= c.Max && !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

// Check reports whether codings read from a file suit the fields.
func Check(codings []Coding, fields []datasets.Field) error {
	for i, c := range codings {
		if c.Column < 0 || c.Column >= len(fields) || c.Level < -1 || c.Level >= len(fields[c.Column].Levels) ||
			(c.Level < 0) != (fields[c.Column].Levels == nil) || !c.sound() {
			return fmt.Errorf("coding %d is incomplete or does not suit the columns", i)
		}
		if i > 0 && cmp.Or(c.Column-codings[i-1].Column, c.Level-codings[i-1].Level) <= 0 {
			return fmt.Errorf("coding %d is out of order", i)
		}
	}
	return nil
}

func (c Coding) value(cell float64) float64 {
	switch {
	case math.IsNaN(cell):
		return c.Mean
	case c.Level < 0:
		return cell
	case int(cell) == c.Level:
		return 1
	}
	return 0
}

// Decode returns a coded number in the column's own units.
func (c Coding) Decode(v float64) float64 { return v*c.Scale + c.Offset }

// Encode returns a matrix with a column for each coding. There must be a row.
func Encode(codings []Coding, columns []datasets.Column) *mat.Dense {
	rows, width := len(columns[0].Values), len(codings)
	data := make([]float64, rows*width)
	for j, c := range codings {
		for i, cell := range columns[c.Column].Values {
			data[i*width+j] = (c.value(cell) - c.Offset) / c.Scale
		}
	}
	return mat.NewDense(rows, width, data)
}

// Outside reports, for each row, whether it lies far outside the training
// range: by over a quarter of that range, in the root mean square of the
// codings. Among thousands of features, a few always stray by chance.
func Outside(codings []Coding, columns []datasets.Column) []bool {
	const margin = 0.25
	squares := make([]float64, len(columns[0].Values))
	for _, c := range codings {
		for i, cell := range columns[c.Column].Values {
			v := c.value(cell)
			excess := max(0, c.Min-v, v-c.Max) / (c.Max - c.Min)
			squares[i] += excess * excess
		}
	}
	outside := make([]bool, len(squares))
	for i, sum := range squares {
		outside[i] = sum > margin*margin*float64(len(codings))
	}
	return outside
}
