package datasets_test

import (
	"fmt"
	"log"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

func ExampleLoad() {
	iris, err := datasets.Load("iris")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(iris.Rows(), iris.Task(), iris.Classes())
	// Output: 150 classification [setosa versicolor virginica]
}

func ExampleRead() {
	const file = `Harvest of 2024
plot;rain;soil;yield
A1;612,5;clay;7,1
A2;NA;sand;5,4
B1;580;clay;6,8
`
	harvest, err := datasets.Read(strings.NewReader(file))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(harvest.Task())
	for _, c := range harvest.Features {
		fmt.Println(c.Name, c.Levels, c.Values)
	}
	fmt.Println(strings.Join(harvest.Notes, "\n"))
	// Output:
	// regression
	// rain [] [612.5 NaN 580]
	// soil [clay sand] [0 1 0]
	// 1 line above the table was skipped, beginning "Harvest of 2024"
	// 1 cell with "NA" was read as missing; --missing sets the spellings
	// column "plot" was left out for having different text in most rows; --categorical keeps a column
}

func ExampleFromMatrix() {
	plots, err := datasets.FromMatrix(mat.NewDense(2, 2, []float64{612, 18, 580, 21}), "rain", "heat")
	if err == nil {
		plots, err = plots.WithLabels("harvest", []string{"good", "poor"})
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plots.Describe())
	// Output: 2 rows; classification of "harvest" (2 classes); 2 numeric features
}

func ExampleBlocks() {
	schema := datasets.Schema{Features: []datasets.Field{{Name: "rain"}}}
	file := strings.NewReader("rain\n" + strings.Repeat("590\n", 5000))
	for block, err := range datasets.Blocks(file, schema) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(block.Rows())
	}
	// Output:
	// 4096
	// 904
}

func ExampleWithSchema() {
	schema := datasets.Schema{
		Features: []datasets.Field{{Name: "rain"}, {Name: "soil", Levels: []string{"clay", "sand"}}},
		Targets:  []datasets.Field{{Name: "yield"}},
	}
	const file = "soil,farmer,rain\nsand,Ada,590\npeat,Ben,640\n"
	plots, err := datasets.Read(strings.NewReader(file), datasets.WithSchema(schema))
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range plots.Features {
		fmt.Println(c.Name, c.Values)
	}
	fmt.Println(plots.Notes[0])
	// Output:
	// rain [590 640]
	// soil [1 NaN]
	// column "soil" has 1 row with a value not seen in training ("peat"), which is treated as missing
}
