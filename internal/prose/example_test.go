package prose_test

import (
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

func ExampleColumns() {
	fmt.Print(prose.Columns("| ", "rl", [][]string{{"1", "größe", prose.Count(1, "row")}, {"10", "age", prose.Count(25, "row")}, {"2"}}))
	// Output:
	// |  1  größe    1 row
	// | 10  age    25 rows
	// |  2
}
