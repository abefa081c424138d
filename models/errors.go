package models

import (
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/internal/errs"
)

// A DivergenceError tells that the loss has become infinite or NaN, or has
// ended above both 10 and a thousand times its first value.
type DivergenceError struct {
	Epoch      int
	Loss, Rate float64
	// Cause, unless nil, names the op that first gave NaN, in the loss or in a gradient.
	Cause error
}

func (e *DivergenceError) Error() string {
	text := fmt.Sprintf("models: training diverged in epoch %d, where the loss was %.3g; lower the learning rate (--lr) from %g", e.Epoch, e.Loss, e.Rate)
	if e.Cause != nil {
		text += "; " + errs.Text(e.Cause)
	}
	return text
}
