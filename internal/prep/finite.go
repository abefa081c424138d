package prep

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// ErrOverflow tells that a row's inputs are too large for a network.
var ErrOverflow = errors.New("the network's result is not finite; a value is too far outside the training range")

// An OverflowError is [ErrOverflow] with its row, counted from 0.
type OverflowError struct{ Row int }

func (e *OverflowError) Error() string {
	return fmt.Sprintf("models: row %d: %v", e.Row+1, ErrOverflow)
}

func (e *OverflowError) Unwrap() error { return ErrOverflow }

// Finite passes a result on, unless it holds a NaN or an infinity.
func Finite(result *mat.Dense, err error) (*mat.Dense, error) {
	if err != nil {
		return nil, err
	}
	if row := FirstNonFinite(result); row >= 0 {
		return nil, &OverflowError{row}
	}
	return result, nil
}

// FirstNonFinite returns the first row with a NaN or an infinity, or -1.
func FirstNonFinite(m *mat.Dense) int {
	for i := range m.RawMatrix().Rows {
		if slices.ContainsFunc(m.RawRowView(i), func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
			return i
		}
	}
	return -1
}
