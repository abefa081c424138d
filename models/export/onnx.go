package export

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
	"github.com/fuzzygrad/fuzzygrad/internal/units"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// ONNX returns a model, with its preprocessing, as an ONNX graph in float64.
//
// The one input, "features" [rows, features], holds the features that the model
// uses in their own units: NaN for a missing cell, and a category as its index.
// Any other number in a categorical column counts as missing. The graph marks
// missing cells, clips far ones and raises a negative value to 0 where the model does.
//
// A regression has the output "values" [rows, targets]. A classifier has
// "probabilities" and "scores" [rows, classes], the latter being the network's
// raw outputs, and "class" [rows], the index of the predicted one.
//
// With a head it also has "statistics", a column for each of [models.Model.Outputs], which its metadata names.
//
// The metadata names the "model" and its "task", and holds in JSON the names of
// the "features", their "categories", the "targets" and any "classes". Its
// "units" tell what the number is for each feature or target that is a date or a duration,
// and its "spellings" how the training file wrote a feature's cells.
func ONNX(m *models.Model) (*File, error) {
	f, err := toONNX(m)
	if err != nil {
		return nil, errs.Wrap(err, "export: ONNX")
	}
	return f, nil
}

func toONNX(m *models.Model) (_ *File, err error) {
	defer guard.Recover("walking the network", &err)
	parts, f, err := begin(m)
	if err != nil {
		return nil, err
	}
	if m.HoldsTrainingRows() {
		f.Notes = append(f.Notes, prose.HoldsTrainingRows)
	}
	p, categories := &program{}, map[string][]string{}
	for _, feature := range parts.Schema.Features {
		if f.Inputs = append(f.Inputs, feature.Name); feature.Levels != nil {
			categories[feature.Name] = feature.Levels
		}
	}
	x := p.encodeInputs(p.input("features", anyRows, len(f.Inputs)), parts.Schema.Features, parts.Inputs)
	y, err := p.translate(x, len(parts.Inputs), parts.Output)
	if err != nil {
		return nil, err
	}

	var targets []string
	for _, target := range parts.Schema.Targets {
		targets = append(targets, target.Name)
	}
	measures := map[string]string{}
	for _, field := range slices.Concat(parts.Schema.Features, parts.Schema.Targets) {
		if field.Unit != "" {
			measures[field.Name] = units.Measure(field.Unit)
		}
	}
	metadata := [][2]string{
		{"model", parts.Name}, {"task", string(parts.Schema.Task())},
		{"features", asJSON(f.Inputs)}, {"categories", asJSON(categories)}, {"targets", asJSON(targets)},
		{"units", asJSON(measures)}, {"spellings", asJSON(spellings(parts.Schema.Features))},
	}
	if f.Outputs = m.Classes(); f.Outputs != nil {
		metadata = append(metadata, [2]string{"classes", asJSON(f.Outputs)})
		probabilities := p.op("Softmax", p.op("Mul", y, p.scalar(parts.LogitScale)))
		p.output("probabilities", probabilities, typeDouble, anyRows, len(f.Outputs))
		p.output("scores", y, typeDouble, anyRows, len(f.Outputs))
		if t := parts.Threshold; t != nil { // its class counts as more than any probability, or as less
			own := p.cast(p.vector(where(f.Outputs, func(class string) bool { return class == t.Class }, func(string) float64 { return 1 }, 0)), typeBool)
			y = p.op("Where", own, p.op("Where", p.op("GreaterOrEqual", probabilities, p.scalar(t.Probability)), p.scalar(2), p.scalar(-1)), probabilities)
			metadata = append(metadata, [2]string{"threshold", asJSON(t)})
		}
		p.output("class", p.apply("ArgMax", []string{y}, intAttribute("axis", 1), intAttribute("keepdims", 0)), typeInt64, anyRows)
	} else {
		f.Outputs = targets
		values := p.decodeOutputs(y, m.Outputs())
		if parts.Head != nil {
			statistics, prediction := parts.Head.Statistics()
			var names []string
			for _, s := range statistics {
				names = append(names, s.Name)
			}
			metadata = append(metadata, [2]string{"statistics", asJSON(names)})
			p.output("values", p.gather(values, 1, index.Below((prediction + 1) * len(targets))[prediction*len(targets):]), typeDouble, anyRows, len(targets))
			p.output("statistics", values, typeDouble, anyRows, len(names)*len(targets))
		} else {
			p.output("values", values, typeDouble, anyRows, len(targets))
		}
	}
	f.Data, err = p.encode(metadata...)
	return f, err
}

// A spelling is the part of a [datasets.Field] that tells how to read its cells.
type spelling struct {
	Decimal string             `json:"decimal,omitempty"`
	Dates   datasets.DateOrder `json:"dates,omitempty"`
	Missing []string           `json:"missing,omitempty"`
}

// spellings returns those of the features that another reader would get wrong by default.
func spellings(features []datasets.Field) map[string]spelling {
	all := map[string]spelling{}
	for _, f := range features {
		if f.Decimal == "," || f.Dates != "" || f.Missing != nil {
			all[f.Name] = spelling{f.Decimal, f.Dates, f.Missing}
		}
	}
	return all
}

func asJSON(names any) string {
	text, _ := json.Marshal(names) // strings always have an encoding
	return string(text)
}

// encodeInputs returns the network's inputs for the cells [rows, features] of a table.
func (p *program) encodeInputs(cells string, features []datasets.Field, inputs []models.Input) string {
	columns, level, levels := make([]int, len(inputs)), make([]float64, len(inputs)), make([]float64, len(inputs))
	j := 0
	for i, in := range inputs {
		for features[j].Name != in.Feature { // both are in the same order
			j++
		}
		columns[i], level[i], levels[i] = j, float64(slices.Index(features[j].Levels, in.Category)), float64(len(features[j].Levels))
	}
	x := p.gather(cells, 1, columns)
	missing := p.op("IsNaN", x)
	if slices.Max(levels) > 0 {
		count := p.vector(levels)
		categorical := p.cast(count, typeBool)
		inRange := p.op("And", p.op("GreaterOrEqual", x, p.scalar(0)), p.op("Less", x, count))
		unseen := p.op("Not", p.op("And", inRange, p.op("Equal", p.op("Floor", x), x)))
		missing = p.op("Or", missing, p.op("And", categorical, unseen))
		x = p.op("Where", categorical, p.indicator("Equal", x, p.vector(level)), x)
	}
	if slices.ContainsFunc(inputs, hasCode) {
		codes := p.vector(where(inputs, hasCode, func(in models.Input) float64 { return in.MissingCode }, math.NaN()))
		missing = p.op("Or", missing, p.op("Equal", x, codes))
	}
	if slices.ContainsFunc(inputs, clipped) {
		x = p.op("Max", x, p.vector(where(inputs, clipped, func(in models.Input) float64 { return in.Low }, math.Inf(-1))))
		x = p.op("Min", x, p.vector(where(inputs, clipped, func(in models.Input) float64 { return in.High }, math.Inf(1))))
	}
	x = p.op("Where", missing, p.vector(column(inputs, models.Input.StandIn)), x)
	if slices.ContainsFunc(inputs, marksMissing) {
		marks := p.cast(p.vector(where(inputs, marksMissing, func(models.Input) float64 { return 1 }, 0)), typeBool)
		x = p.op("Where", marks, p.cast(missing, typeDouble), x)
	}
	x = p.op("Sub", x, p.vector(column(inputs, func(in models.Input) float64 { return in.Offset })))
	return p.op("Div", x, p.vector(column(inputs, func(in models.Input) float64 { return in.Scale })))
}

// decodeOutputs returns the targets' values for the network's outputs.
func (p *program) decodeOutputs(y string, outputs []models.Output) string {
	y = p.op("Mul", y, p.vector(column(outputs, func(o models.Output) float64 { return o.Scale })))
	y = p.op("Add", y, p.vector(column(outputs, func(o models.Output) float64 { return o.Offset })))
	if !slices.ContainsFunc(outputs, nonNegative) {
		return y
	}
	return p.op("Max", y, p.vector(where(outputs, nonNegative, func(models.Output) float64 { return 0 }, math.Inf(-1))))
}

// where is like column, with another number for the items that fail a test.
func where[T any](items []T, test func(T) bool, of func(T) float64, otherwise float64) []float64 {
	return column(items, func(item T) float64 {
		if test(item) {
			return of(item)
		}
		return otherwise
	})
}
