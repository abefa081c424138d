package explain_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/explain"
)

func Example() {
	data, err := datasets.Read(strings.NewReader("cholesterol,pain,risk\n180,typical,3.5\n210,none,6.5\n240,typical,9.5\n290,none,31.5\n320,none,28.5\n"))
	if err != nil {
		log.Fatal(err)
	}
	// Any fitted model will do. This one is written by hand, and left untrained.
	spec := models.TSK()
	spec.Order, spec.BatchNorm, spec.Written = 0, false, []models.WrittenRule{
		{If: map[string]layers.Set{"cholesterol": layers.NewSet(layers.Gaussian{}, 200, 35)}, Values: []float64{6}},
		{If: map[string]layers.Set{"cholesterol": layers.NewSet(layers.Gaussian{}, 280, 35)}, Is: map[string]string{"pain": "none"}, Values: []float64{30}},
	}
	draft, err := spec.Prepare(data, nil)
	if err != nil {
		log.Fatal(err)
	}
	model, err := draft.Model()
	if err != nil {
		log.Fatal(err)
	}

	e, err := explain.New(model)
	if err != nil {
		log.Fatal(err)
	}
	book, err := e.Rules(nil, explain.Brief())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(book.Rules[1])
	why, err := e.Row(data, 3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("rule %d has a weight of %.2f, and the risk is %.1f\n", why.Fired[0].Rule, why.Fired[0].Weight, why.Score)
	// Output:
	// Rule 2 covers 42% of the training rows
	//   IF    cholesterol is high (about 280, give or take 35)
	//   AND   pain is none
	//   THEN  risk is about 28.4 (the model's prediction at the rule's centre)
	//         from its centre: -22 if pain is typical; +1.6 with 100 more cholesterol
	// rule 2 has a weight of 0.96, and the risk is 29.1
}
