package main

import (
	"context"
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/explain"
)

// reasonColumns are the last of a sheet: reason_1 and effect_1, and so on. The zero value has none.
type reasonColumns struct {
	count int
	of    func(*datasets.Table) ([][]explain.Reason, error)
}

func newReasonColumns(ctx context.Context, m *models.Model, count int) (reasonColumns, error) {
	if count < 1 {
		return reasonColumns{}, usagef("--reasons must be at least 1, not %d", count)
	}
	e, err := explain.New(m)
	count = min(count, len(m.Schema().Features))
	return reasonColumns{count, func(data *datasets.Table) ([][]explain.Reason, error) { return e.Reasons(ctx, data, count) }}, err
}

func (c reasonColumns) names() (names []string) {
	for i := range c.count {
		names = append(names, fmt.Sprint("reason_", i+1), fmt.Sprint("effect_", i+1))
	}
	return names
}

// columns returns those that names names. Their cells are empty where a row has fewer reasons.
func (c reasonColumns) columns(data *datasets.Table) (features [][]string, effects [][]*float64, err error) {
	if c.count == 0 {
		return nil, nil, nil
	}
	rows, err := c.of(data)
	for range c.count {
		features, effects = append(features, make([]string, len(rows))), append(effects, make([]*float64, len(rows)))
	}
	for row, reasons := range rows {
		for i, r := range reasons {
			features[i][row], effects[i][row] = r.Feature, &r.Effect
		}
	}
	return features, effects, err
}
