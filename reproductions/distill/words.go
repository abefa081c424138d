package main

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/distill"
	"github.com/fuzzygrad/fuzzygrad/internal/console"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/reproductions/internal/study"
)

// levels names the centres 0, 1/4, ... 1 of the article's sets.
var levels = []string{"very low", "low", "medium", "high", "very high"}

// inWords distils three rules from all patients but the first, and shows what
// they say of that one.
func inWords(ctx context.Context, s *study.Study, data *datasets.Table) error {
	others := make([]int, data.Rows()-1)
	for i := range others {
		others[i] = i + 1
	}
	recipe := distill.Article()
	recipe.Student.Rules, recipe.Student.Seed = 3, s.Seed
	result, err := recipe.Fit(ctx, data.Subset(others))
	if err != nil {
		return err
	}
	patient := data.Subset([]int{0})
	verdicts, err := conclusions(result.Student, patient)
	if err != nil {
		return err
	}
	s.Printf("\nThree rules for %s (HTSK-LLM-DKD), and what they say of a patient they have not seen\n%s",
		data.Name, console.Table(append(conditions(result.Student, patient), verdicts...)))
	return nil
}

// conditions returns the IF parts, with a column for each rule and one for the patient.
func conditions(m *models.Model, patient *datasets.Table) [][]string {
	inputs, centres := m.Inputs(), m.Network().Antecedent.Centre
	values := map[string]float64{}
	for _, column := range patient.Features {
		values[column.Name] = column.Values[0]
	}
	rows, joint := [][]string{{""}}, "IF"
	for r := range centres.Shape[0] {
		rows[0] = append(rows[0], fmt.Sprint("rule ", r+1))
	}
	rows[0] = append(rows[0], "patient")
	for d, input := range inputs {
		row := []string{fmt.Sprintf("%-4s %s is", joint, input.Feature)}
		for r := range centres.Shape[0] {
			row = append(row, levels[int(math.Round(centres.Data[r*len(inputs)+d]*float64(len(levels)-1)))])
		}
		rows, joint = append(rows, append(row, fmt.Sprint(values[input.Feature]))), "AND"
	}
	return rows
}

// conclusions returns each rule's outputs and weight for the patient, and their weighted sum.
func conclusions(m *models.Model, patient *datasets.Table) ([][]string, error) {
	outputs, outputsErr := m.RuleOutputs(patient)
	weights, weightsErr := m.RuleWeights(patient)
	p, err := m.Predict(patient)
	if err := cmp.Or(outputsErr, weightsErr, err); err != nil {
		return nil, err
	}
	line := func(label string, values []float64) []string {
		row := []string{label}
		for _, v := range values {
			row = append(row, fmt.Sprintf("%.3f", v))
		}
		return row
	}
	var rows [][]string
	for c, class := range m.Classes() {
		rows = append(rows, line("THEN class "+class+" scores", append(mat.Col(nil, c, outputs[0]), p.Values.At(0, c))))
	}
	verdict := fmt.Sprintf("predicted %s, truly %s", p.Labels[0], patient.Classes()[patient.Labels()[0]])
	return append(rows, line("rule weight", weights.RawRowView(0)), []string{verdict}), nil
}
