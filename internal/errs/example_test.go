package errs_test

import (
	"errors"
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/internal/errs"
)

func ExampleWrap() {
	cause := errors.New("models: training diverged")
	err := errs.Wrap(cause, "evaluate: fold %d", 2)
	fmt.Println(err)
	fmt.Println(errs.Text(err))
	fmt.Println(errors.Is(err, cause), errs.Wrap(nil, "evaluate"))
	// Output:
	// evaluate: fold 2: training diverged
	// fold 2: training diverged
	// true <nil>
}
