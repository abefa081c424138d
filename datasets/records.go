package datasets

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
)

// FromRecords returns rows for a model with the given schema, from maps of column
// names to values, such as encoding/json makes of requests. A categorical feature
// takes a string. A numeric one takes a number, text as a file would hold it or,
// if that is its [Unit], a time.Time or a time.Duration. Nil is a missing cell.
// Other keys are ignored, and the result is conformed as by [Table.Conform].
func FromRecords(schema Schema, records ...map[string]any) (*Table, error) {
	t := new(Table)
	for _, f := range schema.Features {
		column, err := columnOfRecords(f, records)
		if err != nil {
			return nil, err
		}
		t.Features = append(t.Features, column)
	}
	if err := t.Validate(); err != nil {
		return nil, err
	}
	return t.Conform(schema)
}

func columnOfRecords(f Field, records []map[string]any) (Column, error) {
	c := &column{Field: f, counted: "row"}
	values, texts := make([]float64, len(records)), make([]string, len(records))
	for i, record := range records {
		cell, ok := record[f.Name]
		if !ok {
			return Column{}, fmt.Errorf("row %d lacks %q; give it as null if it is unknown", i+1, f.Name)
		}
		if values[i], texts[i], ok = f.valueOf(cell); !ok {
			return Column{}, fmt.Errorf("row %d has the %T %v for %q, which is %s", i+1, cell, cell, f.Name, f.kind())
		}
		if c.isMissing(texts[i]) {
			texts[i] = ""
		}
		if c.isMissingValue(values[i]) {
			values[i] = math.NaN()
		}
	}
	if !f.categorical() {
		return Column{Field: f.clone(), Values: values}, c.parseTexts(values, texts)
	}
	column := encode(f.Name, texts)
	if len(column.Levels) == 0 {
		column.Field = f.clone()
	}
	return column, nil
}

// valueOf returns a Go value as a number or, with NaN, as text.
func (f Field) valueOf(cell any) (number float64, text string, ok bool) {
	switch cell := cell.(type) {
	case nil:
		return math.NaN(), "", true
	case time.Time:
		return parse.Days(cell), "", f.Unit == Date
	case time.Duration:
		if f.Unit != "" {
			return cell.Seconds(), "", f.Unit == Duration
		}
	case json.Number:
		if !f.categorical() {
			v, err := cell.Float64()
			return v, "", err == nil
		}
	}
	v := reflect.ValueOf(cell)
	if v.Kind() == reflect.String {
		return math.NaN(), v.String(), true
	}
	if f.categorical() || !v.CanFloat() && !v.CanInt() && !v.CanUint() {
		return 0, "", false
	}
	return v.Convert(reflect.TypeFor[float64]()).Float(), "", true
}

// parseTexts sets the values that were given as text.
func (c *column) parseTexts(values []float64, texts []string) error {
	var given []record
	for i, text := range texts {
		if text != "" {
			given = append(given, record{line: i + 1, cells: []string{parse.Trim(text)}})
			c.observe(&given[len(given)-1])
		}
	}
	if err := c.settle(c.trainedMark()); err != nil {
		return fmt.Errorf("%w, or in a record a number or a time.Time", err)
	}
	for i, r := range given {
		if err := c.add(&r, "give it as null if it is unknown"); err != nil {
			return err
		}
		values[r.line-1] = c.values[i]
	}
	return nil
}
