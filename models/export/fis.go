package export

import (
	"fmt"
	"math"

	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/textfile"
)

// FIS holds the settings for exchanging Sugeno systems with MATLAB and Octave, as
// .fis files. Start from [DefaultFIS]: a zero is never replaced by a default.
type FIS struct {
	// Dialect names the tool on the other side. If it is empty, a file must mean
	// the same to both, and whatever they differ on is refused.
	Dialect Dialect

	// Margin widens an exported input's range, on each side, by this multiple of the
	// training range. Octave refuses a row outside a range, and MATLAB warns of it.
	Margin float64

	// ClassTarget, unless empty, makes an imported system a classifier of the column
	// with this name. The outputs are then the classes, and their values the logits.
	ClassTarget string

	// Encoding names the encoding of an imported file that has no byte-order mark,
	// such as "windows-1252". If it is empty, that is UTF-8.
	Encoding string

	// MaxBytes bounds an imported file, and MaxParameters a system that goes either way.
	MaxBytes, MaxParameters int
}

// DefaultFIS returns the settings that suit both tools.
func DefaultFIS() FIS { return FIS{Margin: 1, MaxBytes: 256 << 20, MaxParameters: 50_000_000} }

// A Dialect is a tool's way of evaluating a .fis file.
type Dialect string

// The dialects. They differ in dsigmf where the second sigmoid is the greater, in
// whether AggMethod applies to a Sugeno system, and in what they refuse.
const (
	MATLAB Dialect = "matlab"
	Octave Dialect = "octave"
)

// only refuses, unless d is that tool, what a single tool computes as a model does.
func (d Dialect) only(tool Dialect, reason string) error {
	if d == tool {
		return nil
	}
	return inexpressible("%s; the model suits only --dialect %s", reason, tool)
}

// Validate reports the first setting that makes no sense.
func (f FIS) Validate() error {
	switch {
	case f.Dialect != "" && f.Dialect != MATLAB && f.Dialect != Octave:
		return fmt.Errorf("export: the dialect must be %s or %s, not %q", MATLAB, Octave, f.Dialect)
	case !(f.Margin >= 0) || math.IsInf(f.Margin, 0):
		return fmt.Errorf("export: the margin must be 0 or more, not %v", f.Margin)
	case f.MaxBytes < 1 || f.MaxParameters < 1:
		return fmt.Errorf("export: the limits must be positive, not %d bytes and %d parameters", f.MaxBytes, f.MaxParameters)
	}
	_, err := textfile.Encoding(f.Encoding)
	return errs.Wrap(err, "export")
}

// checkSize refuses a system that would need too many numbers.
func (f FIS) checkSize(parameters float64) error {
	if parameters > float64(f.MaxParameters) {
		return fmt.Errorf("the system needs %.4g parameters or more, above the limit of %d; raise MaxParameters (--limit parameters=N)",
			parameters, f.MaxParameters)
	}
	return nil
}

// ruleSize returns the numbers in one rule: an entry for each input, and its conclusions.
func ruleSize(inputs, outputs, order int) float64 {
	return float64(inputs) + float64(outputs)*float64(1+order*inputs)
}
