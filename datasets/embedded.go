package datasets

import (
	"bytes"
	"embed"
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/suggest"
)

//go:embed embedded/*.csv
var embedded embed.FS

// Embedded returns the names of the data sets built into the package.
func Embedded() []string { return []string{"iris", "wine", "wdbc", "diabetes"} }

// Load returns one of the data sets built into the package:
//
//	iris      150 rows,  4 features, 3 classes   (Fisher)
//	wine      178 rows, 13 features, 3 classes   (Forina and colleagues)
//	wdbc      569 rows, 30 features, 2 classes   (Wolberg, Street and Mangasarian)
//	diabetes  442 rows, 10 features, regression  (Efron, Hastie, Johnstone and Tibshirani)
func Load(name string, opts ...Option) (*Table, error) {
	if !slices.Contains(Embedded(), name) {
		return nil, fmt.Errorf("no embedded data set is named %q; there are %s%s", name, quoteSome(Embedded()), suggest.Hint(name, Embedded()))
	}
	data, err := embedded.ReadFile("embedded/" + name + ".csv")
	if err != nil {
		return nil, err
	}
	t, err := Read(bytes.NewReader(data), opts...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	t.Name = name
	return t, nil
}
