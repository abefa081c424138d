package datasets

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
)

// FromRecords returns rows for a model with the given schema, from maps of column
// names to values, such as encoding/json makes of requests. A numeric feature
// takes a number and a categorical one a string; nil is a missing cell. Other keys
// are ignored, and the result is conformed as by [Table.Conform].
func FromRecords(schema Schema, records ...map[string]any) (*Table, error) {
	t := new(Table)
	for _, f := range schema.Features {
		values, labels := make([]float64, len(records)), make([]string, len(records))
		for i, record := range records {
			cell, ok := record[f.Name]
			if number, is := cell.(json.Number); is && !f.categorical() {
				if v, err := number.Float64(); err == nil {
					cell = v
				}
			}
			switch v := reflect.ValueOf(cell); {
			case !ok:
				return nil, fmt.Errorf("row %d lacks %q; give it as null if it is unknown", i+1, f.Name)
			case cell == nil:
				values[i] = math.NaN()
			case f.categorical() && v.Kind() == reflect.String:
				labels[i] = v.String()
			case !f.categorical() && (v.CanFloat() || v.CanInt() || v.CanUint()):
				values[i] = v.Convert(reflect.TypeFor[float64]()).Float()
			default:
				return nil, fmt.Errorf("row %d has the %T %v for %q, which is %s", i+1, cell, cell, f.Name, f.kind())
			}
		}
		column := Column{Field: Field{Name: f.Name}, Values: values}
		if f.categorical() {
			if column = encode(f.Name, labels); len(column.Levels) == 0 {
				column.Field = f.clone()
			}
		}
		t.Features = append(t.Features, column)
	}
	if err := t.Validate(); err != nil {
		return nil, err
	}
	return t.Conform(schema)
}
